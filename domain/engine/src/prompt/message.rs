use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{InputError, Object};

const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];
/// Fields that steer a provider, or hold media.
const NOT_TEXT: [&str; 8] = [
    "role",
    "type",
    "cache_control",
    "signature",
    "media_type",
    "image_url",
    "input_audio",
    "file",
];

/// A chat message. Only its role is interpreted; every other field passes through as it came.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Object")]
pub struct Message(Object);

impl Message {
    pub fn new(role: &str, content: &str) -> Self {
        Self(Object::from_iter([("role".into(), role.into()), ("content".into(), content.into())]))
    }

    pub fn role(&self) -> &str {
        self.0.get("role").and_then(Value::as_str).unwrap_or_default()
    }

    /// Whether the message instructs the model as a system message does.
    pub fn is_system(&self) -> bool {
        matches!(self.role(), "system" | "developer")
    }

    pub fn fields(&self) -> &Object {
        &self.0
    }

    pub fn into_fields(self) -> Object {
        self.0
    }

    /// Anthropic sends a tool's result as a user turn, which belongs to the exchange before.
    pub(crate) fn starts_exchange(&self) -> bool {
        self.role() == "user" && self.tool_traffic().next().is_none()
    }

    /// Tool calls and, in Anthropic's form, their results.
    pub(crate) fn tool_traffic(&self) -> impl Iterator<Item = &Value> {
        let blocks = self.parts().filter(|part| is_tool_block(part));
        self.0.get("tool_calls").filter(|calls| !calls.is_null()).into_iter().chain(blocks)
    }

    /// What a model reads besides [`Self::text`] and the tool traffic, such as documents and thinking.
    pub(crate) fn other_texts(&self) -> Vec<&str> {
        let fields = self.0.iter().filter(|(name, _)| {
            !["content", "tool_calls", "tool_call_id"].contains(&name.as_str())
                && !NOT_TEXT.contains(&name.as_str())
        });
        let parts = self.parts().filter(|part| !part["text"].is_string() && !is_tool_block(part));
        fields.map(|(_, value)| value).chain(parts).flat_map(texts).collect()
    }

    pub(crate) fn cache_mark(&self) -> Option<&Value> {
        self.parts()
            .filter_map(|part| part.get("cache_control"))
            .filter(|mark| mark.is_object())
            .last()
    }

    fn parts(&self) -> impl Iterator<Item = &Value> {
        self.0.get("content").and_then(Value::as_array).into_iter().flatten()
    }

    /// The content, or its text parts joined by line breaks.
    pub fn text(&self) -> Cow<'_, str> {
        match self.0.get("content") {
            Some(Value::String(text)) => text.into(),
            _ => self
                .parts()
                .filter_map(|part| part["text"].as_str())
                .collect::<Vec<_>>()
                .join("\n")
                .into(),
        }
    }
}

fn is_tool_block(part: &Value) -> bool {
    part["type"] == "tool_use" || part["type"] == "tool_result"
}

/// Goes by what is known not to be text, so that a new kind of block is counted.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text.as_str()],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(fields) if value["type"] != "base64" && value["type"] != "url" => {
            let read = fields.iter().filter(|(name, _)| !NOT_TEXT.contains(&name.as_str()));
            read.flat_map(|(_, value)| texts(value)).collect()
        }
        _ => Vec::new(),
    }
}

impl TryFrom<Object> for Message {
    type Error = InputError;

    fn try_from(fields: Object) -> Result<Self, InputError> {
        let message = Self(fields);
        if !ROLES.contains(&message.role()) {
            return Err(InputError::new(format!(
                "a message needs a `role`, one of {}",
                ROLES.join(", ")
            )));
        }
        let sound = match message.0.get("content") {
            Some(Value::String(_)) => true,
            // A system message is folded into the system text, which would lose any other part.
            Some(Value::Array(parts)) => parts.iter().all(|part| {
                if message.is_system() { part["text"].is_string() } else { part.is_object() }
            }),
            None | Some(Value::Null) => matches!(message.role(), "assistant" | "function"),
            Some(_) => false,
        };
        if sound {
            Ok(message)
        } else {
            Err(InputError::new("a message's `content` must be text or a list of parts"))
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Pass {
    #[default]
    First,
    Second,
}
