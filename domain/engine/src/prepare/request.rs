use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use crate::input::{built_bytes, null_as_default};
use crate::prompt::{Message, Pass, Protocol};
use crate::{Object, PromptKey, Scope};

/// The options that a model reads as part of its input: tools and the answer's schema.
pub(super) const DEFINITIONS: [&str; 5] =
    ["tools", "functions", "response_format", "output_config", "text"];

/// What an application asks for. Unknown fields are refused, since a misspelt `userId` would
/// quietly cost a canary its stickiness.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(from = "RenderBody")]
pub struct RenderRequest {
    pub prompt_key: PromptKey,
    /// None leaves the choice to the token, or else means the global scope.
    pub registry_scope: Option<Scope>,
    pub pin: Option<String>,
    pub event: Event,
    pub input: PromptInput,
}

/// The part of a request that decides the prompt's text, given a bundle.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PromptInput {
    pub variables: Object,
    /// Sent between the system text and the user section.
    pub history: Vec<Message>,
    /// Sent after the user section. Only the gateway has these.
    pub messages: Vec<Message>,
    pub section: Option<String>,
    pub pass: Pass,
    pub assembly: AssemblyRequest,
    /// That of the messages and parameters. Only the gateway names one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub protocol: Option<Protocol>,
    /// A gateway caller's tools and other options. Packages once called these `definitions`.
    #[serde(default, alias = "definitions", skip_serializing_if = "Object::is_empty")]
    pub parameters: Object,
}

impl PromptInput {
    pub(super) fn system_messages(&self) -> impl Iterator<Item = &Message> {
        self.history.iter().chain(&self.messages).filter(|message| message.is_system())
    }

    /// An early package does not say, but only Anthropic's options have these two fields.
    pub fn protocol(&self) -> Protocol {
        self.protocol.unwrap_or_else(|| {
            let tool = self.parameters.get("tools").and_then(|tools| tools[0].get("input_schema"));
            let sign = tool.or(self.parameters.get("output_config"));
            sign.map_or(Protocol::OpenAi, |_| Protocol::Anthropic)
        })
    }

    /// About the memory that it takes.
    pub fn built_bytes(&self) -> usize {
        let AssemblyRequest { role_type, override_text, memory_context, extra_instructions } =
            &self.assembly;
        let objects = [&self.variables, &self.parameters].into_iter().chain(memory_context);
        let fields = objects.flatten().map(|(name, value)| name.len() + built_bytes(value));
        let texts = extra_instructions.iter().chain(override_text).chain([role_type]);
        let turns = self.history.iter().chain(&self.messages).map(Message::built_bytes);
        fields.chain(texts.map(|text| size_of::<String>() + text.len())).chain(turns).sum()
    }

    pub fn has_turns(&self) -> bool {
        self.history.iter().chain(&self.messages).any(|turn| !turn.is_system())
    }

    /// What every turn of one conversation has in common: the variables and the first user message.
    pub fn opening(&self) -> String {
        let first = self.history.iter().chain(&self.messages).find(|turn| turn.starts_exchange());
        let said = first.map(|turn| (turn.text(), turn.attachments().collect::<Vec<_>>()));
        let variables: BTreeMap<&String, &Value> = self.variables.iter().collect();
        serde_json::to_string(&(variables, said)).unwrap_or_default()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct AssemblyRequest {
    #[serde(deserialize_with = "null_as_default")]
    pub role_type: String,
    #[serde(rename = "override")]
    pub override_text: Option<String>,
    pub memory_context: Option<Object>,
    #[serde(deserialize_with = "null_as_default")]
    pub extra_instructions: Vec<String>,
}

/// Whom and what a request is for. It steers selection and is never sent to a model.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Event {
    #[serde(deserialize_with = "identifier")]
    pub id: Option<String>,
    #[serde(deserialize_with = "identifier")]
    pub user_id: Option<String>,
    #[serde(deserialize_with = "identifier")]
    pub session_id: Option<String>,
    #[serde(deserialize_with = "identifier")]
    pub tenant_id: Option<String>,
    #[serde(deserialize_with = "identifier")]
    pub resource_uri: Option<String>,
    #[serde(deserialize_with = "identifier")]
    pub resource_id: Option<String>,
    #[serde(deserialize_with = "identifier")]
    pub correlation_id: Option<String>,
}

impl Event {
    /// What ties the requests of one piece of work together.
    pub fn correlation(&self) -> Option<&str> {
        self.correlation_id.as_deref().or(self.id.as_deref())
    }

    /// Whom a canary sticks to: the user, else the session, else the event.
    pub fn requester(&self) -> Option<&str> {
        self.user_id.as_deref().or(self.session_id.as_deref()).or(self.id.as_deref())
    }
}

/// Text or a number. An empty one counts as missing, or all anonymous users would be one user.
/// It is trimmed, as it is in a search, a hold and an erasure.
fn identifier<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty())),
        Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(serde::de::Error::custom("expected text or a number")),
    }
}

/// The flat form on the wire. `#[serde(flatten)]` cannot refuse unknown fields.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct RenderBody {
    prompt_key: PromptKey,
    #[serde(default, deserialize_with = "crate::input::blank_as_none")]
    registry_scope: Option<Scope>,
    pin: Option<String>,
    event: Option<Event>,
    variables: Option<Object>,
    history: Option<Vec<Message>>,
    section: Option<String>,
    pass: Option<Pass>,
    assembly: Option<AssemblyRequest>,
}

impl From<RenderBody> for RenderRequest {
    fn from(body: RenderBody) -> Self {
        Self {
            prompt_key: body.prompt_key,
            registry_scope: body.registry_scope,
            pin: body.pin.filter(|pin| !pin.is_empty()),
            event: body.event.unwrap_or_default(),
            input: PromptInput {
                variables: body.variables.unwrap_or_default(),
                history: body.history.unwrap_or_default(),
                messages: Vec::new(),
                section: body.section,
                pass: body.pass.unwrap_or_default(),
                assembly: body.assembly.unwrap_or_default(),
                protocol: None,
                parameters: Object::new(),
            },
        }
    }
}
