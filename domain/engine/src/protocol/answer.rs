//! A model's whole answer, read from one protocol and written in either.

use std::borrow::Cow;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::to_anthropic::OWN_BLOCKS;
use super::{Finish, Protocol, ProviderFault, given, items, take, text_of, written};
use crate::input::{from_embedded_json, from_json_rounding, loses_digits};
use crate::text::head;
use crate::{InputError, Object, Timestamp};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Answer {
    pub id: String,
    pub model: String,
    pub text: String,
    pub reasoning: String,
    pub tool_calls: Vec<ToolCall>,
    pub finish: Option<Finish>,
    /// The provider's own word for [`Finish::Other`].
    other_finish: String,
    /// None when the provider did not say.
    pub usage: Option<Usage>,
    /// Anthropic's blocks besides text and tool calls.
    own_blocks: Vec<Value>,
    /// Top-level fields that mean nothing to us.
    rest: Object,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be valid JSON.
    pub arguments: String,
}

/// Why a successful response holds no answer.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum NoAnswer {
    /// What it used may still be charged for.
    #[error("{0}")]
    Failed(ProviderFault, Option<Usage>),
    #[error(transparent)]
    Unreadable(#[from] InputError),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// All of them, cached or not, whichever way the provider counts.
    pub input_tokens: u64,
    pub output_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    pub cache_read_tokens: u64,
    /// The part of the input that was written to it.
    pub cache_write_tokens: u64,
}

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
    /// Of several choices, reads the first.
    pub fn read(protocol: Protocol, body: &str) -> Result<Self, NoAnswer> {
        let whole = Value::Object(from_json_rounding(body)?);
        if let Some(fault) = ProviderFault::within(&whole) {
            return Err(NoAnswer::Failed(fault, Usage::read(protocol, &whole["usage"])));
        }
        let mut rest = if let Value::Object(fields) = whole { fields } else { Object::new() };
        let [id, model] = ["id", "model"].map(|name| text_of(&take(&mut rest, name)).to_owned());
        let usage = Usage::read(protocol, &take(&mut rest, "usage"));
        let mut answer = Self { id, model, usage, ..Self::default() };
        match protocol {
            Protocol::OpenAi => answer.read_choice(&take(&mut rest, "choices")[0])?,
            Protocol::Anthropic => {
                answer.read_blocks(take(&mut rest, "content"), &take(&mut rest, "stop_reason"))?
            }
        }
        if !answer.tool_calls.is_empty() && loses_digits(body) {
            for (call, written) in answer.tool_calls.iter_mut().zip(written::arguments(body)) {
                written.into_iter().for_each(|written| written.clone_into(&mut call.arguments));
            }
        }
        rest.retain(|name, _| !["object", "created", "type", "role"].contains(&name.as_str()));
        Ok(Self { rest, ..answer })
    }

    fn read_choice(&mut self, choice: &Value) -> Result<(), InputError> {
        self.note_finish(&choice["finish_reason"]);
        let message = &choice["message"];
        // A filter may leave no message at all.
        if message.is_null() && self.finish != Some(Finish::ContentFilter) {
            return Err(InputError::new("it has no choices"));
        }
        (self.text, self.reasoning) = text_and_reasoning(message);
        self.tool_calls =
            message["tool_calls"].as_array().into_iter().flatten().map(ToolCall::read).collect();
        Ok(())
    }

    fn read_blocks(&mut self, content: Value, stop_reason: &Value) -> Result<(), InputError> {
        if !content.is_array() {
            return Err(InputError::new("it has no content"));
        }
        for block in items(content) {
            match text_of(&block["type"]) {
                "text" => self.text += text_of(&block["text"]),
                "tool_use" => self.tool_calls.push(ToolCall {
                    id: text_of(&block["id"]).to_owned(),
                    name: text_of(&block["name"]).to_owned(),
                    arguments: block["input"].to_string(),
                }),
                _ => {
                    self.reasoning += text_of(&block["thinking"]);
                    self.own_blocks.push(block);
                }
            }
        }
        self.note_finish(stop_reason);
        Ok(())
    }

    pub(super) fn note_finish(&mut self, reason: &Value) {
        let Some(reason) = reason.as_str().filter(|reason| !reason.is_empty()) else { return };
        self.finish = Some(Finish::read(reason));
        if self.finish == Some(Finish::Other) {
            // It goes into logs, which hold no text.
            let word = reason.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next();
            head(word.filter(|word| !word.is_empty()).unwrap_or("other"), 40)
                .clone_into(&mut self.other_finish);
        }
    }

    /// In OpenAI's words, or in the provider's own if those have none for it.
    pub fn finish_reason(&self) -> Option<Cow<'static, str>> {
        self.finish.map(|finish| match finish {
            Finish::Other => self.other_finish.clone().into(),
            known => Cow::Borrowed(known.into()),
        })
    }

    /// As [`Self::write`], but as text, in which tool calls' numbers keep all their digits.
    pub fn to_json(&self, protocol: Protocol, now: Timestamp) -> Result<String, InputError> {
        let (body, mut done) = (self.write(protocol, now)?.to_string(), String::new());
        let mut rest = body.as_str();
        let calls = self.tool_calls.iter().filter(|_| protocol == Protocol::Anthropic);
        for ToolCall { id, name, arguments } in calls.filter(|it| loses_digits(&it.arguments)) {
            let Some(input) = tool_input(arguments) else { continue };
            let lead = format!(r#""id":{},"name":{},"input":"#, json!(id), json!(name));
            if let Some((before, after)) = rest.split_once(&format!("{lead}{}", json!(input))) {
                done.extend([before, &lead, arguments]);
                rest = after;
            }
        }
        Ok(if done.is_empty() { body } else { done + rest })
    }

    pub fn write(&self, protocol: Protocol, now: Timestamp) -> Result<Value, InputError> {
        let mut body = match protocol {
            Protocol::OpenAi => self.as_chat_completion(now),
            Protocol::Anthropic => self.as_message()?,
        };
        for (name, value) in &self.rest {
            if body.get(name).is_none() {
                body[name] = value.clone();
            }
        }
        Ok(body)
    }

    fn as_chat_completion(&self, now: Timestamp) -> Value {
        let content =
            Some(&self.text).filter(|text| !text.is_empty() || self.tool_calls.is_empty());
        let mut message = Object::from_iter([
            ("role".into(), json!("assistant")),
            ("content".into(), json!(content)),
        ]);
        message.extend(given(json!({
            "tool_calls": self.chat_tool_calls(),
            "reasoning_content": Some(&self.reasoning).filter(|reasoning| !reasoning.is_empty()),
            OWN_BLOCKS: self.own_blocks,
        })));
        json!({
            "id": self.id,
            "object": "chat.completion",
            "created": now.micros() / 1_000_000,
            "model": self.model,
            "choices": [{ "index": 0, "message": message, "finish_reason": self.finish_word(Protocol::OpenAi) }],
            "usage": self.usage.map(|usage| usage.write(Protocol::OpenAi)),
        })
    }

    fn as_message(&self) -> Result<Value, InputError> {
        let mut content = Vec::new();
        if !self.reasoning.is_empty() {
            content
                .push(json!({ "type": "thinking", "thinking": self.reasoning, "signature": "" }));
        }
        content.extend(super::blocks(self.text.as_str().into()));
        for ToolCall { id, name, arguments } in &self.tool_calls {
            // As from Anthropic itself, a call that the limit cut stands with no input.
            let cut = (self.finish == Some(Finish::Length)).then(Object::new);
            let input = tool_input(arguments)
                .or(cut)
                .ok_or_else(|| InputError::new("a tool call's arguments are not a JSON object"))?;
            content.push(json!({ "type": "tool_use", "id": id, "name": name, "input": input }));
        }
        Ok(json!({
            "id": self.id,
            "type": "message",
            "role": "assistant",
            "model": self.model,
            "content": content,
            "stop_reason": self.finish_word(Protocol::Anthropic),
            "stop_sequence": null,
            "usage": self.usage.unwrap_or_default().write(Protocol::Anthropic),
        }))
    }

    pub(super) fn finish_word(&self, protocol: Protocol) -> &str {
        let finish = match self.finish.unwrap_or(Finish::Stop) {
            // OpenAI says `stop` after a forced call, but an Anthropic client runs tools only on `tool_use`.
            Finish::Stop | Finish::Other if !self.tool_calls.is_empty() => Finish::ToolCalls,
            other => other,
        };
        match (protocol, finish) {
            (_, Finish::Other) => &self.other_finish,
            (Protocol::OpenAi, finish) => finish.into(),
            (_, Finish::Stop) => "end_turn",
            (_, Finish::Length) => "max_tokens",
            (_, Finish::ToolCalls) => "tool_use",
            (_, Finish::ContentFilter) => "refusal",
        }
    }

    fn chat_tool_calls(&self) -> Value {
        let call = |ToolCall { id, name, arguments }: &ToolCall| json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments } });
        self.tool_calls.iter().map(call).collect()
    }

    /// The same call's answer, with `text` in place of all that the model said.
    pub fn saying(self, text: String) -> Self {
        let Self { id, model, usage, .. } = self;
        Self { id, model, usage, text, finish: Some(Finish::Stop), ..Self::default() }
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> usize {
        let call = |call: &ToolCall| {
            size_of::<ToolCall>() + call.id.len() + call.name.len() + call.arguments.len()
        };
        self.text.len() + self.reasoning.len() + self.tool_calls.iter().map(call).sum::<usize>()
    }

    pub fn completion(&self) -> Completion {
        let text = match (self.text.as_str(), self.tool_calls.is_empty()) {
            (text, true) => text.to_owned(),
            ("", false) => self.chat_tool_calls().to_string(),
            (text, false) => format!("{text}\n{}", self.chat_tool_calls()),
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
            (words, calls.iter().map(ToolCall::read).collect())
        } else {
            (text, Vec::new())
        }
    }
}

