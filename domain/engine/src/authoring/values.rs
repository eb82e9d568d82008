//! Values as people type them into a form: what they typed is what the model gets.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::input::{from_json, from_yaml};
use crate::text::{as_authored, fixed_pattern, unify_newlines};
use crate::{InputError, Object};

/// A line's indent, its list marks and name, and then its value.
static ENTRY: LazyLock<Regex> =
    LazyLock::new(|| fixed_pattern(r"^(\s*)((?:- +)*[\w.-]+: +|(?:- +)+)(\S.*)$"));
static BLOCK: LazyLock<Regex> = LazyLock::new(|| fixed_pattern(r"^[|>][+-]?\d?$"));

/// What was typed for a variable: JSON if it is JSON, and otherwise text. A number that would be
/// printed in another way, such as `1.50`, is text too.
pub fn read_value(typed: &str) -> Value {
    let typed = unify_newlines(typed);
    let is_faithful =
        |value: &Value| value.as_number().is_none_or(|it| it.to_string() == typed.trim());
    from_json(&typed).ok().filter(is_faithful).unwrap_or_else(|| typed.as_ref().into())
}

/// What to type for a value, so that [`read_value`] gives it back.
pub fn spell_value(value: &Value) -> String {
    match value.as_str() {
        Some(text) if !text.is_empty() && read_value(text) == *value => text.to_owned(),
        _ => format!("{value:#}"),
    }
}

/// Sample variables: JSON, or YAML in which a bare value is read as [`read_value`] reads it.
/// YAML itself would take `007` for a number, and end `a # b` at the `#`.
pub fn read_sample(typed: &str) -> Result<Object, InputError> {
    let (mut yaml, mut block_indent) = (String::new(), None);
    for line in as_authored(typed).lines() {
        let indent = line.len() - line.trim_start().len();
        block_indent = block_indent.filter(|start| line.trim().is_empty() || indent > *start);
        let entry = ENTRY.captures(line.trim_end()).filter(|_| block_indent.is_none());
        match entry.as_ref().map(|entry| entry.extract()) {
            Some((_, [_, _, value])) if BLOCK.is_match(value) => {
                block_indent = Some(indent);
                yaml += line;
            }
            Some((_, [indent, name, value])) if is_bare(value) => {
                yaml += &format!("{indent}{name}{}", read_value(value));
            }
            _ => yaml += line,
        }
        yaml.push('\n');
    }
    from_yaml::<Option<Object>>(&yaml).map(Option::unwrap_or_default)
}

/// Not a quoted text, a list or a mapping, nor the start of a nested entry.
fn is_bare(value: &str) -> bool {
    let is_yaml = value.starts_with(['"', '\'', '[', '{']) && from_yaml::<Value>(value).is_ok();
    let opens = matches!(value, "[" | "{") || (value.ends_with(':') && !value.contains(' '));
    !is_yaml && !opens
}
