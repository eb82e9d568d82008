//! Replays, and the packages that each has yet to answer.

use domain::evaluation::RunStatus;
use domain::{Digest, PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::{Statement, indexed, parsed, sql, to_private_body};
use crate::platform::{Error, Result};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Replay {
    pub replay_id: String,
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub base: Version,
    pub candidate: Version,
    pub from: Timestamp,
    pub to: Timestamp,
    pub actor: String,
    pub started_at: Timestamp,
    pub status: RunStatus,
    /// Each ends as one of answered, skipped and failed.
    pub packages: usize,
    pub answered: usize,
    /// It keeps hashes only, is masked, was altered, or has been deleted since.
    pub skipped: usize,
    pub failed: usize,
    /// Why the last of those failed, or why the replay ended early.
    pub fault: Option<String>,
    /// The scopes that the global one does not take in.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) left_out: Vec<Scope>,
    /// The log index below which packages remain to be done.
    pub(crate) before: i64,
    /// The hash of the set of monitors that score its pairs. None if the key has no monitor.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) monitors: Option<Digest>,
}

impl Replay {
    pub fn done(&self) -> usize {
        self.answered + self.skipped + self.failed
    }

    /// The base's decisions that remain: those that the monitors have no pair of or, with no
    /// monitors, that the candidate has not answered in any way.
    pub(super) fn remaining(&self, select: &'static str) -> Statement {
        let decided = sql(select)
            .push(
                " FROM packages AS decided WHERE stage = 'DECISION' AND prompt_key =",
                &self.prompt_key,
            )
            .push(" AND version =", &self.base)
            .push(" AND captured_at >=", self.from)
            .push(" AND captured_at <=", self.to)
            .push(" AND leaf_index <", self.before)
            .in_scope(&self.registry_scope, &self.left_out);
        let other = match self.monitors {
            None => decided.push(
                " AND NOT EXISTS (SELECT 1 FROM packages AS other WHERE other.version =",
                &self.candidate,
            ),
            Some(monitors) => decided
                .push(
                    " AND NOT EXISTS (SELECT 1 FROM pairs AS other WHERE other.candidate =",
                    &self.candidate,
                )
                .push(" AND other.base =", &self.base)
                .push(" AND other.monitors =", monitors),
        };
        other.then(" AND other.request_key = decided.request_key)")
    }

    pub(crate) async fn save(&self, tx: &mut Tx) -> Result<()> {
        sql("INSERT INTO replays (replay_id, prompt_key, status, body) VALUES ($1, $2, $3, $4)
             ON CONFLICT (replay_id) DO UPDATE SET status = $3, body = $4")
        .with((self.replay_id.as_str(), &self.prompt_key, self.status.to_string()))
        .bind(to_private_body(self)?)
        .run(tx)
        .await
    }

    pub(crate) async fn load(tx: &mut Tx, id: &str) -> Result<Self> {
        let found = sql("SELECT body FROM replays WHERE replay_id = $1").bind(id).body(tx).await?;
        found.ok_or_else(|| Error::not_found("UNKNOWN_REPLAY", "no replay has this id"))
    }
}

pub async fn count_remaining(tx: &mut Tx, replay: &Replay) -> Result<i64> {
    replay.remaining("SELECT COUNT(*)").scalar(tx).await
}

/// The log indexes of the newest of them.
pub async fn next_remaining(tx: &mut Tx, replay: &Replay, count: usize) -> Result<Vec<i64>> {
    replay.remaining("SELECT leaf_index").push(" ORDER BY 1 DESC LIMIT", count).column(tx).await
}

pub async fn running_replays(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Replay>> {
    sql("SELECT body FROM replays WHERE prompt_key = $1 AND status = 'RUNNING'")
        .bind(key)
        .bodies(tx)
        .await
}

/// A replay's last fault is a provider's error, which may quote any request that it replayed.
pub(crate) async fn forget_replay_faults(tx: &mut Tx, user: Digest) -> Result<()> {
    let keys =
        sql("SELECT DISTINCT prompt_key FROM packages WHERE user_key = $1").bind(indexed(user));
    for (key,) in keys.all::<(String,)>(tx).await? {
        let of_key =
            sql("SELECT body FROM replays WHERE prompt_key = $1").bind(&parsed::<PromptKey>(&key)?);
        for replay in of_key.bodies::<Replay>(tx).await?.into_iter().filter(|it| it.failed > 0) {
            let fault = Some("the cause was removed by an erasure".to_owned());
            Replay { fault, ..replay }.save(tx).await?;
        }
    }
    Ok(())
}
