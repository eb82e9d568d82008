//! OpenAI's chat completions and Anthropic's messages, on either side of the gateway.
//!
//! Where caller and provider speak the same protocol, all that is not ours passes untouched.
//! Otherwise it is translated, and what the other protocol cannot say is refused by name.
//! A field that neither is known to have passes through.

mod answer;
mod cache_marks;
mod fault;
mod pieces;
mod relay;
mod request;
mod stream_writer;
mod to_anthropic;
mod to_openai;
mod written;

use schemars::JsonSchema;
use serde_json::{Value, json};

use crate::Object;
use crate::input::from_json_rounding;
use crate::prepare::PrepareError;
use crate::text::excerpt;

pub use answer::{Answer, Completion, NoAnswer, ToolCall, Usage};
pub use fault::{Finish, ProviderFault};
pub use relay::{Relay, StreamEvent, StreamFault};
pub use request::{
    ChatRequest, LimitField, MODEL_PREFIX, Upstream, has_hosted_tools, without_credentials,
};

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    OpenAi,
    Anthropic,
}

impl Protocol {
    /// An error as this protocol's SDKs expect one, in a body or in a stream.
    pub fn error(self, status: u16, code: &str, message: &str) -> Value {
        let kind = match status {
            401 => "authentication_error",
            403 => "permission_error",
            404 => "not_found_error",
            413 => "request_too_large",
            429 => "rate_limit_error",
            529 => "overloaded_error",
            400..=499 => "invalid_request_error",
            _ => "api_error",
        };
        match self {
            Self::OpenAi => json!({
                "error": { "message": message, "type": kind, "param": null, "code": code },
            }),
            Self::Anthropic => json!({
                "type": "error",
                "error": { "type": kind, "message": message, "code": code },
            }),
        }
    }

    /// What a provider's error body says. Both protocols keep that in `error.message`.
    pub fn error_message(body: &str) -> String {
        let json: Value = from_json_rounding(body).unwrap_or_default();
        let said = json["error"]["message"].as_str().or(json["error"].as_str());
        excerpt(said.unwrap_or(body), 1000)
    }

    fn lacks(self, what: &str) -> PrepareError {
        let protocol = match self {
            Self::OpenAi => "OpenAI's",
            Self::Anthropic => "Anthropic's",
        };
        PrepareError::Untranslatable { what: excerpt(what, 100), protocol }
    }
}

/// Takes a field out, reading one that is missing as null.
fn take(fields: &mut Object, name: &str) -> Value {
    fields.shift_remove(name).unwrap_or_default()
}

/// An object's fields, without the nulls and empty lists by which SDKs say "not given".
fn given(value: Value) -> Object {
    let Value::Object(mut fields) = value else { return Object::new() };
    fields.retain(|_, value| is_given(value));
    fields
}

fn is_given(value: &Value) -> bool {
    !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty())
}

/// `first`, followed by the fields that a translation did not know.
fn with_rest(first: Value, rest: Object) -> Value {
    let mut fields = given(first);
    fields.extend(rest);
    fields.into()
}

fn items(value: Value) -> Vec<Value> {
    match value {
        Value::Array(items) => items,
        Value::Null => Vec::new(),
        single => vec![single],
    }
}

/// Content as a list of blocks. Plain text is one block, and empty text is none.
fn blocks(content: Value) -> Vec<Value> {
    match content {
        Value::String(text) if text.is_empty() => Vec::new(),
        Value::String(text) => vec![json!({ "type": "text", "text": text })],
        other => items(other),
    }
}

fn text_of(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
