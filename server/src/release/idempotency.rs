//! Makes a retried command act once. Its answer is stored in the transaction of its change.

use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::request::Parts;
use domain::access::Principal;
use domain::{Digest, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::openapi::{Input, Operation};
use crate::store::{Tx, from_body, sql, to_body};
use crate::{Error, Result, Services};

const HEADER: &str = "Idempotency-Key";
const KEPT: Duration = Duration::from_hours(24);
const MAX_BYTES: usize = 255;

/// None if the request has none.
#[derive(Default)]
pub(super) struct IdempotencyKey(Option<Digest>);

/// One user's use of a key.
pub(super) struct Attempt {
    name: String,
    request: Digest,
    at: Timestamp,
}

impl<S: Sync> FromRequestParts<S> for IdempotencyKey {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        match request.headers.get(HEADER) {
            // Most often a variable that was never set, which would protect nothing.
            Some(key) if key.is_empty() || key.len() > MAX_BYTES => {
                Err(Error::invalid(format!("{HEADER}: expected 1 to {MAX_BYTES} bytes")))
            }
            key => Ok(Self(key.map(Digest::of))),
        }
    }
}

impl Input for IdempotencyKey {
    fn describe(operation: &mut Operation<'_>) {
        let text = "For 24 hours, your same request with this key gets the first answer again.";
        operation.header(HEADER, text);
    }
}

impl IdempotencyKey {
    pub fn attempt(
        &self,
        by: &Principal,
        request: &impl Serialize,
        at: Timestamp,
    ) -> Result<Option<Attempt>> {
        let Some(key) = self.0 else { return Ok(None) };
        let (name, request) = (format!("{} {key}", by.user), Digest::of(to_body(request)?));
        Ok(Some(Attempt { name, request, at }))
    }
}

/// The first answer, if this is a retry. Call it under the prompt's lock.
pub(super) async fn recall<T: DeserializeOwned>(
    tx: &mut Tx,
    attempt: Option<&Attempt>,
) -> Result<Option<T>> {
    let Some(Attempt { name, request, at }) = attempt else { return Ok(None) };
    let query = sql("SELECT request_hash, answer FROM attempts WHERE name = $1 AND made_at > $2");
    match query.bind(name.as_str()).bind(*at - KEPT).optional::<(String, String)>(tx).await? {
        Some((first, _)) if first != request.to_string() => Err(reused()),
        found => found.map(|(_, answer)| from_body(&answer)).transpose(),
    }
}

pub(super) async fn remember(
    tx: &mut Tx,
    attempt: Option<&Attempt>,
    answer: &impl Serialize,
) -> Result<()> {
    let Some(Attempt { name, request, at }) = attempt else { return Ok(()) };
    let insert = sql("INSERT INTO attempts (name, request_hash, answer, made_at)
         VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE
         SET request_hash = $2, answer = $3, made_at = $4 WHERE attempts.made_at <= $5");
    let insert = insert.bind(name.as_str()).bind(*request).bind(to_body(answer)?).bind(*at);
    // Nothing is written if a request about another prompt has just taken the key.
    if insert.bind(*at - KEPT).execute(tx).await? == 1 { Ok(()) } else { Err(reused()) }
}

impl Services {
    pub(crate) async fn forget_old_attempts(&self) -> Result<()> {
        let mut tx = self.database.write("attempts").await?;
        let old = sql("DELETE FROM attempts WHERE made_at <= $1").bind(self.now() - KEPT);
        old.execute(&mut tx).await?;
        tx.commit().await
    }
}

fn reused() -> Error {
    let message = format!("this {HEADER} was used for another request in the last 24 hours");
    Error::unprocessable("IDEMPOTENCY_KEY_REUSED", message)
}
