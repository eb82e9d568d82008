//! `POST /v1/chat/completions`: select, prepare, call, and pass the answer back untouched.

use axum::extract::State;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse, Response};
use domain::Object;
use domain::runtime::{ChatRequest, Selected, Upstream};
use serde_json::json;

use crate::access::Caller;
use crate::http::Json;
use crate::provider::Reply;
use crate::{Error, Result, Services};

/// The provider's headers that an SDK acts on.
const PASSED_BACK: [HeaderName; 5] = [
    CONTENT_TYPE,
    RETRY_AFTER,
    HeaderName::from_static("retry-after-ms"),
    HeaderName::from_static("x-should-retry"),
    HeaderName::from_static("x-request-id"),
];

pub(super) async fn chat_completions(
    State(services): State<Services>,
    caller: Caller,
    body: Result<Json<Object>>,
) -> Response {
    let mut headers = HeaderMap::new();
    let answer = async { relay(&services, &caller, body?.0, &mut headers).await }.await;
    (headers, answer.unwrap_or_else(refusal)).into_response()
}

/// Fills `headers` as soon as a bundle is chosen, so that a failed call still names it.
async fn relay(
    services: &Services,
    Caller(by): &Caller,
    body: Object,
    headers: &mut HeaderMap,
) -> Result<Response> {
    let request =
        ChatRequest::parse(body).map_err(|error| Error::unprocessable("INVALID_INPUT", error))?;
    if request.streams() {
        return Err(Error::invalid("stream: streaming is not supported"));
    }
    let deployment = services.deployment(by, &request.render.prompt_key)?;
    let selected = services
        .select(by, &deployment, &request.render, &|bundle| services.providers.can_run(bundle))?;
    let upstream = Upstream::new(selected.bundle, &selected.prepared, request.options)?;
    describe(&selected, &upstream, headers);

    let Reply { status, headers: theirs, body } =
        services.providers.of(selected.bundle)?.send(&upstream).await?;
    headers.extend(
        PASSED_BACK.into_iter().filter_map(|name| Some((name.clone(), theirs.get(name)?.clone()))),
    );
    Ok((status, body).into_response())
}

fn describe(selected: &Selected<'_>, upstream: &Upstream, headers: &mut HeaderMap) {
    // Names may be in any script, and a header is ASCII.
    let encoded =
        |name: &str| url::form_urlencoded::byte_serialize(name.as_bytes()).collect::<String>();
    let list = |names: &[String]| {
        names
            .iter()
            .take(20)
            .map(|name| encoded(domain::text::head(name, 60)))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let values = [
        ("x-promptgate-request-id", selected.request_id.clone()),
        ("x-promptgate-version", encoded(selected.bundle.version().as_str())),
        ("x-promptgate-bundle-hash", selected.bundle.hash().to_string()),
        ("x-promptgate-source", <&str>::from(selected.source).to_owned()),
        ("x-promptgate-pin", selected.pin.clone()),
        ("x-promptgate-overridden", list(&upstream.overridden)),
        ("x-promptgate-unused-variables", list(&selected.prepared.unused_variables)),
    ];
    let filled = values.into_iter().filter(|(_, value)| !value.is_empty());
    headers.extend(filled.filter_map(|(name, value)| {
        Some((HeaderName::from_static(name), HeaderValue::try_from(value).ok()?))
    }));
}

/// An error in OpenAI's shape, which its SDKs turn into their own exceptions.
pub(super) fn refusal(error: Error) -> Response {
    error.log();
    let kind = match error.status {
        StatusCode::UNAUTHORIZED => "authentication_error",
        StatusCode::FORBIDDEN => "permission_error",
        status if status.is_client_error() => "invalid_request_error",
        _ => "api_error",
    };
    let body = json!({ "error": { "message": error.message, "type": kind, "param": null, "code": error.code } });
    (error.status, Json(body)).into_response()
}
