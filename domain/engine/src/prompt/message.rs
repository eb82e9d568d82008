use std::borrow::Cow;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::ser::SerializeMap as _;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value, json};

use super::{TokenCounting, UnreadText};
use crate::input::built_bytes;
use crate::{InputError, Object};

const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "tool", "function"];
/// Fields that steer a provider, or hold media.
const NOT_TEXT: [&str; 9] = [
    "role",
    "type",
    "cache_control",
    "signature",
    "media_type",
    "image_url",
    "input_audio",
    "file",
    "file_data",
];
/// A message's fields that are counted elsewhere, or that only name or sign it.
const NOT_OTHER_TEXT: [&str; 8] = [
    "content",
    "tool_calls",
    "tool_call_id",
    "id",
    "call_id",
    "status",
    "encrypted_content",
    "responses_items",
];

/// A message in any protocol. Only its role is interpreted; every other field passes through as it came.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "Object")]
pub struct Message(#[schemars(with = "Object")] Arc<SharedMessage>);

/// Each route, the package and a shadow all hold the same conversation.
#[derive(Debug, Clone)]
struct SharedMessage {
    /// Always an object.
    fields: Value,
    /// The `content`, which is then empty in `fields`.
    unread: Option<UnreadText>,
}

impl Message {
    pub fn new(role: &str, content: &str) -> Self {
        Self::unchecked(Value::from_iter([("role", role), ("content", content)]))
    }

    /// For an object that a codec wrote.
    pub(crate) fn unchecked(fields: Value) -> Self {
        Self(Arc::new(SharedMessage { fields, unread: None }))
    }

    pub(crate) fn with_unread(mut self, unread: Option<UnreadText>) -> Self {
        Arc::make_mut(&mut self.0).unread = unread;
        self
    }

    /// Its fields, in which a `content` of text may be left empty. [`Self::text`] has that.
    pub(crate) fn outline(&self) -> &Value {
        &self.0.fields
    }

    /// Copies the message if it is shared, so look with [`Self::outline`] first.
    pub(crate) fn outline_mut(&mut self) -> &mut Value {
        &mut Arc::make_mut(&mut self.0).fields
    }

    pub fn to_value(&self) -> Cow<'_, Value> {
        let mut fields = Cow::Borrowed(&self.0.fields);
        self.0.unread.iter().for_each(|text| fields.to_mut()["content"] = text.read().into());
        fields
    }

    /// For [`super::Verbatim`], which alone can take text that is still JSON.
    pub(crate) fn as_sent(&self) -> impl Serialize {
        WithContent(self, self.0.unread.as_ref())
    }

    /// Whether a user or an assistant says some words here, and there is nothing else.
    pub(crate) fn is_plain(&self) -> bool {
        let has_words = |it: &UnreadText| it.written().trim_start().starts_with(|c| c != '\\');
        self.fields().count() == 2
            && matches!(self.get("role").and_then(Value::as_str), Some("user" | "assistant"))
            && self.0.unread.as_ref().is_some_and(has_words)
    }

    /// About the memory that it takes.
    pub fn built_bytes(&self) -> usize {
        built_bytes(&self.0.fields) + self.0.unread.as_ref().map_or(0, |it| it.written().len())
    }

    fn fields(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.0.fields.as_object().into_iter().flatten()
    }

    /// A field of its [`Self::outline`]. It has so few that a look at each is faster than a hash.
    pub(crate) fn get(&self, name: &str) -> Option<&Value> {
        self.fields().find_map(|(field, value)| (field == name).then_some(value))
    }

    pub fn role(&self) -> &str {
        role_of(self.get("role"), self.get("type"))
    }

    /// In the Responses API, a call, its result and reasoning are items by themselves.
    pub fn is_item(&self) -> bool {
        self.get("role").is_none()
    }

    /// Whether the message instructs the model as a system message does.
    pub fn is_system(&self) -> bool {
        matches!(self.role(), "system" | "developer")
    }

    /// Anthropic sends a tool's result as a user turn, which belongs to the exchange before.
    pub(crate) fn starts_exchange(&self) -> bool {
        self.role() == "user" && self.tool_traffic().next().is_none()
    }

    /// Tool calls and, in Anthropic's form, their results.
    fn tool_traffic(&self) -> impl Iterator<Item = &Value> {
        let blocks = self.parts().filter(|part| is_tool_block(part));
        self.get("tool_calls").filter(|calls| !calls.is_null()).into_iter().chain(blocks)
    }

    /// Of all that a model reads in it.
    pub(crate) fn tokens(&self, counting: TokenCounting) -> usize {
        let text = match &self.0.unread {
            Some(unread) => unread.tokens(counting),
            None => counting.count(&self.text()),
        };
        let traffic = self.tool_traffic().map(|json| counting.count(&json.to_string()));
        let other = self.other_texts().into_iter().map(|text| counting.count(text));
        text + traffic.chain(other).sum::<usize>()
    }

    /// What a model reads besides [`Self::text`] and the tool traffic, such as documents and thinking.
    fn other_texts(&self) -> Vec<&str> {
        let fields = self.fields().filter(|(name, _)| {
            !NOT_OTHER_TEXT.contains(&name.as_str()) && !NOT_TEXT.contains(&name.as_str())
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

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Value> {
        self.get("content").and_then(Value::as_array).into_iter().flatten()
    }

    /// All but its text, without the cache marks that move from turn to turn.
    pub(crate) fn attachments(&self) -> impl Iterator<Item = (&String, &Value)> {
        let others = self.parts().filter(|part| !part["text"].is_string());
        others.filter_map(Value::as_object).flatten().filter(|(name, _)| *name != "cache_control")
    }

    /// What it asks: its text or, among images and files, the last. Those before may be their labels.
    pub(crate) fn question(&self) -> Cow<'_, str> {
        let last = self.parts().filter_map(|part| part["text"].as_str()).last();
        last.filter(|_| self.attachments().next().is_some()).map_or_else(|| self.text(), Cow::from)
    }

    /// With this in place of its [`Self::question`].
    pub(crate) fn asking(&self, text: &str) -> Self {
        let mut parts: Vec<Value> = self.parts().cloned().collect();
        if self.attachments().next().is_none() {
            // The last is the one that a cache mark is on.
            parts.drain(..parts.len().saturating_sub(1));
        }
        let is_responses =
            |part: &Value| part["type"] == "input_image" || part["type"] == "input_file";
        let kind = if parts.iter().any(is_responses) { "input_text" } else { "text" };
        match parts.iter_mut().rfind(|part| part["text"].is_string()) {
            Some(part) => part["text"] = text.into(),
            None => parts.extend((!text.is_empty()).then(|| json!({ "type": kind, "text": text }))),
        }
        let content = if self.parts().next().is_none() { text.into() } else { parts.into() };
        let mut fields = self.0.fields.clone();
        fields["content"] = content;
        Self::unchecked(fields)
    }

    /// The content, or its text parts joined by line breaks.
    pub fn text(&self) -> Cow<'_, str> {
        match (&self.0.unread, self.get("content")) {
            (Some(unread), _) => unread.read(),
            (_, Some(Value::String(text))) => text.into(),
            _ => self
                .parts()
                .filter_map(|part| part["text"].as_str())
                .collect::<Vec<_>>()
                .join("\n")
                .into(),
        }
    }
}

impl PartialEq for Message {
    fn eq(&self, other: &Self) -> bool {
        self.to_value() == other.to_value()
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        WithContent(self, self.0.unread.as_ref().map(UnreadText::read)).serialize(serializer)
    }
}

struct WithContent<'a, T>(&'a Message, Option<T>);

impl<T: Serialize> Serialize for WithContent<'_, T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_map(Some(self.0.fields().count()))?;
        for (name, value) in self.0.fields() {
            match self.1.as_ref().filter(|_| name == "content") {
                Some(content) => fields.serialize_entry(name, content)?,
                None => fields.serialize_entry(name, value)?,
            }
        }
        fields.end()
    }
}

/// A message's own role, or the one that an item's type implies.
pub fn role_of<'a>(role: Option<&'a Value>, kind: Option<&Value>) -> &'a str {
    match (role, kind.and_then(Value::as_str)) {
        (Some(role), _) => role.as_str().unwrap_or_default(),
        (None, None | Some("message")) => "",
        (None, Some(kind)) if kind.ends_with("_output") => "tool",
        (None, Some(_)) => "assistant",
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
        let message = Self::unchecked(fields.into());
        if !ROLES.contains(&message.role()) {
            return Err(InputError::new(format!(
                "a message needs a `role`, one of {}",
                ROLES.join(", ")
            )));
        }
        let sound = match message.get("content") {
            _ if message.is_item() => true,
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
