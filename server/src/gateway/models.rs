//! The routes that SDKs call besides the one that answers.

use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::{IntoResponse as _, Response};
use domain::access::Principal;
use domain::usage::Purpose;
use engine::protocol::{CallerRequest, MODEL_PREFIX, Protocol};
use engine::select::Deployment;
use serde_json::{Value, json};

use super::exchange::{parse, passed_on, refusal};
use super::select::Gateway;
use crate::platform::http::{Caller, Json, JsonText, Path, Service};
use crate::platform::{Error, Result};

/// The options that Anthropic's count takes. It refuses the others.
const COUNTED: [&str; 6] =
    ["tools", "tool_choice", "thinking", "output_config", "mcp_servers", "context_management"];

/// With the fields that either vendor's SDK expects. None unless this caller can call it.
fn describe(Deployment { registry, .. }: &Deployment, by: &Principal) -> Option<Value> {
    let key = &registry.key;
    let active = registry.serving(&by.runtime_scope(key, None).ok()?).active;
    let since = active.filter(|_| !registry.archived)?.updated_at;
    Some(json!({
        "id": format!("{MODEL_PREFIX}{key}"),
        "object": "model",
        "created": since.micros() / 1_000_000,
        "owned_by": "promptgate",
        "type": "model",
        "display_name": key,
        "created_at": since,
    }))
}

pub(crate) async fn list_models(gateway: Service<Gateway>, Caller(by): Caller) -> Json<Value> {
    let snapshot = gateway.snapshots.current();
    let models: Vec<Value> =
        snapshot.deployments.values().filter_map(|it| describe(it, &by)).collect();
    let [first, last] =
        [models.first(), models.last()].map(|model| model.map(|model| &model["id"]));
    Json(
        json!({ "object": "list", "data": models, "has_more": false, "first_id": first, "last_id": last }),
    )
}

pub(crate) async fn one_model(
    gateway: Service<Gateway>,
    Caller(by): Caller,
    Path(model): Path<String>,
) -> Response {
    let key = model.strip_prefix(MODEL_PREFIX).and_then(|key| key.parse().ok());
    let deployment = key.and_then(|key| gateway.snapshots.deployment(&by, &key).ok());
    let unknown = || Error::not_found("UNKNOWN_PROMPT_KEY", "this token can call no such model");
    match deployment.and_then(|it| describe(&it, &by)) {
        Some(model) => Json(model).into_response(),
        None => refusal(Protocol::OpenAi, &unknown()),
    }
}

pub(crate) async fn count_tokens(
    State(gateway): Service<Gateway>,
    Caller(by): Caller,
    asked: HeaderMap,
    body: Result<JsonText>,
) -> Response {
    let counted = async {
        let CallerRequest { render, options } = parse(Protocol::Anthropic, body?)?;
        let deployment = gateway.snapshots.deployment(&by, &render.prompt_key)?;
        let selected = gateway.select(&by, &deployment, &render, Purpose::Gateway)?;
        let (bundle, prepared) = (selected.bundle, &selected.prepared);
        let provider = gateway.providers.of(bundle)?;
        let mut request = provider.upstream(bundle, prepared, options, Protocol::Anthropic)?;
        request.options.retain(|name, _| COUNTED.contains(&name.as_str()));
        let (count, source) = match provider.count_tokens(&request, passed_on(&asked)).await {
            Some(count) => (count, "provider"),
            None => (prepared.input_tokens as u64, "estimate"),
        };
        let answer = Json(json!({ "input_tokens": count }));
        Ok::<_, Error>(([("x-promptgate-counted-by", source)], answer).into_response())
    };
    counted.await.unwrap_or_else(|error| refusal(Protocol::Anthropic, &error))
}
