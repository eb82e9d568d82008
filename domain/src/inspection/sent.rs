//! A sealed request as the passages of text that the model read, in any protocol.

use engine::prepare::PromptInput;
use engine::prompt::role_of;
use engine::protocol::Protocol;
use serde::Serialize;
use serde_json::Value;

/// Neither is any part of a prompt, and the gateway removes or replaces what a provider refuses.
const REASONING: [&str; 3] = ["thinking", "redacted_thinking", "reasoning"];
const IDS: [&str; 3] = ["id", "tool_use_id", "call_id"];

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
    let (system, turns) = Protocol::system_and_turns(request);
    let mut all = Vec::new();
    add(&mut all, "system", system);
    for turn in turns {
        let role = role_of(turn.get("role"), turn.get("type"));
        match turn.get("role") {
            Some(_) => {
                ["content", "tool_calls"].iter().for_each(|it| add(&mut all, role, &turn[it]))
            }
            None => add(&mut all, role, turn),
        }
    }
    all
}

fn add(all: &mut Vec<Passage>, role: &str, content: &Value) {
    let text = match content {
        Value::Null => return,
        Value::Array(parts) => return parts.iter().for_each(|part| add(all, role, part)),
        Value::String(text) => text.clone(),
        part if REASONING.iter().any(|kind| part["type"] == *kind) => return,
        part => part["text"].as_str().map_or_else(|| without_ids(part), str::to_owned),
    };
    all.extend((!text.is_empty()).then(|| Passage { role: role.to_owned(), text }));
}

fn without_ids(part: &Value) -> String {
    let Some(fields) = part.as_object() else { return part.to_string() };
    let kept = fields.iter().filter(|(name, _)| !IDS.contains(&name.as_str()));
    kept.map(|(name, value)| (name, value.clone())).collect::<Value>().to_string()
}

/// The user passage that the bundle drew, as opposed to those that the caller brought.
pub(super) fn user_prompt(sent: &[Passage], input: &PromptInput) -> Option<usize> {
    let brought = input.history.iter().chain(&input.messages).filter(|turn| turn.role() == "user");
    let mut callers = Vec::new();
    brought.for_each(|turn| add(&mut callers, "user", &turn.to_value()["content"]));

    let mut others = (0..sent.len()).filter(|&index| {
        let known = callers.iter().position(|passage| *passage == sent[index]);
        sent[index].role == "user" && known.map(|at| callers.swap_remove(at)).is_none()
    });
    // A tool's result is a user passage too, and a translation rewords it.
    let first = others.next()?;
    let has_header = |&index: &usize| sent[index].text.lines().any(|l| l.starts_with("=== "));
    Some(std::iter::once(first).chain(others).find(has_header).unwrap_or(first))
}
