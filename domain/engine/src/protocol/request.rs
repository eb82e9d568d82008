use schemars::JsonSchema;
use serde::de::value::MapDeserializer;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::IntoStaticStr;

use super::{Protocol, cache_marks, is_given, take, to_anthropic, to_openai};
use crate::bundle::Bundle;
use crate::input::from_borrowed;
use crate::prepare::{DEFINITIONS, PrepareError, Prepared, RenderRequest};
use crate::prompt::Message;
use crate::{InputError, Object};

/// What `model` starts with when it names a prompt.
pub const MODEL_PREFIX: &str = "prompt/";

/// Two names for one limit. A caller's must not stand beside the bundle's.
const OUTPUT_LIMITS: [&str; 2] = ["max_tokens", "max_completion_tokens"];
/// Anthropic requires a limit. This one applies when neither bundle nor caller sets any.
const DEFAULT_MAX_TOKENS: u32 = 4096;

/// The name under which an OpenAI provider takes the limit on an answer's tokens.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, IntoStaticStr)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum LimitField {
    MaxTokens,
    MaxCompletionTokens,
}

/// A caller's request, divided into what is ours and what passes through.
#[derive(Debug, Clone)]
pub struct ChatRequest {
    pub protocol: Protocol,
    pub render: RenderRequest,
    /// Kept as open JSON, because both protocols keep growing.
    pub options: Object,
}

#[derive(Deserialize)]
struct OwnFields {
    promptgate: RenderRequest,
    messages: Option<Vec<Message>>,
    system: Option<Message>,
}

impl ChatRequest {
    pub fn parse(protocol: Protocol, mut body: Object) -> Result<Self, InputError> {
        let model = take(&mut body, "model");
        let key = model.as_str().and_then(|model| model.strip_prefix(MODEL_PREFIX));
        let key =
            key.ok_or_else(|| InputError::new(format!("model: expected \"{MODEL_PREFIX}<key>\"")))?;
        if body.get("stream").is_some_and(|stream| !stream.is_boolean() && !stream.is_null()) {
            return Err(InputError::new("stream: expected true or false"));
        }

        let mut fields =
            Some(take(&mut body, "promptgate")).filter(|v| !v.is_null()).unwrap_or(json!({}));
        let named =
            fields.as_object_mut().map(|fields| fields.entry("promptKey").or_insert(key.into()));
        if named.is_some_and(|named| named != key) {
            return Err(InputError::new("promptgate.promptKey: differs from the key in `model`"));
        }
        // Taken in either protocol: passed on, it would replace an Anthropic provider's system text.
        let system =
            Some(take(&mut body, "system")).filter(|system| !system.is_null() && system != "");
        let system = system.map(|content| json!({ "role": "system", "content": content }));
        let (messages, system) = (take(&mut body, "messages"), Value::from(system));
        let ours = [("promptgate", &fields), ("messages", &messages), ("system", &system)];
        let OwnFields { promptgate: mut render, messages, system } =
            from_borrowed(MapDeserializer::<_, serde_json::Error>::new(ours.into_iter()))?;
        render.input.messages = system.into_iter().chain(messages.unwrap_or_default()).collect();
        let given = |name: &str| body.get(name).unwrap_or(&Value::Null);
        let definitions = DEFINITIONS.into_iter().filter(|name| is_given(given(name)));
        render.input.definitions =
            definitions.map(|name| (name.to_owned(), given(name).clone())).collect();
        // Or an erasure would miss someone who is named only in the protocol's own field.
        let users = [given("user"), given("safety_identifier"), &given("metadata")["user_id"]];
        let user =
            users.into_iter().filter_map(Value::as_str).map(str::trim).find(|id| !id.is_empty());
        render.event.user_id = render.event.user_id.take().or(user.map(str::to_owned));
        Ok(Self { protocol, render, options: body })
    }

    pub fn streams(&self) -> bool {
        self.options.get("stream").is_some_and(|stream| stream == true)
    }

    /// Whether an OpenAI caller asked for a stream's closing chunk with the token counts.
    pub fn wants_usage(&self) -> bool {
        self.options.get("stream_options").is_some_and(|options| options["include_usage"] == true)
    }
}

/// What a provider is asked, in its own protocol.
#[derive(Debug, Clone, Serialize)]
pub struct Upstream {
    pub model: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub system: Vec<Value>,
    pub messages: Vec<Value>,
    #[serde(flatten)]
    pub options: Object,
    /// The caller's options that the bundle replaced with other values.
    #[serde(skip)]
    pub overridden: Vec<String>,
}

