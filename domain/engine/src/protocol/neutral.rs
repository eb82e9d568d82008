//! A request in no protocol's words. Each `rest` holds the fields that mean nothing to us.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Protocol;
use super::json::{given, take, text_of, with_rest};
use crate::Object;
use crate::input::{from_embedded_json, loses_digits};

/// Names what one protocol says and another cannot.
#[derive(Debug)]
pub(super) struct Unsupported(pub String);

pub(super) fn unsupported<T>(what: impl Into<String>) -> Result<T, Unsupported> {
    Err(Unsupported(what.into()))
}

/// Refuses an object that still has one of these fields. `place` is its path.
pub(super) fn refuse_any(fields: &Object, place: &str, names: &[&str]) -> Result<(), Unsupported> {
    let found = names.iter().find(|name| fields.contains_key(**name));
    found.map_or(Ok(()), |name| unsupported(format!("{place}{name}")))
}

#[derive(Debug)]
pub(super) struct NeutralTurn {
    pub role: Speaker,
    pub parts: Vec<Part>,
    pub rest: Object,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Speaker {
    User,
    Assistant,
    /// The result of one call.
    Tool {
        call_id: String,
        is_error: bool,
    },
}

#[derive(Debug)]
pub(super) enum Part {
    Text {
        text: String,
        rest: Object,
    },
    /// The image itself is a `data:` URL. No `detail` leaves that to the model.
    Image {
        url: String,
        detail: Option<String>,
        rest: Object,
    },
    /// Always the file itself.
    File {
        url: String,
        name: Option<String>,
        rest: Object,
    },
    Reasoning {
        text: String,
        signed: Vec<Signed>,
    },
    Call(ToolCall),
}

/// What a provider wants back unchanged in the next turn, and no other can read: mostly reasoning.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Signed(pub Protocol, pub Value);

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be valid JSON.
    pub arguments: String,
    /// Such as Gemini's signature of the call.
    pub(super) rest: Object,
}

/// Null stands for a value that is not given.
#[derive(Debug, Default)]
pub(super) struct NeutralOptions {
    pub max_tokens: Value,
    pub stop: Vec<Value>,
    pub user: Value,
    pub safety_identifier: Value,
    pub effort: Value,
    pub verbosity: Value,
    pub tools: Vec<NeutralTool>,
    pub tool_choice: Option<ToolChoice>,
    pub parallel_calls: Option<bool>,
    pub format: Option<AnswerFormat>,
    pub rest: Object,
}

/// A function that the caller runs. What a provider runs itself has no neutral form.
#[derive(Debug)]
pub(super) struct NeutralTool {
    pub name: Value,
    pub description: Value,
    pub schema: Value,
    pub strict: Option<bool>,
    pub rest: Object,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum ToolChoice {
    Auto,
    None,
    Required,
    Named(String),
}

#[derive(Debug)]
pub(super) enum AnswerFormat {
    AnyJson,
    /// Has `name`, `schema`, and perhaps `description` and `strict`.
    Schema(Object),
}

impl Speaker {
    pub fn read(name: &str, place: &str) -> Result<Self, Unsupported> {
        match name {
            "user" => Ok(Self::User),
            "assistant" => Ok(Self::Assistant),
            other => unsupported(format!("{place}[].role: {other}")),
        }
    }

    pub fn name(&self) -> &'static str {
        if *self == Self::Assistant { "assistant" } else { "user" }
    }
}

impl Part {
    pub fn text(text: String) -> Self {
        Self::Text { text, rest: Object::new() }
    }
}

/// Parts in a protocol's own form, or just the text where that says as much.
pub(super) fn content(mut parts: Vec<Value>) -> Value {
    match &mut parts[..] {
        [Value::Object(only)] if only.len() == 2 && only.contains_key("text") => take(only, "text"),
        _ => parts.into(),
    }
}

/// For a protocol with no flag for a failed tool, in which the text has to say it.
pub(super) fn mark_failure(parts: &mut Vec<Part>) {
    match parts.first_mut() {
        Some(Part::Text { text, .. }) => text.insert_str(0, "Error: "),
        _ => parts.insert(0, Part::text("Error: ".to_owned())),
    }
}

impl ToolCall {
    /// None unless the arguments are a JSON object, or left out.
    pub fn input(&self) -> Option<Object> {
        match self.arguments.trim() {
            "" => Some(Object::new()),
            arguments => from_embedded_json(arguments).ok(),
        }
    }

    /// What two equal calls share, whatever their ids and however their arguments are laid out.
    pub fn meaning(&self) -> Value {
        let input = self.input().filter(|_| !loses_digits(&self.arguments));
        let mut arguments = input.map_or_else(|| self.arguments.as_str().into(), Value::Object);
        arguments.sort_all_objects();
        json!({ "function": { "name": self.name, "arguments": arguments } })
    }

    /// Some servers send the arguments as an object, not as its text.
    pub(super) fn arguments_text(arguments: &Value) -> String {
        if arguments.is_object() { arguments.to_string() } else { text_of(arguments).to_owned() }
    }
}

impl NeutralTool {
    pub fn read(mut rest: Object, schema_field: &str) -> Self {
        let [name, description, schema, strict] =
            ["name", "description", schema_field, "strict"].map(|name| take(&mut rest, name));
        Self { name, description, schema, strict: strict.as_bool(), rest }
    }

    /// The function's own fields, and the others.
    pub fn write(self, schema_field: &str) -> (Value, Object) {
        let Self { name, description, schema, strict, rest } = self;
        let own = json!({ "name": name, "description": description, schema_field: schema, "strict": strict });
        (given(own).into(), rest)
    }
}

impl ToolChoice {
    /// In any protocol's words, which cannot be confused. A bundle may use its provider's.
    pub fn read(choice: &Value) -> Result<Option<Self>, Unsupported> {
        let name = choice["name"].as_str().or(choice["function"]["name"].as_str());
        Ok(Some(match (choice.as_str().or(choice["type"].as_str()), name) {
            _ if choice.is_null() => return Ok(None),
            (Some("auto"), _) => Self::Auto,
            (Some("none"), _) => Self::None,
            (Some("required" | "any"), _) => Self::Required,
            (Some("function" | "tool"), Some(name)) => Self::Named(name.to_owned()),
            _ => return unsupported(format!("tool_choice: {choice}")),
        }))
    }

    /// In OpenAI's words. Its two protocols differ only in how they name a function.
    pub fn write(self, named: impl FnOnce(Value) -> Value) -> Value {
        match self {
            Self::Auto => "auto".into(),
            Self::None => "none".into(),
            Self::Required => "required".into(),
            Self::Named(name) => {
                let function = given(named(json!({ "name": name })));
                with_rest(json!({ "type": "function" }), function).into()
            }
        }
    }
}

impl AnswerFormat {
    /// In OpenAI's words: `kind` is the format's type, and `schema` all that describes its schema.
    pub fn read(kind: &Value, schema: Object, place: &str) -> Result<Option<Self>, Unsupported> {
        match kind.as_str() {
            None | Some("text") => Ok(None),
            Some("json_object") => Ok(Some(Self::AnyJson)),
            Some("json_schema") => Ok(Some(Self::Schema(schema))),
            Some(other) => unsupported(format!("{place}.type: {other}")),
        }
    }
}
