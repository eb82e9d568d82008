//! Taking open JSON apart, and putting it together.

use serde_json::{Value, json};

use crate::Object;

/// Takes a field out, reading one that is missing as null.
pub(super) fn take(fields: &mut Object, name: &str) -> Value {
    fields.shift_remove(name).unwrap_or_default()
}

/// The same for text. Any other value reads as empty.
pub(super) fn take_text(fields: &mut Object, name: &str) -> String {
    if let Value::String(text) = take(fields, name) { text } else { String::new() }
}

/// An object's fields, without the nulls and empty lists by which SDKs say "not given".
pub(super) fn given(value: Value) -> Object {
    let Value::Object(mut fields) = value else { return Object::new() };
    fields.retain(|_, value| is_given(value));
    fields
}

pub(super) fn is_given(value: &Value) -> bool {
    !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())
}

/// An object of the fields that are given, or null if none is.
pub(super) fn group(fields: Value) -> Value {
    Some(given(fields)).filter(|fields| !fields.is_empty()).into()
}

/// What is given in `first`, and then those of the other fields that it leaves open.
pub(super) fn with_rest(first: Value, rest: Object) -> Object {
    let mut fields = given(first);
    for (name, value) in rest {
        match (fields.get_mut(&name), value) {
            (Some(Value::Object(inner)), Value::Object(more)) => {
                *inner = with_rest(std::mem::take(inner).into(), more);
            }
            (Some(_), _) => {}
            (None, value) => drop(fields.insert(name, value)),
        }
    }
    fields
}

/// Unlike `json!`, this moves the values, which may be whole images.
pub(super) fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    Value::from_iter(fields)
}

pub(super) fn items(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        single => vec![single],
    }
}

pub(super) fn listed(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Content as a list of parts. Plain text is one part, and empty text is none.
pub(super) fn parts(content: Value) -> Vec<Value> {
    match content {
        Value::String(text) if text.is_empty() => Vec::new(),
        text @ Value::String(_) => vec![object([("type", json!("text")), ("text", text)])],
        other => items(other),
    }
}

pub(super) fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Text, or the text of a list of parts.
pub(super) fn joined(content: &Value) -> String {
    let parts = listed(content).map(|part| text_of(part.get("text").unwrap_or(part)));
    parts.chain([text_of(content)]).collect()
}

pub(super) fn unless_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}
