//! The keys that make a repeated command act once, and the table of their first answers.

use std::time::Duration;

use domain::access::Principal;
use domain::{Digest, Timestamp};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::database::Tx;
use super::query::{sql, to_body, to_private_body};
use crate::platform::{Error, Result};

pub(crate) const HEADER: &str = "Idempotency-Key";
const KEPT: Duration = Duration::from_hours(24);

/// None if the request has none.
#[derive(Default)]
pub struct IdempotencyKey(pub Option<Digest>);

/// One user's use of a key.
pub(crate) struct KeyUse {
    pub(crate) name: String,
    request: Digest,
    at: Timestamp,
}

impl IdempotencyKey {
    pub(crate) fn attempt(
        &self,
        by: &Principal,
        request: &impl Serialize,
        at: Timestamp,
    ) -> Result<Option<KeyUse>> {
        let Some(key) = self.0 else { return Ok(None) };
        Ok(Some(KeyUse::new(by, key, Digest::of(to_body(request)?), at)))
    }
}

impl KeyUse {
    pub(crate) fn new(by: &Principal, key: Digest, request: Digest, at: Timestamp) -> Self {
        Self { name: format!("{} {key}", by.user), request, at }
    }
}

/// The first answer, if this is a retry. Call it under the prompt's lock.
pub(crate) async fn recall<T: DeserializeOwned>(
    tx: &mut Tx,
    attempt: Option<&KeyUse>,
) -> Result<Option<T>> {
    let Some(KeyUse { name, request, at }) = attempt else { return Ok(None) };
    let query = sql("SELECT request_hash, answer FROM attempts WHERE name = $1 AND made_at > $2");
    match query.with((name.as_str(), *at - KEPT)).optional::<(String, String)>(tx).await? {
        Some((first, _)) if first != request.to_string() => Err(reused()),
        found => found.map(|(_, answer)| tx.body(&answer)).transpose(),
    }
}

pub(crate) async fn remember(
    tx: &mut Tx,
    attempt: Option<&KeyUse>,
    answer: &impl Serialize,
) -> Result<()> {
    let Some(KeyUse { name, request, at }) = attempt else { return Ok(()) };
    let insert = sql("INSERT INTO attempts (name, request_hash, answer, made_at)
         VALUES ($1, $2, $3, $4) ON CONFLICT (name) DO UPDATE
         SET request_hash = $2, answer = $3, made_at = $4 WHERE attempts.made_at <= $5");
    let insert = insert.with((name.as_str(), *request, to_private_body(answer)?, *at));
    // Nothing is written if a request about another prompt has just taken the key.
    if insert.bind(*at - KEPT).execute(tx).await? == 1 { Ok(()) } else { Err(reused()) }
}

/// Puts the answer in the place of the one that was remembered. None frees the key.
pub(crate) async fn revise(
    tx: &mut Tx,
    attempt: &KeyUse,
    answer: Option<&impl Serialize>,
) -> Result<()> {
    let query = match answer {
        Some(answer) => {
            sql("UPDATE attempts SET answer = $1 WHERE name = $2").bind(to_private_body(answer)?)
        }
        None => sql("DELETE FROM attempts WHERE name = $1"),
    };
    query.bind(attempt.name.as_str()).run(tx).await
}

pub async fn forget_attempts(tx: &mut Tx, now: Timestamp) -> Result<()> {
    sql("DELETE FROM attempts WHERE made_at <= $1").bind(now - KEPT).run(tx).await
}

fn reused() -> Error {
    let message = format!("this {HEADER} was used for another request in the last 24 hours");
    Error::unprocessable("IDEMPOTENCY_KEY_REUSED", message)
}
