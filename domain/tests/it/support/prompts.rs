use domain::{InputError, Limits};
use engine::bundle::Bundle;
use engine::freeze::{FreezeNote, Library, PromptSource};
use engine::prepare::{PrepareError, Preview, RenderRequest, prepare};
use engine::prompt::{PromptFile, Skill};
use serde_json::{Value, json};

use super::{KEY, merged, noon, parse, typed};

pub fn draft(text: &str) -> PromptSource {
    let file = PromptFile::parse(text, &Limits::default()).unwrap();
    PromptSource { key: parse(KEY), file, attachments: Default::default() }
}

pub fn note(version: &str) -> FreezeNote {
    FreezeNote {
        version: parse(version),
        parent: None,
        message: "Sharpen the wording".into(),
        author: "ada".into(),
        at: noon(),
    }
}

pub fn try_freeze(text: &str) -> Result<Bundle, InputError> {
    draft(text).freeze(&Library::default(), &note("v1"))
}

pub fn freeze(text: &str) -> Bundle {
    try_freeze(text).unwrap()
}

pub fn skill(name: &str, node: &str, body: &str) -> Skill {
    typed(json!({
        "name": name, "node": node, "type": "*", "priority": 100, "version": "1",
        "role": "system", "enabled": true, "body": body,
    }))
}

/// A render request for [`KEY`], from its other fields.
pub fn request(fields: Value) -> RenderRequest {
    typed(merged(json!({ "promptKey": KEY }), fields))
}

pub fn preview(bundle: &Bundle, fields: Value) -> Result<Preview, PrepareError> {
    let request = request(fields);
    Ok(Preview::new(bundle, &prepare(bundle, &request.input, &Limits::default())?))
}

/// Each message as `role: text`.
pub fn transcript(messages: &[engine::prompt::Message]) -> Vec<String> {
    messages.iter().map(|message| format!("{}: {}", message.role(), message.text())).collect()
}

/// Freezes a prompt of one section, and renders it as a request would.
pub fn render(text: &str, variables: Value) -> Result<String, PrepareError> {
    let messages = preview(&freeze(text), json!({ "variables": variables }))?.messages;
    Ok(messages.iter().map(|message| message.text()).collect())
}