impl ToolCall {
    fn read(call: &Value) -> Self {
        Self {
            id: text_of(&call["id"]).to_owned(),
            name: text_of(&call["function"]["name"]).to_owned(),
            arguments: arguments_text(&call["function"]["arguments"]),
        }
    }

    /// What two equal calls share, whatever their ids and however their arguments are laid out.
    pub fn meaning(&self) -> Value {
        let mut arguments = tool_input(&self.arguments)
            .filter(|_| !loses_digits(&self.arguments))
            .map_or_else(|| self.arguments.as_str().into(), Value::Object);
        arguments.sort_all_objects();
        json!({ "function": { "name": self.name, "arguments": arguments } })
    }
}

/// Of an OpenAI message or delta. Compatible servers differ in where they put either.
pub(super) fn text_and_reasoning(message: &Value) -> (String, String) {
    let parts = || message["content"].as_array().into_iter().flatten();
    let refusals = parts().chain([message]).map(|part| text_of(&part["refusal"]));
    let text = joined(&message["content"]) + &refusals.collect::<String>();
    // Some servers send the same under both names.
    let named = ["reasoning_content", "reasoning"].map(|name| text_of(&message[name]));
    let reasoning = named.into_iter().find(|text| !text.is_empty());
    let in_parts = || parts().map(|part| joined(&part["thinking"])).collect();
    (text, reasoning.map_or_else(in_parts, str::to_owned))
}

