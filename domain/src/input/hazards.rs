//! JSON that is small as text and ruinous once it is built. It is counted before that, and
//! weighed after.

use std::sync::LazyLock;

use regex::Regex;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::InputError;
use crate::text::{fixed_pattern, position};

/// More than any model writes.
const EMBEDDED_VALUES: usize = 200_000;

/// `serde_json` reads the string under this key as JSON again, with a fresh allowance of depth.
const RESERVED: &str = "$serde_json::private::RawValue";

static VALUE_START: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"[\[{,]|u00(?i:5b|7b|2c)"));

static RESERVED_KEY: LazyLock<Regex> = LazyLock::new(|| {
    let spellings = RESERVED.bytes().map(|byte| format!(r"(?:\x{byte:02x}|\\u00(?i:{byte:02x}))"));
    fixed_pattern(&format!(r#""{}"\s*:"#, spellings.collect::<String>()))
});

/// `[]` is two bytes of text, and hundreds in memory. Strings are searched too, because some hold
/// JSON that is built later: a tool call's arguments, a reported answer, a bundle's files.
pub fn holds_more_values(json: &str, most: usize) -> bool {
    json.len() > most && VALUE_START.find_iter(json).nth(most).is_some()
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

/// Reads JSON that came inside a string. No limit has counted it if a stream brought it in pieces.
pub fn from_embedded_json<T: DeserializeOwned>(text: &str) -> Result<T, InputError> {
    if holds_more_values(text, EMBEDDED_VALUES) {
        return Err(InputError::new(format!("it holds over {EMBEDDED_VALUES} values")));
    }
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
