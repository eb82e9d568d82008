//! JSON that is small as text and ruinous once it is built. It is counted before that, and
//! weighed after.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::text::{fixed_pattern, position};
use crate::{InputError, Limits};

/// `serde_json` reads the string under this key as JSON again, with a fresh allowance of depth.
const RESERVED: &str = "$serde_json::private::RawValue";

static RESERVED_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let spellings = RESERVED.bytes().map(|byte| format!(r"(?:\x{byte:02x}|\\u00(?i:{byte:02x}))"));
    fixed_pattern(&format!(r#""{}"\s*:"#, spellings.collect::<String>()))
});

/// `[]` is two bytes of text, and hundreds in memory.
pub fn holds_more_values(json: &str, most: usize) -> bool {
    json.len() > most && count_values(json.as_bytes()) > most
}

/// What reading JSON would build.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct JsonShape {
    /// A string is one, except for a tool call's arguments, which are built for another protocol.
    pub values: usize,
    pub depth: usize,
}

impl JsonShape {
    /// Of a list or an object, or lines of them. Any other text builds nothing.
    pub fn of(json: &[u8]) -> Self {
        let in_arguments = |quoted: &[u8]| {
            let arguments = serde_json::from_slice::<String>(quoted).unwrap_or_default();
            Self::scan(arguments.as_bytes(), |_| 0).values
        };
        Self::scan(json, in_arguments)
    }

    fn scan(json: &[u8], in_arguments: impl Fn(&[u8]) -> usize) -> Self {
        let mut rest = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json).trim_ascii_start();
        let (mut shape, mut depth) = (Self::default(), 0_usize);
        if !matches!(rest.first(), Some(b'[' | b'{')) {
            return shape;
        }
        let (mut key, mut last_string) = (None, None);
        while let Some(&byte) = rest.first() {
            let length = if byte == b'"' { string_length(rest) } else { Some(1) };
            let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
            match byte {
                b'[' | b'{' | b',' => {
                    depth += usize::from(byte != b',');
                    (shape, key) =
                        (Self { values: shape.values + 1, depth: shape.depth.max(depth) }, None);
                }
                b']' | b'}' => depth = depth.saturating_sub(1),
                b':' => key = last_string,
                b'"' if key.take().is_some_and(names_arguments) => {
                    shape.values += in_arguments(token)
                }
                b'"' => last_string = Some(token),
                _ => {}
            }
            rest = after;
        }
        shape
    }
}

pub fn count_values(json: &[u8]) -> usize {
    JsonShape::of(json).values
}

/// Of the string that `json` starts with, and its quotation marks. None if it never ends.
pub(super) fn string_length(json: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        length += memchr::memchr(b'"', &json[length..])? + 1;
        let escapes = json[..length - 1].iter().rev().take_while(|byte| **byte == b'\\').count();
        if escapes % 2 == 0 {
            return Some(length);
        }
    }
}

fn names_arguments(key: &[u8]) -> bool {
    let unescaped = || serde_json::from_slice::<String>(key).is_ok_and(|key| key == "arguments");
    key == br#""arguments""# || (key.contains(&b'\\') && unescaped())
}

/// About the memory that a value takes, by which queues and batches are bounded.
pub fn built_bytes(value: &Value) -> usize {
    // A collection that holds anything has room for four.
    const RESERVE: usize = 4 * size_of::<Value>();
    let field = |(name, value): (&String, _)| size_of::<String>() + name.len() + built_bytes(value);
    let held = match value {
        Value::String(text) => text.len(),
        Value::Array(items) => RESERVE + items.iter().map(built_bytes).sum::<usize>(),
        Value::Object(fields) => RESERVE + fields.iter().map(field).sum::<usize>(),
        _ => 0,
    };
    size_of::<Value>() + held
}

/// For JSON that came inside a string, where no limit has counted it.
pub(crate) fn refuse_more_values(text: &str, most: usize) -> Result<(), InputError> {
    match holds_more_values(text, most) {
        true => Err(InputError::new(format!("it holds over {most} values"))),
        false => Ok(()),
    }
}

/// Reads JSON that came inside a string, such as a model's answer.
pub fn from_embedded_json<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    refuse_more_values(text, Limits::default().json_values)?;
    refuse_reserved_key(text)?;
    serde_json::from_str(text).map_err(InputError::new)
}

pub(super) fn refuse_reserved_key(json: &str) -> Result<(), InputError> {
    // The pattern would start at every quotation mark, and most texts cannot hold the key in any spelling.
    let has = |text: &str| memchr::memmem::find(json.as_bytes(), text.as_bytes()).is_some();
    if !(has("$") || has(r"\u0024")) || !(has(RESERVED) || has(r"\u00")) {
        return Ok(());
    }
    let Some(key) = RESERVED_KEY.find(json) else { return Ok(()) };
    Err(InputError::new(format!("`{RESERVED}` cannot be a key")).at(position(json, key.start())))
}
