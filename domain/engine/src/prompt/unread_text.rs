//! Most of a conversation's bytes are its messages' texts. They stay the JSON that they came as, so
//! that a request passes them on without reading them. `RawValue` would scan each text twice.

use std::borrow::Cow;
use std::io;

use serde::{Serialize, Serializer};
use serde_json::ser::Formatter;

use super::TokenCounting;

/// A JSON string that is spelt as we would write it.
#[derive(Debug, Clone)]
pub(crate) struct UnreadText {
    /// With its quotation marks.
    json: Box<str>,
    /// Each is two bytes that stand for one.
    escapes: usize,
}

impl UnreadText {
    /// The string that `json` starts with, which a parser must still find sound. None if it has `\u`
    /// or `\/`: a package finds its input's text again in the request only if both are spelt alike.
    pub fn at_start_of(json: &str) -> Option<Self> {
        let (bytes, mut at, mut escapes) = (json.as_bytes(), 1, 0);
        json.starts_with('"').then_some(())?;
        loop {
            at += memchr::memchr2(b'"', b'\\', &bytes[at..])?;
            if bytes[at] == b'"' {
                return Some(Self { json: json[..=at].into(), escapes });
            }
            bytes.get(at + 1).filter(|escaped| !b"u/".contains(escaped))?;
            (at, escapes) = (at + 2, escapes + 1);
        }
    }

    /// The text with its escapes.
    pub fn written(&self) -> &str {
        &self.json[1..self.json.len() - 1]
    }

    pub fn read(&self) -> Cow<'_, str> {
        match self.escapes {
            0 => self.written().into(),
            _ => serde_json::from_str(&self.json).unwrap_or_default(),
        }
    }

    pub fn tokens(&self, counting: TokenCounting) -> usize {
        counting.count_escaped(self.written(), self.escapes)
    }
}

/// Only for [`Verbatim`].
impl Serialize for UnreadText {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.json.as_bytes())
    }
}

/// Writes compact JSON, and takes bytes, which JSON has no use for, as JSON that is written already.
pub(crate) struct Verbatim;

impl Formatter for Verbatim {
    fn write_byte_array<W: ?Sized + io::Write>(
        &mut self,
        out: &mut W,
        json: &[u8],
    ) -> io::Result<()> {
        out.write_all(json)
    }
}
