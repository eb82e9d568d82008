//! Most of a conversation's bytes are its messages' texts. They stay the JSON that they came as, so
//! that a request passes them on without reading them.

use std::borrow::Cow;

use serde_json::value::RawValue;

use super::TokenCounting;

/// A JSON string that is spelt as we would write it.
#[derive(Debug, Clone)]
pub(crate) struct UnreadText {
    json: Box<RawValue>,
    /// Each is two bytes that stand for one.
    escapes: usize,
}

impl UnreadText {
    /// None if it has `\u` or `\/`. A package finds its input's text again in the request only if
    /// both are spelt alike, and a `\u` may be half a character.
    pub fn of(json: &RawValue) -> Option<Self> {
        let (mut rest, mut escapes) = (inside(json)?.as_bytes(), 0);
        while let Some(at) = memchr::memchr(b'\\', rest) {
            rest.get(at + 1).filter(|escaped| !b"u/".contains(escaped))?;
            (rest, escapes) = (&rest[at + 2..], escapes + 1);
        }
        Some(Self { json: json.to_owned(), escapes })
    }

    pub fn json(&self) -> &RawValue {
        &self.json
    }

    /// The text with its escapes.
    pub fn written(&self) -> &str {
        inside(&self.json).unwrap_or_default()
    }

    pub fn read(&self) -> Cow<'_, str> {
        match self.escapes {
            0 => self.written().into(),
            _ => serde_json::from_str(self.json.get()).unwrap_or_default(),
        }
    }

    pub fn tokens(&self, counting: TokenCounting) -> usize {
        counting.count_escaped(self.written(), self.escapes)
    }
}

/// What stands between the quotation marks, if this is a string.
fn inside(json: &RawValue) -> Option<&str> {
    json.get().strip_prefix('"')?.strip_suffix('"')
}
