//! A change names the state that it was decided on, and is refused if that has changed since.

use axum::extract::FromRequestParts;
use axum::http::header::IF_MATCH;
use axum::http::request::Parts;
use domain::PromptKey;
use domain::release::{Entry, Precondition};

use super::Prompts;
use crate::platform::{Error, Result};
use crate::store::{Tx, history};

const CHANGES_NAMED: usize = 5;

/// The revision that the caller read before deciding. None takes the state as it is.
#[derive(Debug, Clone, Copy, Default)]
pub struct Seen(pub Option<i64>);

impl<S: Sync> FromRequestParts<S> for Seen {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        let Some(header) = request.headers.get(IF_MATCH) else { return Ok(Self(None)) };
        let revision = header.to_str().ok().and_then(|text| text.trim_matches('"').parse().ok());
        revision
            .map(Some)
            .map(Self)
            .ok_or_else(|| Error::invalid("If-Match: expected a `revision`"))
    }
}

impl Seen {
    /// Call it under the key's lock.
    pub(crate) async fn require(
        self,
        tx: &mut Tx,
        key: &PromptKey,
        precondition: Precondition<'_>,
    ) -> Result<()> {
        let Some(revision) = self.0 else { return Ok(()) };
        let mut later = history::after(tx, key, revision).await?;
        later.retain(|entry| precondition.is_changed_by(entry));
        let told = |entry: &Entry| match precondition {
            Precondition::Cases | Precondition::Policy => {
                format!("{}: {} ({})", entry.actor, entry.headline(), entry.reason)
            }
            _ => format!("{}: {}", entry.actor, entry.headline()),
        };
        let latest = &later[later.len().saturating_sub(CHANGES_NAMED)..];
        match latest.iter().map(told).reduce(|earlier, next| format!("{earlier}. {next}")) {
            Some(changes) => Err(Error::changed(format!(
                "Nothing was done, because {key} has changed since you looked. {changes}."
            ))),
            None => Ok(()),
        }
    }
}

impl Prompts {
    /// Grows with each entry of the prompt's history. Read it before what it is to vouch for.
    pub async fn revision_of(&self, key: &PromptKey) -> Result<i64> {
        history::last_id(&mut self.database.read().await?, key).await
    }
}
