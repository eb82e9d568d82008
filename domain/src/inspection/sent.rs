//! A sealed request as the passages of text that the model read, in either protocol.

use engine::prepare::PromptInput;
use serde::Serialize;
use serde_json::Value;

/// A message, or one part of a message that has several.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Passage {
    pub role: String,
    pub text: String,
}

pub fn passages(request: &str) -> Vec<Passage> {
    passages_of(&serde_json::from_str(request).unwrap_or_default())
}

pub(super) fn passages_of(request: &Value) -> Vec<Passage> {
    let mut all = Vec::new();
    add(&mut all, "system", &request["system"]);
    for message in request["messages"].as_array().into_iter().flatten() {
        let role = message["role"].as_str().unwrap_or_default();
        add(&mut all, role, &message["content"]);
        add(&mut all, role, &message["tool_calls"]);
    }
    all
}

fn add(all: &mut Vec<Passage>, role: &str, content: &Value) {
    let text = match content {
        Value::Null => return,
        Value::Array(parts) => return parts.iter().for_each(|part| add(all, role, part)),
        Value::String(text) => text.clone(),
        part => part["text"].as_str().map_or_else(|| part.to_string(), str::to_owned),
    };
    all.extend((!text.is_empty()).then(|| Passage { role: role.to_owned(), text }));
}

/// The user passage that the bundle drew, as opposed to those that the caller brought.
pub(super) fn user_prompt(sent: &[Passage], input: &PromptInput) -> Option<usize> {
    let brought = input.history.iter().chain(&input.messages).filter(|turn| turn.role() == "user");
    let mut callers = Vec::new();
    brought.for_each(|turn| add(&mut callers, "user", &turn.fields()["content"]));

    let mut others = (0..sent.len()).filter(|&index| {
        let known = callers.iter().position(|passage| *passage == sent[index]);
        sent[index].role == "user" && known.map(|at| callers.swap_remove(at)).is_none()
    });
    // A tool's result is a user passage too, and a translation rewords it.
    let first = others.next()?;
    let has_header = |&index: &usize| sent[index].text.lines().any(|l| l.starts_with("=== "));
    Some(std::iter::once(first).chain(others).find(has_header).unwrap_or(first))
}
