use serde_json::Value;

use super::{Answer, Finish, ToolCall, Usage, chat};
use crate::input::from_embedded_json;

/// What an evaluation judges of an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    /// The text, and then any tool calls in OpenAI's JSON, as a last line of their own.
    pub text: String,
    pub usage: Option<Usage>,
    /// None when the provider did not say. An answer that it gave up on is never a completion.
    pub finish: Option<Finish>,
}

impl Answer {
    pub fn completion(&self) -> Completion {
        let calls = || self.tool_calls.iter().map(chat::plain_call).collect::<Value>();
        let text = match (self.text.as_str(), self.tool_calls.is_empty()) {
            (text, true) => text.to_owned(),
            ("", false) => calls().to_string(),
            (text, false) => format!("{text}\n{}", calls()),
        };
        Completion { text, usage: self.usage, finish: self.finish }
    }
}

impl Completion {
    /// Divides a completion's text into the model's own words and its tool calls.
    pub fn split(text: &str) -> (&str, Vec<ToolCall>) {
        let (words, last) = text.rsplit_once('\n').unwrap_or(("", text));
        let calls: Vec<Value> = from_embedded_json(last).unwrap_or_default();
        let is_call = |call: &Value| call["type"] == "function" && call["function"].is_object();
        if !calls.is_empty() && calls.iter().all(is_call) {
            (words, calls.iter().map(chat::read_call).collect())
        } else {
            (text, Vec::new())
        }
    }
}
