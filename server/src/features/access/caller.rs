use std::sync::Arc;
use std::time::Duration;

use axum::http::request::Parts;
use domain::Digest;
use tower_sessions::Session;

use super::csrf::{refuse_cross_site, token};
use super::tokens::TOKEN_PREFIX;
use super::{Logins, session};
use crate::platform::Result;
use crate::platform::http::{Caller, unauthenticated};

/// How long a token may wait for a fresher snapshot.
const REFRESH_PATIENCE: Duration = Duration::from_millis(500);

impl Logins {
    /// Who sent a request, for whatever looks at it ahead of its route's guard.
    pub async fn caller_of(&self, request: &Parts) -> Result<Caller> {
        refuse_cross_site(request, &self.settings)?;
        self.identify(request).await
    }

    pub(crate) async fn identify(&self, request: &Parts) -> Result<Caller> {
        let header = |name: &str| request.headers.get(name).and_then(|value| value.to_str().ok());
        // Only the console and the admin API have one. The request path has none.
        let cookie = request.extensions.get::<Session>();
        if let Some(token) = token(request) {
            return self.by_token(token, cookie.is_some()).await;
        }
        let signed_in = match cookie {
            Some(cookie) => {
                let in_background = header("sec-fetch-dest") == Some("empty");
                let by_person = !in_background || header("x-by-person").is_some();
                // Boxed, like the refresh below: every request would carry their size around.
                Box::pin(session::resume(self, cookie, by_person)).await?
            }
            None => None,
        };
        signed_in
            .map(|principal| Caller(Arc::new(principal)))
            .ok_or_else(|| unauthenticated("send `Authorization: Bearer <token>`"))
    }

    /// With `catch_up`, a revocation that another node has just made is seen too.
    async fn by_token(&self, token: &str, catch_up: bool) -> Result<Caller> {
        let hash = Digest::of(token);
        let look_up = || self.snapshots.current().tokens.get(&hash).cloned();
        let mut known = look_up();
        // A script uses its new token at once, before the next poll.
        if (catch_up || known.is_none()) && token.starts_with(TOKEN_PREFIX) {
            // If the database is away, the snapshot stands, and the poll reports it.
            drop(tokio::time::timeout(REFRESH_PATIENCE, Box::pin(self.snapshots.refresh())).await);
            known = look_up();
        }
        let principal = known.ok_or_else(|| unauthenticated("the token is unknown or revoked"))?;
        let now = self.clock.now();
        if principal.token.as_ref().is_some_and(|grant| grant.has_expired(now)) {
            return Err(unauthenticated("the token has expired"));
        }
        self.accounts.uses.note(hash, now);
        Ok(Caller(principal))
    }
}
