//! A caller's request, divided into what is ours and what passes through.

use serde::Deserialize;
use serde::de::value::MapDeserializer;
use serde_json::{Value, json};

use super::json::{is_given, listed, take};
use super::{CallerBody, Protocol};
use crate::input::{from_borrowed, from_fields};
use crate::prepare::RenderRequest;
use crate::prompt::{Message, UnreadText};
use crate::{InputError, Object};

/// What `model` starts with when it names a prompt.
pub const MODEL_PREFIX: &str = "prompt/";

/// Options that say who asks and how the answer travels. The others decide what it is.
const INCIDENTAL: [&str; 8] = [
    "model",
    "stream",
    "stream_options",
    "store",
    "user",
    "safety_identifier",
    "metadata",
    "prompt_cache_key",
];
/// The lists in which a request names MCP servers, and the fields with their credentials.
const CREDENTIALS: [(&str, &str); 3] =
    [("mcp_servers", "authorization_token"), ("tools", "authorization"), ("tools", "headers")];
const REMOVED: &str = "[removed]";

#[derive(Debug, Clone)]
pub struct CallerRequest {
    pub render: RenderRequest,
    /// Kept as open JSON, because every protocol keeps growing.
    pub options: Object,
}

#[derive(Deserialize)]
struct OwnFields {
    promptgate: RenderRequest,
    #[serde(alias = "instructions")]
    system: Option<Message>,
}

impl CallerRequest {
    pub fn parse(body: CallerBody) -> Result<Self, InputError> {
        let CallerBody { protocol, fields: mut body, unread } = body;
        let named = protocol.codec().admit(&mut body)?;
        if body.get("stream").is_some_and(|stream| !stream.is_boolean() && !stream.is_null()) {
            return Err(InputError::new("stream: expected true or false"));
        }
        let (spec, fields) = (protocol.spec(), own_fields(&mut body, named)?);
        let system = Some(take(&mut body, spec.system_field)).filter(|it| is_given(it) && it != "");
        let system = Value::from(system.map(|it| json!({ "role": "system", "content": it })));
        let ours = [("promptgate", &fields), (spec.system_field, &system)];
        let OwnFields { promptgate: mut render, system } =
            from_borrowed(MapDeserializer::<_, serde_json::Error>::new(ours.into_iter()))?;

        let input = &mut render.input;
        input.messages = messages(take(&mut body, spec.turns_field), unread, spec.turns_field)?;
        input.messages.splice(..0, system);
        let mut turns = input.history.iter().chain(&input.messages);
        if protocol != Protocol::Responses && turns.any(Message::is_item) {
            return Err(InputError::new("messages: a message needs a `role`"));
        }
        (input.protocol, input.parameters) = (Some(protocol), parameters(&body));
        // Or an erasure would miss someone who is named only in the protocol's own field.
        let given = |name: &str| body.get(name).unwrap_or(&Value::Null);
        let users = [given("user"), given("safety_identifier"), &given("metadata")["user_id"]];
        let user =
            users.into_iter().filter_map(Value::as_str).map(str::trim).find(|id| !id.is_empty());
        render.event.user_id = render.event.user_id.take().or(user.map(str::to_owned));
        Ok(Self { render, options: body })
    }

    pub fn streams(&self) -> bool {
        self.options.get("stream").is_some_and(|stream| stream == true)
    }

    /// Whether a chat caller asked for a stream's closing chunk with the token counts.
    pub fn wants_usage(&self) -> bool {
        self.options.get("stream_options").is_some_and(|options| options["include_usage"] == true)
    }
}

/// Unlike deserialising, this moves them.
fn messages(
    turns: Value,
    mut unread: Vec<Option<UnreadText>>,
    field: &str,
) -> Result<Vec<Message>, InputError> {
    let turns = match turns {
        Value::Array(turns) => turns,
        Value::Null => Vec::new(),
        other => from_fields(other).map_err(|why| InputError::new(format!("{field}: {why}")))?,
    };
    let message = |(index, turn): (usize, Value)| {
        let read =
            if let Value::Object(fields) = turn { fields.try_into() } else { from_fields(turn) };
        let read =
            read.map(|it: Message| it.with_unread(unread.get_mut(index).and_then(Option::take)));
        read.map_err(|why| InputError::new(format!("{field}[{index}]: {why}")))
    };
    turns.into_iter().enumerate().map(message).collect()
}

/// Takes out `promptgate`, and adds the key that `model` or the protocol's own way names.
fn own_fields(body: &mut Object, named: Option<String>) -> Result<Value, InputError> {
    let model = body.get("model").and_then(Value::as_str);
    let in_model = model.and_then(|model| model.strip_prefix(MODEL_PREFIX)).map(str::to_owned);
    // Any other model stays, to be reported as one that the bundle replaced.
    if in_model.is_some() {
        body.shift_remove("model");
    }
    let key = match (in_model, named) {
        (Some(key), Some(other)) if key != other => {
            return Err(InputError::new("prompt.id: differs from the key in `model`"));
        }
        (Some(key), _) | (None, Some(key)) => key,
        (None, None) => {
            return Err(InputError::new(format!("model: expected \"{MODEL_PREFIX}<key>\"")));
        }
    };
    let mut fields = Some(take(body, "promptgate")).filter(|it| !it.is_null()).unwrap_or(json!({}));
    let given = fields.as_object_mut().map(|it| it.entry("promptKey").or_insert((&*key).into()));
    if given.is_some_and(|given| *given != key) {
        return Err(InputError::new("promptgate.promptKey: differs from the key in `model`"));
    }
    Ok(fields)
}

/// What is sealed of the options, and asked again in a replay or a case.
fn parameters(options: &Object) -> Object {
    let kept = options.iter().filter(|(name, it)| is_given(it) && !INCIDENTAL.contains(&&***name));
    let mut kept: Object = kept.map(|(name, it)| (name.clone(), it.clone())).collect();
    for (list, field) in CREDENTIALS {
        let servers = kept.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten();
        servers.filter_map(|it| it.get_mut(field)).for_each(|secret| *secret = REMOVED.into());
    }
    kept
}

/// Whether these options have the provider itself run a tool, such as a search or an MCP server.
pub fn has_hosted_tools(options: &Object) -> bool {
    let is_hosted = |tool: &Value| {
        tool["type"].as_str().is_some_and(|kind| !matches!(kind, "function" | "custom"))
    };
    let has = |name: &str| options.get(name).is_some_and(is_given);
    has("mcp_servers")
        || has("web_search_options")
        || options.get("tools").into_iter().flat_map(listed).any(is_hosted)
}

/// A request's body for keeping.
pub fn without_credentials(body: &str, options: &Object) -> String {
    let secrets = CREDENTIALS.into_iter().flat_map(|(list, field)| {
        let servers = options.get(list).into_iter().flat_map(listed);
        servers.filter_map(move |server| Some((field, server.get(field)?)))
    });
    secrets.fold(body.to_owned(), |body, (field, secret)| {
        body.replace(&format!(r#""{field}":{secret}"#), &format!(r#""{field}":"{REMOVED}""#))
    })
}
