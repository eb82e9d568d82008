//! Small rules about text that several features must agree on.

use std::borrow::Cow;

use regex::Regex;
use serde_json::Value;

/// Turns CRLF and lone CR into LF, so that a checkout on Windows hashes the same.
pub fn unify_newlines(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// A file's text without what an editor may have added: a leading BOM and CRs.
pub fn as_authored(text: &str) -> Cow<'_, str> {
    unify_newlines(text.strip_prefix('\u{feff}').unwrap_or(text))
}

/// Python's idea of white space, which pins made by GEODE depend on.
pub fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\u{1c}'..='\u{1f}').contains(&c)
}

pub fn trim(text: &str) -> &str {
    text.trim_matches(is_space)
}

/// The first `count` code points.
pub fn head(text: &str, count: usize) -> &str {
    if text.len() <= count {
        return text;
    }
    text.char_indices().nth(count).map_or(text, |(end, _)| &text[..end])
}

/// At most `count` code points of a text, for quoting it in a message.
pub fn excerpt(text: &str, count: usize) -> String {
    match head(text, count) {
        all if all.len() == text.len() => all.to_owned(),
        start => format!("{start}…"),
    }
}

/// Line and column, both from 1, of a byte offset.
pub fn position(text: &str, offset: usize) -> (usize, usize) {
    let before = text.get(..offset).unwrap_or(text);
    let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
    (before.matches('\n').count() + 1, before[line_start..].chars().count() + 1)
}

/// Prints scalars as Python's `str` does, and lists and objects as JSON.
pub fn python_str(value: &Value) -> Cow<'_, str> {
    match value {
        Value::String(text) => text.into(),
        Value::Null => "None".into(),
        Value::Bool(true) => "True".into(),
        Value::Bool(false) => "False".into(),
        other => other.to_string().into(),
    }
}

/// A field by dotted path (`order.items.0`) or by JSON Pointer.
pub fn json_field<'a>(value: &'a Value, path: &str) -> Option<&'a Value> {
    if path.starts_with('/') {
        value.pointer(path)
    } else {
        value.pointer(&format!("/{}", path.replace('.', "/")))
    }
}

/// Joins names for a message: `` `a`, `b` ``.
pub fn quoted_list<T: AsRef<str>>(names: impl IntoIterator<Item = T>) -> String {
    let quoted: Vec<String> =
        names.into_iter().map(|name| format!("`{}`", excerpt(name.as_ref(), 60))).collect();
    quoted.join(", ")
}

#[expect(clippy::expect_used, reason = "the patterns are our own, and the tests compile them")]
pub fn fixed_pattern(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}