/// Text, or the text of a list of parts.
fn joined(content: &Value) -> String {
    let parts = content.as_array().into_iter().flatten();
    parts.map(|part| text_of(part.get("text").unwrap_or(part))).chain([text_of(content)]).collect()
}

/// Some compatible servers send the arguments as an object, not as its text.
pub(super) fn arguments_text(arguments: &Value) -> String {
    if arguments.is_object() { arguments.to_string() } else { text_of(arguments).to_owned() }
}

pub(super) fn tool_input(arguments: &str) -> Option<Object> {
    if arguments.trim().is_empty() {
        Some(Object::new())
    } else {
        from_embedded_json(arguments).ok()
    }
}

impl Usage {
    /// All that `read` takes from an Anthropic answer.
    pub(super) const ANTHROPIC_COUNTS: [&str; 4] =
        ["input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"];

    /// As an application reports it: under our names, or as either kind of provider gave it.
    pub fn reported(usage: &Value) -> Option<Self> {
        if usage["inputTokens"].is_u64() && usage["outputTokens"].is_u64() {
            return Self::deserialize(usage).ok();
        }
        Self::read(Protocol::OpenAi, usage).or_else(|| Self::read(Protocol::Anthropic, usage))
    }

    /// OpenAI counts cached tokens within the input, and Anthropic beside it.
    pub(super) fn read(protocol: Protocol, usage: &Value) -> Option<Self> {
        let count = |name: &str| usage[name].as_u64();
        let detail = |name: &str| usage["prompt_tokens_details"][name].as_u64();
        Some(match protocol {
            Protocol::OpenAi => Self {
                input_tokens: count("prompt_tokens")?,
                output_tokens: count("completion_tokens")?,
                cache_read_tokens: detail("cached_tokens").unwrap_or(0),
                cache_write_tokens: detail("cache_write_tokens").unwrap_or(0),
            },
            Protocol::Anthropic => {
                let read = count("cache_read_input_tokens").unwrap_or(0);
                let written = count("cache_creation_input_tokens").unwrap_or(0);
                Self {
                    input_tokens: count("input_tokens")?
                        .saturating_add(read)
                        .saturating_add(written),
                    output_tokens: count("output_tokens")?,
                    cache_read_tokens: read,
                    cache_write_tokens: written,
                }
            }
        })
    }

    pub(super) fn write(self, protocol: Protocol) -> Value {
        let Self {
            input_tokens: input,
            output_tokens: output,
            cache_read_tokens: read,
            cache_write_tokens: written,
        } = self;
        match protocol {
            Protocol::OpenAi => json!({
                "prompt_tokens": input,
                "completion_tokens": output,
                "total_tokens": input.saturating_add(output),
                "prompt_tokens_details": { "cached_tokens": read, "cache_write_tokens": written },
            }),
            Protocol::Anthropic => json!({
                "input_tokens": input.saturating_sub(read).saturating_sub(written),
                "cache_creation_input_tokens": written,
                "cache_read_input_tokens": read,
                "output_tokens": output,
            }),
        }
    }
}
