use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use domain::Digest;
use domain::access::Principal;
use tower_sessions::Session;

use super::accounts::TOKEN_PREFIX;
use super::session;
use crate::{Error, Result, Services};

/// How long a token that the snapshot lacks may wait for a fresher snapshot.
const REFRESH_PATIENCE: Duration = Duration::from_millis(500);

/// Whoever the route's guard let through.
#[derive(Debug, Clone)]
pub struct Caller(pub Arc<Principal>);

impl Caller {
    pub(crate) async fn identify(services: &Services, request: &Parts) -> Result<Self> {
        let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
        if let Some(token) = token(request) {
            return Self::by_token(services, token)
                .await
                .ok_or_else(|| unauthenticated("the token is unknown or revoked"));
        }
        let signed_in = match request.extensions.get::<Session>() {
            Some(cookie) => {
                session::resume(services, cookie, header("sec-fetch-dest") != Some("empty")).await?
            }
            None => None,
        };
        signed_in
            .map(|principal| Self(Arc::new(principal)))
            .ok_or_else(|| unauthenticated("send `Authorization: Bearer <token>`"))
    }

    async fn by_token(services: &Services, token: &str) -> Option<Self> {
        let hash = Digest::of(token);
        let look_up = || services.snapshots.current().tokens.get(&hash).cloned().map(Self);
        if let known @ Some(_) = look_up() {
            return known;
        }
        // A script uses its new token at once, before the next poll. Only a refusal waits for this.
        if token.starts_with(TOKEN_PREFIX) {
            tokio::time::timeout(REFRESH_PATIENCE, services.refresh()).await.ok()?.ok()?;
        }
        look_up()
    }
}

/// A bearer token, or one in the header that Anthropic's SDKs use.
pub(super) fn token(request: &Parts) -> Option<&str> {
    let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
    let authorization = header(AUTHORIZATION.as_str()).and_then(|value| value.split_once(' '));
    let bearer = authorization.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    bearer.map(|(_, token)| token).or_else(|| header("x-api-key")).map(str::trim)
}

fn unauthenticated(message: &str) -> Error {
    Error::new(StatusCode::UNAUTHORIZED, "UNAUTHENTICATED", message)
}

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        request.extensions.get().cloned().ok_or_else(|| unauthenticated("this route has no caller"))
    }
}
