//! The part of an answer by which two versions are compared.

use engine::input::from_embedded_json;
use engine::protocol::{Completion, ToolCall};
use engine::text::json_field;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use strum::Display;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Agreement {
    Agrees,
    Differs,
    /// A side has no decision: its call failed, or its answer lacks the field.
    #[strum(to_string = "Not comparable")]
    NotComparable,
}

impl Agreement {
    pub fn of(one: Option<&str>, other: Option<&str>) -> Self {
        match one.zip(other) {
            None => Self::NotComparable,
            Some((one, other)) if one == other => Self::Agrees,
            Some(_) => Self::Differs,
        }
    }
}

/// The whole answer, or the field that the bundle names. An answer that lacks the field decided
/// nothing, unless it calls tools.
pub(super) fn decision(answer: &str, field: Option<&str>) -> Option<String> {
    let (text, calls) = Completion::split(answer);
    let meanings: Vec<Value> = calls.iter().map(ToolCall::meaning).collect();
    let lines = calls.iter().zip(&meanings);
    let lines: String = lines
        .map(|(call, it)| format!("{}({})\n", call.name, it["function"]["arguments"]))
        .collect();
    let Some(field) = field else { return Some((lines + text.trim()).trim_end().to_owned()) };

    let sources = [from_embedded_json(text).unwrap_or_default(), Value::Array(meanings)];
    match sources.iter().find_map(|source| json_field(source, field)).cloned() {
        Some(Value::String(text)) => Some(text),
        Some(mut value) => {
            value.sort_all_objects();
            Some(value.to_string())
        }
        None => (!calls.is_empty()).then(|| lines.trim_end().to_owned()),
    }
}
