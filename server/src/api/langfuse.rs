use axum::extract::Request;
use axum::http::header::{AUTHORIZATION, CACHE_CONTROL, ETAG, IF_NONE_MATCH};
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::middleware::map_request;
use axum::response::{IntoResponse as _, Response};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use domain::access::Permission::Serve;
use domain::{Digest, Object};
use engine::langfuse::LangfusePrompt;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;

use super::openapi::Operation;
use super::routes::Api;
use crate::features::langfuse::{LangfuseApi, LangfuseFilter, Listing, VersionOrLabel};
use crate::platform::http::{Caller, Json, Path, Query, Service};
use crate::platform::{Error, Result};

#[derive(Serialize, JsonSchema)]
pub(super) struct LangfuseError<'a> {
    message: &'a str,
    /// Stable, for programs to match on.
    error: &'a str,
}

pub fn add(routes: Api<LangfuseApi>) -> Api<LangfuseApi> {
    routes
        .refusing(|error, _| refusal(&error))
        .about("Langfuse's clients")
        .query("/api/public/v2/prompts", Serve, "List the prompts", list)
        .detail(describe::<Listing>)
        // A wildcard, because the low-level clients send the slash in a name as it is.
        .query("/api/public/v2/prompts/{*name}", Serve, "Get a prompt as a template", prompt)
        .detail(describe::<LangfusePrompt>)
        .query("/api/public/projects", Serve, "Pass a client's check of its keys", projects)
        .detail(describe::<Object>)
        .map(|router| router.route_layer(map_request(password_as_token)))
}

fn describe<T: JsonSchema>(operation: &mut Operation<'_>) {
    operation.takes_basic_auth();
    operation.header("If-None-Match", "The `ETag` of an earlier answer.");
    operation.json::<T>("200", "Done");
    operation.status("304", "Unchanged");
    operation.json::<LangfuseError<'_>>("default", "An error");
}

/// Only here: a browser repeats Basic credentials by itself, so elsewhere they would invite CSRF.
pub(super) async fn password_as_token(mut request: Request) -> Request {
    let bearer = request.headers().get(AUTHORIZATION).and_then(|header| {
        let (scheme, encoded) = header.to_str().ok()?.split_once(' ')?;
        let pair =
            BASE64.decode(encoded.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
        let (_, password) = str::from_utf8(&pair).ok()?.split_once(':')?;
        HeaderValue::try_from(format!("Bearer {password}")).ok()
    });
    if let Some(bearer) = bearer {
        request.headers_mut().insert(AUTHORIZATION, bearer);
    }
    request
}

pub(super) fn refusal(error: &Error) -> Response {
    error.log();
    let body = LangfuseError { message: &error.message, error: error.code };
    (error.status, Json(body)).into_response()
}

fn tagged(asked: &HeaderMap, answer: Result<impl Serialize>) -> Response {
    let answer = match answer {
        Ok(answer) => json!(answer),
        Err(error) => return refusal(&error),
    };
    let tag = format!("\"{}\"", Digest::of(answer.to_string()));
    let known = asked.get_all(IF_NONE_MATCH).iter().filter_map(|tags| tags.to_str().ok());
    let is_known = known.into_iter().any(|tags| tags.contains(&tag) || tags == "*");
    let headers = [(ETAG, tag), (CACHE_CONTROL, "private, no-cache".to_owned())];
    if is_known {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, Json(answer)).into_response()
    }
}

async fn list(
    langfuse: Service<LangfuseApi>,
    Caller(by): Caller,
    headers: HeaderMap,
    filter: Result<Query<LangfuseFilter>>,
) -> Response {
    tagged(&headers, async { langfuse.langfuse_list(&by, &filter?.0).await }.await)
}

async fn prompt(
    langfuse: Service<LangfuseApi>,
    Caller(by): Caller,
    headers: HeaderMap,
    name: Result<Path<String>>,
    choice: Result<Query<VersionOrLabel>>,
) -> Response {
    tagged(&headers, async { langfuse.langfuse_prompt(&by, &name?.0, &choice?.0).await }.await)
}

async fn projects(headers: HeaderMap) -> Response {
    let ours = json!({ "id": "promptgate", "name": "promptgate" });
    let project =
        json!({ "id": "promptgate", "name": "promptgate", "organization": ours, "metadata": {} });
    tagged(&headers, Ok(json!({ "data": [project] })))
}
