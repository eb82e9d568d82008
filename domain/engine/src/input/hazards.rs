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

/// How many values reading this would build, if it is a JSON list or object, or lines of them.
/// A string is text, except for a tool call's arguments, which are built for another protocol.
pub fn count_values(json: &[u8]) -> usize {
    let in_arguments = |quoted: &[u8]| {
        let arguments = serde_json::from_slice::<String>(quoted).unwrap_or_default();
        count_with(arguments.as_bytes(), |_| 0)
    };
    count_with(json, in_arguments)
}

fn count_with(json: &[u8], in_arguments: impl Fn(&[u8]) -> usize) -> usize {
    let mut rest = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json).trim_ascii_start();
    if !matches!(rest.first(), Some(b'[' | b'{')) {
        return 0;
    }
    let (mut count, mut key, mut last_string) = (0, None, None);
    while let Some(&byte) = rest.first() {
        let (token, after) = rest.split_at(if byte == b'"' { string_length(rest) } else { 1 });
        match byte {
            b'[' | b'{' | b',' => (count, key) = (count + 1, None),
            b':' => key = last_string,
            b'"' if key.take().is_some_and(names_arguments) => count += in_arguments(token),
            b'"' => last_string = Some(token),
            _ => {}
        }
        rest = after;
    }
    count
}

/// Of the string that `json` starts with, and its quotation marks.
fn string_length(json: &[u8]) -> usize {
    let mut length = 1;
    while length < json.len() && json[length] != b'"' {
        length += if json[length] == b'\\' { 2 } else { 1 };
    }
    json.len().min(length + 1)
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
    // The pattern would start at every quotation mark, and most texts spell `$` in neither way.
    if !json.contains('$') && !json.contains(r"\u0024") {
        return Ok(());
    }
    let Some(key) = RESERVED_KEY.find(json) else { return Ok(()) };
    Err(InputError::new(format!("`{RESERVED}` cannot be a key")).at(position(json, key.start())))
}
