use std::sync::Arc;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;
use domain::Digest;
use domain::access::Principal;
use tower_sessions::Session;

use super::session;
use super::tokens::TOKEN_PREFIX;
use crate::{Error, Result, Services};

/// How long a token may wait for a fresher snapshot.
const REFRESH_PATIENCE: Duration = Duration::from_millis(500);

/// Whoever the route's guard let through.
#[derive(Debug, Clone)]
pub struct Caller(pub Arc<Principal>);

impl Caller {
    pub(crate) async fn identify(services: &Services, request: &Parts) -> Result<Self> {
        let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
        // Only the console and the admin API have one. The request path has none.
        let cookie = request.extensions.get::<Session>();
        if let Some(token) = token(request) {
            return Self::by_token(services, token, cookie.is_some()).await;
        }
        let signed_in = match cookie {
            Some(cookie) => {
                let in_background = header("sec-fetch-dest") == Some("empty");
                let by_person = !in_background || header("x-by-person").is_some();
                // Boxed, like the refresh below: every request would carry their size around.
                Box::pin(session::resume(services, cookie, by_person)).await?
            }
            None => None,
        };
        signed_in
            .map(|principal| Self(Arc::new(principal)))
            .ok_or_else(|| unauthenticated("send `Authorization: Bearer <token>`"))
    }

    /// With `catch_up`, a revocation that another node has just made is seen too.
    async fn by_token(services: &Services, token: &str, catch_up: bool) -> Result<Self> {
        let hash = Digest::of(token);
        let look_up = || services.snapshots.current().tokens.get(&hash).cloned();
        let mut known = look_up();
        // A script uses its new token at once, before the next poll.
        if (catch_up || known.is_none()) && token.starts_with(TOKEN_PREFIX) {
            // If the database is away, the snapshot stands, and the poll reports it.
            drop(tokio::time::timeout(REFRESH_PATIENCE, Box::pin(services.refresh())).await);
            known = look_up();
        }
        let principal = known.ok_or_else(|| unauthenticated("the token is unknown or revoked"))?;
        let now = services.now();
        if principal.token.as_ref().is_some_and(|grant| grant.has_expired(now)) {
            return Err(unauthenticated("the token has expired"));
        }
        services.accounts.uses.note(hash, now);
        Ok(Self(principal))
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
