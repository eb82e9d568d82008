//! Axes: data that a workspace's templates share, such as scoring rubrics.

use serde_json::{Number, Value};

use super::{CACHE_BOUNDARY, Pin};
use crate::input::from_yaml;
use crate::{Digest, InputError, Object};

/// Where a workspace keeps them.
pub const AXES_FILE: &str = "prompts/axes.yaml";

/// A parsed axes file: any mapping.
#[derive(Debug, Clone, Default)]
pub struct Axes(pub Object);

impl Axes {
    pub fn parse(text: &str) -> Result<Self, InputError> {
        let axes = from_yaml::<Option<Object>>(text)?.unwrap_or_default();
        if axes.values().any(|value| value.to_string().contains(CACHE_BOUNDARY)) {
            return Err(InputError::new("the cache boundary may only stand in a SYSTEM section"));
        }
        Ok(Self(axes))
    }

    /// One for each top-level key, with the name and the hash that GEODE gives it.
    pub fn pins(&self) -> impl Iterator<Item = Pin> {
        self.0.iter().map(|(key, value)| Pin {
            name: Pin::name(&[key]),
            hash: Digest::of(python_json(value)).short(),
            file: AXES_FILE.to_owned(),
            part: format!("key `{key}`"),
        })
    }
}

/// What Python's `json.dumps(value, sort_keys=True)` writes.
fn python_json(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", items.iter().map(python_json).collect::<Vec<_>>().join(", "))
        }
        Value::Object(entries) => {
            let mut entries: Vec<_> = entries.iter().collect();
            entries.sort_by_key(|(key, _)| *key);
            let entry = |(key, value): (&String, &Value)| {
                format!("{}: {}", ascii_string(key), python_json(value))
            };
            format!("{{{}}}", entries.into_iter().map(entry).collect::<Vec<_>>().join(", "))
        }
        Value::String(text) => ascii_string(text),
        Value::Number(number) => python_number(number),
        Value::Null | Value::Bool(_) => value.to_string(),
    }
}

fn ascii_string(text: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..=b'~') => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    Value::from(text).to_string().encode_utf16().map(escape).collect()
}

/// Rust turns to an exponent where Python does, but Python gives it a sign and two digits.
fn python_number(number: &Number) -> String {
    let Some(float) = number.as_f64().filter(|_| number.is_f64()) else {
        return number.to_string();
    };
    let text = format!("{float:?}");
    match text.split_once('e').map(|(digits, power)| (digits, power.parse::<i32>())) {
        Some((digits, Ok(power))) => format!("{digits}e{power:+03}"),
        _ => text,
    }
}