impl Upstream {
    /// `options` and the caller's messages are in the protocol `from`.
    pub fn new(
        bundle: &Bundle,
        prepared: &Prepared<'_>,
        options: Object,
        from: Protocol,
        to: Protocol,
    ) -> Result<Self, PrepareError> {
        let offers = |name: &&str| {
            options.get(*name).and_then(Value::as_array).is_some_and(|tools| !tools.is_empty())
        };
        if !bundle.callers.tools && ["tools", "functions", "mcp_servers"].iter().any(offers) {
            return Err(PrepareError::Forbidden("tools"));
        }
        let turns: Vec<Value> = prepared.turns().map(|turn| turn.into_fields().into()).collect();
        let (options, turns) = match (from, to) {
            (Protocol::OpenAi, Protocol::Anthropic) => {
                (to_anthropic::options(options)?, to_anthropic::messages(turns)?)
            }
            (Protocol::Anthropic, Protocol::OpenAi) => {
                (to_openai::options(options)?, to_openai::messages(turns)?)
            }
            _ => (options, turns),
        };
        let model = bundle.model().model.as_ref().map(|model| model.id.clone()).unwrap_or_default();
        let mut upstream =
            Self { model, system: Vec::new(), messages: turns, options, overridden: Vec::new() };
        match to {
            Protocol::OpenAi => upstream.finish_for_openai(bundle, prepared),
            Protocol::Anthropic => upstream.finish_for_anthropic(bundle, prepared)?,
        }
        Ok(upstream)
    }

    fn finish_for_openai(&mut self, bundle: &Bundle, prepared: &Prepared<'_>) {
        self.impose(bundle.openai_parameters());
        if self.options.get("stream").is_some_and(|stream| stream == true) {
            let mut wanted = super::given(take(&mut self.options, "stream_options"));
            wanted.insert("include_usage".into(), true.into());
            self.options.insert("stream_options".into(), wanted.into());
        }
        let system = prepared.assembled().system();
        let content = match prepared.callers_cache_mark {
            _ if system.is_empty() => return,
            Some(mark) => json!([{ "type": "text", "text": system, "cache_control": mark }]),
            None => system.into(),
        };
        self.messages
            .insert(0, Value::from_iter([("role", "system".into()), ("content", content)]));
    }

    fn finish_for_anthropic(
        &mut self,
        bundle: &Bundle,
        prepared: &Prepared<'_>,
    ) -> Result<(), PrepareError> {
        self.impose(to_anthropic::options(bundle.chat_parameters().clone())?);
        self.options.entry("max_tokens").or_insert(DEFAULT_MAX_TOKENS.into());

        let (fixed, changing) = prepared.system_halves();
        // Anthropic refuses a block of nothing but white space, marked or not.
        let halves = [fixed, changing].into_iter().filter(|text| !text.trim().is_empty());
        self.system.extend(halves.map(|text| json!({ "type": "text", "text": text })));
        cache_marks::place(self, !fixed.is_empty(), prepared.callers_cache_mark);
        Ok(())
    }

    /// The bundle's options take the place of the caller's.
    fn impose(&mut self, fixed: Object) {
        self.options.retain(|name, value| {
            let is_limit = OUTPUT_LIMITS.contains(&name.as_str());
            let synonyms: &[&str] = if is_limit { &OUTPUT_LIMITS } else { &[name] };
            let Some(winner) = synonyms.iter().find_map(|name| fixed.get(*name)) else {
                return true;
            };
            let same = winner == value
                || winner.as_f64().is_some_and(|number| value.as_f64() == Some(number));
            if !same && !value.is_null() {
                self.overridden.push(name.clone());
            }
            false
        });
        self.options.extend(fixed);
    }

    /// Of two limits, the one under the provider's own name stands.
    pub fn name_limit(&mut self, field: LimitField) {
        let wanted: &str = field.into();
        let other = OUTPUT_LIMITS.into_iter().find(|name| *name != wanted).unwrap_or_default();
        let limit = take(&mut self.options, other);
        if !limit.is_null() && self.options.get(wanted).is_none_or(Value::is_null) {
            self.options.insert(wanted.to_owned(), limit);
        }
    }

    pub fn max_tokens(&self) -> Option<u64> {
        OUTPUT_LIMITS.iter().find_map(|name| self.options.get(*name)?.as_u64())
    }
}

/// Whether these options have the provider itself run a tool, such as a search or an MCP server.
pub fn has_hosted_tools(options: &Object) -> bool {
    let mut tools = options.get("tools").and_then(Value::as_array).into_iter().flatten();
    ["mcp_servers", "web_search_options"]
        .iter()
        .any(|name| options.get(*name).is_some_and(|value| !value.is_null()))
        || tools.any(|tool| {
            tool["type"].as_str().is_some_and(|kind| !matches!(kind, "function" | "custom"))
        })
}

/// A request's body for keeping. MCP servers' tokens are the one credential that a body has a field for.
pub fn without_credentials(body: &str, options: &Object) -> String {
    let servers = options.get("mcp_servers").and_then(Value::as_array).into_iter().flatten();
    let field = |token: &Value| format!(r#""authorization_token":{token}"#);
    let tokens = servers.filter_map(|server| server.get("authorization_token"));
    tokens.fold(body.to_owned(), |body, token| {
        body.replace(&field(token), &field(&"[removed]".into()))
    })
}
