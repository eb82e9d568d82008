//! The memory block of an assembly, from the object that an application passes.

use serde_json::Value;

use crate::Object;
use crate::text::python_str;

const HEADING: &str = "## Context from Memory";
const RECENT_RESULTS: usize = 3;

pub(super) struct MemoryBlock {
    pub text: String,
    /// Earlier results that did not fit among the most recent.
    pub dropped_results: usize,
}

/// The application's own summary if it has one, else a list of whatever it marked as loaded.
pub(super) fn memory_block(memory: &Object) -> Option<MemoryBlock> {
    match memory.get("_llm_summary").and_then(Value::as_str) {
        Some(summary) if !summary.is_empty() => Some(summarised(summary, memory)),
        _ => itemised(memory),
    }
}

fn summarised(summary: &str, memory: &Object) -> MemoryBlock {
    let mut text = [HEADING, "\n", summary].concat();
    let preferences = memory.get("_user_preferences").and_then(Value::as_object);
    if let Some(preferences) = preferences.filter(|entries| !entries.is_empty()) {
        text.push_str("\n\n## User Preferences");
        for (name, value) in preferences {
            text.extend(["\n  ", name, ": ", &python_str(value)]);
        }
    }
    MemoryBlock { text, dropped_results: 0 }
}

fn itemised(memory: &Object) -> Option<MemoryBlock> {
    let field = |name: &str| memory.get(name).filter(|value| is_truthy(value));
    let loaded = |flag: &str, name: &str| field(flag).and(field(name));

    let mut text = HEADING.to_owned();
    let mut add =
        |label: &str, value: &Value| text.extend(["\n- ", label, ": ", &python_str(value)]);
    if let Some(strategy) = loaded("_org_loaded", "organization_strategy") {
        add("Organization strategy", strategy);
    }
    if let Some(goal) = loaded("_project_loaded", "project_goal") {
        add("Project goal", goal);
    }
    let results = match loaded("_session_loaded", "previous_results") {
        Some(Value::Array(results)) => results.as_slice(),
        other => other.map(std::slice::from_ref).unwrap_or_default(),
    };
    let dropped_results = results.len().saturating_sub(RECENT_RESULTS);
    results[dropped_results..].iter().for_each(|result| add("Previous", result));

    (text.len() > HEADING.len()).then_some(MemoryBlock { text, dropped_results })
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    }
}
