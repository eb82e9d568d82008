//! Numbers with more digits than 64 bits hold. Parsing would round them, so they are refused.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::describe;
use super::hazards::string_length;
use crate::InputError;
use crate::text::{excerpt, fixed_pattern, position};

/// A double keeps any decimal of this many digits, and this many print any double.
const SAFE_DIGITS: usize = 15;
const PRINTED_DIGITS: usize = 17;
/// JavaScript writes the ends of a 64-bit range as whole numbers just beyond it.
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"-?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"));

pub fn loses_digits(json: &str) -> bool {
    first_in_json(json).is_some()
}

pub(super) fn refuse_in_json(json: &str) -> Result<(), InputError> {
    let Some((start, number)) = first_in_json(json) else { return Ok(()) };
    // With a stray mark in the number's place, the parser names its field.
    let broken = format!("{}!", &json[..start]);
    let reader = &mut serde_json::Deserializer::from_str(&broken);
    let error = serde_path_to_error::deserialize::<_, Value>(reader).err();
    let error = describe(error.as_ref().map(serde_path_to_error::Error::path), &cause(number));
    Err(error.at(position(json, start)))
}

/// Only YAML's parser can tell a number from text, so `parse` says which were read as numbers.
pub(super) fn refuse_in_yaml(yaml: &str, parse: impl Fn() -> Value) -> Result<(), InputError> {
    let mut long = NUMBER.find_iter(yaml).filter(|found| is_rounded(found.as_str())).peekable();
    let mut read = HashSet::new();
    if long.peek().is_some() {
        collect_doubles(&parse(), &mut read);
    }
    let was_read = |number: &str| number.parse().is_ok_and(|it: f64| read.contains(&it.to_bits()));
    long.find(|found| was_read(found.as_str())).map_or(Ok(()), |found| {
        Err(InputError::new(cause(found.as_str())).at(position(yaml, found.start())))
    })
}

fn collect_doubles(value: &Value, all: &mut HashSet<u64>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| collect_doubles(item, all)),
        Value::Object(fields) => fields.values().for_each(|field| collect_doubles(field, all)),
        other => all.extend(other.as_f64().filter(|_| other.is_f64()).map(f64::to_bits)),
    }
}

fn cause(number: &str) -> String {
    format!("the number {} would lose digits; put it in quotes", excerpt(number, 60))
}

fn first_in_json(json: &str) -> Option<(usize, &str)> {
    let (bytes, mut at, mut name) = (json.as_bytes(), 0, "");
    while let Some(&byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if byte == b'"' {
            at = start + string_length(&bytes[start..])?;
            name = &json[start + 1..at - 1];
        } else if byte == b'-' || byte.is_ascii_digit() {
            let is_part = |byte: &&u8| byte.is_ascii_digit() || b".eE+-".contains(byte);
            at += bytes[at..].iter().take_while(is_part).count();
            let number = &json[start..at];
            if is_rounded(number) && !(BOUNDS.contains(&name) && is_a_double(number)) {
                return Some((start, number));
            }
        }
    }
    None
}

fn is_rounded(number: &str) -> bool {
    let has_exponent = number.bytes().any(|byte| matches!(byte, b'e' | b'E'));
    if number.len() <= SAFE_DIGITS && !has_exponent {
        false
    } else if has_exponent || number.contains('.') {
        !is_a_double(number)
    } else {
        number.parse::<u64>().is_err() && number.parse::<i64>().is_err()
    }
}

/// Whether this is how a program prints a double: C writes `0.7` as `0.69999999999999996`.
fn is_a_double(number: &str) -> bool {
    let digits = |text: &str| {
        let mantissa = text.split(['e', 'E']).next().unwrap_or_default();
        mantissa.replace(['-', '.'], "").trim_matches('0').to_owned()
    };
    // What is no number at all is for the parser to refuse.
    let (written, Ok(double)) = (digits(number), number.parse::<f64>()) else { return true };
    let places = written.len().saturating_sub(1);
    written.len() <= PRINTED_DIGITS
        && (written == digits(&format!("{double:e}"))
            || written == digits(&format!("{double:.places$e}")))
}
