//! How an answer ended, and the failures that providers report inside a successful response.

use serde_json::Value;
use strum::IntoStaticStr;

use super::Protocol;
use super::json::{listed, text_of};
use crate::text::excerpt;

/// Servers differ in their finish reasons, but one that holds any of these is a failure.
const FAILURES: [&str; 9] = [
    "error",
    "fail",
    "abort",
    "cancel",
    "timeout",
    "malformed",
    "unexpected_tool",
    "insufficient",
    "overloaded",
];

/// Why the model stopped, in OpenAI's words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum Finish {
    Stop,
    /// A limit cut the answer off.
    Length,
    ToolCalls,
    ContentFilter,
    /// A word that we do not know, which the answer keeps.
    Other,
}

impl Finish {
    /// Reads the word of any protocol, or of a server that is compatible with one.
    pub(super) fn read(reason: &str) -> Self {
        // Gemini adds its own cause, as in `content_filter: SAFETY`.
        match reason.split(':').next().unwrap_or(reason).to_ascii_lowercase().as_str() {
            "stop" | "end_turn" | "stop_sequence" | "eos" | "eos_token" | "complete" => Self::Stop,
            "length"
            | "max_tokens"
            | "max_output_tokens"
            | "model_length"
            | "pause_turn"
            | "model_context_window_exceeded" => Self::Length,
            "tool_calls" | "tool_call" | "function_call" | "tool_use" => Self::ToolCalls,
            "content_filter"
            | "content_filtered"
            | "refusal"
            | "safety"
            | "sensitive"
            | "recitation"
            | "prohibited_content"
            | "blocklist"
            | "guardrail_intervened" => Self::ContentFilter,
            _ => Self::Other,
        }
    }
}

/// A provider's word that it failed, whatever status it sent.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct ProviderFault {
    /// The one that the provider names, or else 502.
    pub status: u16,
    pub message: String,
}

impl ProviderFault {
    /// Looks in a whole answer or in one event of a stream, of any protocol.
    pub(super) fn within(body: &Value) -> Option<Self> {
        let body = body.get("response").filter(|it| it.is_object()).unwrap_or(body);
        let choices = || listed(&body["choices"]);
        let is_flat = body["type"] == "error" || body["object"] == "error";
        let nested = std::iter::once(body).chain(choices()).find_map(Self::error_of);
        if let Some(error) = nested.or(is_flat.then_some(body)) {
            return Some(Self::of(error));
        }
        let reasons = choices().map(|choice| &choice["finish_reason"]);
        let reason =
            (reasons.chain([&body["stop_reason"], &body["delta"]["stop_reason"], &body["status"]]))
                .filter_map(Value::as_str)
                .map(str::to_ascii_lowercase)
                .find(|reason| FAILURES.iter().any(|sign| reason.contains(sign)))?;
        let message = format!("the model's answer ended in `{}`", excerpt(&reason, 60));
        Some(Self { status: 502, message })
    }

    /// Some servers always send the field, and leave it empty.
    pub(super) fn error_of(holder: &Value) -> Option<&Value> {
        holder.get("error").filter(|error| match error {
            Value::Object(fields) => {
                fields.values().any(|field| !field.is_null() && field != "" && field != 0)
            }
            other => *other == true || !text_of(other).is_empty(),
        })
    }

    pub(super) fn of(error: &Value) -> Self {
        let code = |field: &Value| field.as_u64().or_else(|| field.as_str()?.parse().ok());
        let named = ["code", "status"].into_iter().filter_map(|name| code(&error[name]));
        let status = named
            .filter_map(|code| u16::try_from(code).ok())
            .find(|code| (400..600).contains(code));
        let status = status.unwrap_or(match (text_of(&error["type"]), text_of(&error["code"])) {
            ("overloaded_error", _) => 529,
            ("rate_limit_error", _) | (_, "rate_limit_exceeded") => 429,
            ("invalid_request_error", _) | (_, "context_length_exceeded" | "invalid_prompt") => 400,
            _ => 502,
        });
        let said = error["message"].as_str().or(error.as_str());
        let message = said.map_or_else(|| error.to_string(), str::to_owned);
        Self { status, message: excerpt(&message, 1000) }
    }

    /// As a body of this protocol.
    pub fn write(&self, protocol: Protocol) -> Value {
        protocol.error(self.status, "PROVIDER_ERROR", &self.message)
    }
}
