//! OpenAI's chat completions, on both sides of the gateway.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Message, PrepareError, Prepared, RenderRequest};
use crate::bundle::Bundle;
use crate::input::{from_fields, from_json};
use crate::{InputError, Object};

/// What `model` starts with when it names a prompt.
pub const MODEL_PREFIX: &str = "prompt/";

/// Two names for one limit. A caller's must not stand beside the bundle's.
const OUTPUT_LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];

/// A caller's request, divided into what is ours and what passes through.
#[derive(Debug, Clone)]
pub struct ChatRequest {
    pub render: RenderRequest,
    /// Kept as open JSON, because the protocol keeps growing.
    pub options: Object,
}

impl ChatRequest {
    pub fn parse(mut body: Object) -> Result<Self, InputError> {
        let model = body.shift_remove("model");
        let key = model
            .as_ref()
            .and_then(Value::as_str)
            .and_then(|model| model.strip_prefix(MODEL_PREFIX));
        let key =
            key.ok_or_else(|| InputError::new(format!("model: expected \"{MODEL_PREFIX}<key>\"")))?;

        #[derive(Deserialize)]
        struct Ours {
            promptgate: RenderRequest,
            messages: Option<Vec<Message>>,
        }
        let mut fields = body
            .shift_remove("promptgate")
            .filter(|v| !v.is_null())
            .unwrap_or_else(|| Object::new().into());
        if fields
            .as_object_mut()
            .is_some_and(|fields| fields.entry("promptKey").or_insert(key.into()) != key)
        {
            return Err(InputError::new("promptgate.promptKey: differs from the key in `model`"));
        }
        let messages = body.shift_remove("messages").unwrap_or_default();
        let ours =
            Object::from_iter([("promptgate".into(), fields), ("messages".into(), messages)]);
        let Ours { promptgate: mut render, messages } = from_fields(Value::Object(ours))?;
        render.input.messages = messages.unwrap_or_default();
        Ok(Self { render, options: body })
    }

    pub fn streams(&self) -> bool {
        self.options.get("stream").is_some_and(|stream| stream == true)
    }
}

/// What a provider is asked.
#[derive(Debug, Clone, Serialize)]
pub struct Upstream {
    pub model: String,
    pub messages: Vec<Message>,
    #[serde(flatten)]
    pub options: Object,
    /// The caller's options that the bundle replaced with other values.
    #[serde(skip)]
    pub overridden: Vec<String>,
}

impl Upstream {
    pub fn new(
        bundle: &Bundle,
        prepared: &Prepared<'_>,
        mut options: Object,
    ) -> Result<Self, PrepareError> {
        let offers = |name: &str| {
            options.get(name).and_then(Value::as_array).is_some_and(|tools| !tools.is_empty())
        };
        if !bundle.callers.tools && (offers("tools") || offers("functions")) {
            return Err(PrepareError::Forbidden("tools"));
        }
        let fixed = bundle.chat_parameters();
        let mut overridden = Vec::new();
        options.retain(|name, value| {
            let synonyms: &[&str] =
                if OUTPUT_LIMITS.contains(&name.as_str()) { &OUTPUT_LIMITS } else { &[name] };
            let Some(winner) = synonyms.iter().find_map(|name| fixed.get(*name)) else {
                return true;
            };
            let same = winner == value
                || winner.as_f64().is_some_and(|number| value.as_f64() == Some(number));
            if !same && !value.is_null() {
                overridden.push(name.clone());
            }
            false
        });
        options.extend(fixed.clone());
        let model = bundle.model().model.as_ref().map(|model| model.id.clone()).unwrap_or_default();
        Ok(Self { model, messages: prepared.messages(), options, overridden })
    }
}

/// What an evaluation reads of a provider's answer.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Completion {
    /// The first choice's text or, if it only calls tools, those calls as JSON.
    pub text: String,
    pub usage: Option<Usage>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Usage {
    pub input_tokens: u64,
    pub output_tokens: u64,
}

impl Completion {
    pub fn parse(body: &str) -> Result<Self, InputError> {
        let body: Value = from_json(body)?;
        let message = body
            .pointer("/choices/0/message")
            .ok_or_else(|| InputError::new("it has no choices"))?;
        let said = [&message["content"], &message["refusal"]]
            .into_iter()
            .filter_map(Value::as_str)
            .find(|t| !t.is_empty());
        let called =
            || Some(&message["tool_calls"]).filter(|calls| calls.is_array()).map(Value::to_string);
        let count = |name: &str| body["usage"][name].as_u64();
        let usage = count("prompt_tokens").zip(count("completion_tokens"));
        Ok(Self {
            text: said.map(str::to_owned).or_else(called).unwrap_or_default(),
            usage: usage.map(|(input_tokens, output_tokens)| Usage { input_tokens, output_tokens }),
        })
    }
}
