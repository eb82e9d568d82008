//! A model's whole answer, read from one protocol and written in any.

use std::borrow::Cow;

use serde_json::{Value, json};

use super::json::{take, take_text};
use super::neutral::Signed;
use super::{Finish, Protocol, ProviderFault, ToolCall, Usage, carry, written};
use crate::input::{from_json_rounding, loses_digits};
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
    /// None when the provider did not say.
    pub usage: Option<Usage>,
    /// The text is the model's refusal to answer.
    pub(super) is_refusal: bool,
    pub(super) signed: Vec<Signed>,
    /// The provider's own word for [`Finish::Other`].
    pub(super) other_finish: String,
    /// Roughly the memory that is held for it besides its texts.
    pub(super) other_bytes: usize,
    /// Top-level fields that mean nothing to us.
    rest: Object,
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

impl Answer {
    /// Of several choices, reads the first.
    pub fn read(protocol: Protocol, body: &str) -> Result<Self, NoAnswer> {
        let (codec, whole) = (protocol.codec(), Value::Object(from_json_rounding(body)?));
        if let Some(fault) = ProviderFault::within(&whole) {
            return Err(NoAnswer::Failed(fault, codec.read_usage(&whole["usage"])));
        }
        let mut rest = if let Value::Object(fields) = whole { fields } else { Object::new() };
        let [id, model] = ["id", "model"].map(|name| take_text(&mut rest, name));
        let usage = codec.read_usage(&take(&mut rest, "usage"));
        let mut answer = Self { id, model, usage, ..Self::default() };
        codec.read_answer(&mut rest, &mut answer)?;
        if !answer.tool_calls.is_empty() && loses_digits(body) {
            for (call, written) in answer.tool_calls.iter_mut().zip(written::arguments(body)) {
                written.into_iter().for_each(|written| written.clone_into(&mut call.arguments));
            }
        }
        rest.retain(|name, _| !["object", "created", "type", "role"].contains(&name.as_str()));
        Ok(Self { rest, ..answer })
    }

    pub(super) fn name_after(&mut self, source: &Value) {
        if self.id.is_empty() {
            source["id"].as_str().unwrap_or_default().clone_into(&mut self.id);
            source["model"].as_str().unwrap_or_default().clone_into(&mut self.model);
        }
    }

    /// To be called after the text is read: OpenAI ends a refusal like any other answer.
    pub(super) fn note_finish(&mut self, reason: &str) {
        if reason.is_empty() {
            return;
        }
        self.finish = Some(match Finish::read(reason) {
            Finish::Stop if self.is_refusal => Finish::ContentFilter,
            finish => finish,
        });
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

    /// How a caller is told that it ended.
    pub(super) fn ending(&self) -> Finish {
        match self.finish.unwrap_or(Finish::Stop) {
            // OpenAI says `stop` after a forced call, but an Anthropic client runs tools only on `tool_use`.
            Finish::Stop | Finish::Other if !self.tool_calls.is_empty() => Finish::ToolCalls,
            Finish::Stop if self.is_refusal => Finish::ContentFilter,
            other => other,
        }
    }

    /// As [`Self::write`], but as text, in which tool calls' numbers keep all their digits.
    pub fn to_json(&self, protocol: Protocol, now: Timestamp) -> Result<String, InputError> {
        let (body, mut done) = (self.write(protocol, now)?.to_string(), String::new());
        let mut rest = body.as_str();
        for call in self.tool_calls.iter().filter(|it| loses_digits(&it.arguments)) {
            let Some(input) = call.input() else { continue };
            let (id, name) = (json!(carry::as_id(call)), json!(call.name));
            let lead = format!(r#""id":{id},"name":{name},"input":"#);
            if let Some((before, after)) = rest.split_once(&format!("{lead}{}", json!(input))) {
                done.extend([before, &lead, &call.arguments]);
                rest = after;
            }
        }
        Ok(if done.is_empty() { body } else { done + rest })
    }

    pub fn write(&self, protocol: Protocol, now: Timestamp) -> Result<Value, InputError> {
        let mut body = protocol.codec().write_answer(self, now)?;
        for (name, value) in &self.rest {
            if body.get(name).is_none() {
                body[name] = value.clone();
            }
        }
        Ok(body)
    }

    /// The same call's answer, with `text` in place of all that the model said.
    pub fn saying(self, text: String) -> Self {
        let Self { id, model, usage, .. } = self;
        Self { id, model, usage, text, finish: Some(Finish::Stop), ..Self::default() }
    }

    /// Whether the model has begun to say anything.
    pub fn has_begun(&self) -> bool {
        !(self.text.is_empty() && self.reasoning.is_empty() && self.tool_calls.is_empty())
    }

    /// Roughly the memory that it takes.
    pub fn size(&self) -> usize {
        let call = |call: &ToolCall| {
            size_of::<ToolCall>() + call.id.len() + call.name.len() + call.arguments.len()
        };
        let calls: usize = self.tool_calls.iter().map(call).sum();
        self.text.len() + self.reasoning.len() + calls + self.other_bytes
    }
}
