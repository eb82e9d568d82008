//! Sealed requests, answered again by a candidate. Each answer is sealed as a shadow of its
//! request, so the comparison pairs it like any other.

use std::time::Duration;

use domain::access::Principal;
use domain::evaluation::RunStatus;
use domain::evidence::Access;
use domain::input::null_as_default;
use domain::runtime::protocol::has_hosted_tools;
use domain::{PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::service::content_of;
use crate::evidence::check_period;
use crate::store::{Query, Tx, sql, to_body};
use crate::{Error, Result, Services};

pub(super) const PREFIX: &str = "RPL-";
const DEFAULT_PERIOD: Duration = Duration::from_hours(7 * 24);
pub const DEFAULT_REPLAYED: usize = 200;
pub const MOST_REPLAYED: usize = 10_000;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ReplayRequest {
    /// The global scope takes in all the others.
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub candidate: Version,
    /// Whose decisions to replay. None is the live version.
    pub base: Option<Version>,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    pub limit: Option<usize>,
}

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
    /// It keeps hashes only, was altered, or has been deleted since.
    pub skipped: usize,
    pub failed: usize,
    /// Why the last of those failed, or why the replay ended early.
    pub fault: Option<String>,
    /// The log index below which packages remain to be done.
    pub(super) before: i64,
}

impl Replay {
    pub fn done(&self) -> usize {
        self.answered + self.skipped + self.failed
    }

    /// The base's decisions that remain, and that the candidate has not answered in any way.
    pub(super) fn remaining(&self, select: &'static str) -> Query {
        sql(select)
            .push(
                " FROM packages AS decided WHERE stage = 'DECISION' AND prompt_key =",
                &self.prompt_key,
            )
            .push(" AND version =", &self.base)
            .push(" AND captured_at >=", self.from)
            .push(" AND captured_at <=", self.to)
            .push(" AND leaf_index <", self.before)
            .and("scope =", Some(&self.registry_scope).filter(|scope| !scope.is_global()))
            .then(" AND NOT EXISTS (SELECT 1 FROM packages AS other")
            .push(
                " WHERE other.request_key = decided.request_key AND other.version =",
                &self.candidate,
            )
            .then(")")
    }

    pub(super) async fn save(&self, tx: &mut Tx) -> Result<()> {
        sql("INSERT INTO replays (replay_id, prompt_key, status, body) VALUES ($1, $2, $3, $4)
             ON CONFLICT (replay_id) DO UPDATE SET status = $3, body = $4")
        .bind(self.replay_id.as_str())
        .bind(&self.prompt_key)
        .bind(self.status.to_string())
        .bind(to_body(self)?)
        .execute(tx)
        .await
        .map(drop)
    }

    pub(super) async fn load(tx: &mut Tx, id: &str) -> Result<Self> {
        let found = sql("SELECT body FROM replays WHERE replay_id = $1").bind(id).body(tx).await?;
        found.ok_or_else(|| Error::not_found("UNKNOWN_REPLAY", "no replay has this id"))
    }
}

impl Services {
    /// Starts on the newest packages. Asking again while it runs returns the same replay.
    pub async fn start_replay(&self, by: &Principal, request: ReplayRequest) -> Result<Replay> {
        let limit = request.limit.unwrap_or(DEFAULT_REPLAYED);
        if !(1..=MOST_REPLAYED).contains(&limit) {
            return Err(Error::invalid(format!("limit: expected from 1 to {MOST_REPLAYED}")));
        }
        let mut replay = self.plan_replay(by, request).await?;
        let (key, base, candidate) = (&replay.prompt_key, &replay.base, &replay.candidate);
        self.log_access(by, Access::Compare, format!("{key} {base} replayed on {candidate}"))
            .await?;
        let count = replay.remaining("SELECT COUNT(*)");
        let (count,): (i64,) = count.one(&mut self.database.read().await?).await?;

        let mut tx = self.database.write_key(key).await?;
        let running = sql("SELECT body FROM replays WHERE prompt_key = $1 AND status = 'RUNNING'");
        let running: Vec<Replay> = running.bind(key).bodies(&mut tx).await?;
        let same = |other: &Replay| other.base == *base && other.candidate == *candidate;
        if let Some(running) = running.into_iter().find(same) {
            return Ok(running);
        }
        if count == 0 {
            let message = format!(
                "{base} has no sealed decision in this period that {candidate} has not answered"
            );
            return Err(Error::unprocessable("NOTHING_TO_REPLAY", message));
        }
        replay.packages = limit.min(count.unsigned_abs() as usize);
        replay.save(&mut tx).await?;
        tx.commit().await?;
        self.start_job(replay.replay_id.clone());
        Ok(replay)
    }

    async fn plan_replay(&self, by: &Principal, request: ReplayRequest) -> Result<Replay> {
        let ReplayRequest { registry_scope, prompt_key, candidate, base, from, to, .. } = request;
        let to = to.unwrap_or_else(|| self.now());
        let from = from.unwrap_or(to - DEFAULT_PERIOD);
        check_period(Some(from), Some(to))?;
        let dossier = self.dossier(&mut self.database.read().await?, &prompt_key).await?;
        let bundle = content_of(dossier.version(&candidate)?)?;
        self.providers.of(&bundle)?;
        let live = dossier.registry.serving(&registry_scope).active.map(|it| it.version.clone());
        let refuse = |why: &str| Error::unprocessable("CANNOT_REPLAY", why);
        let base = base.or(live).ok_or_else(|| refuse("nothing is live here; name the base"))?;
        dossier.version(&base)?;
        if base == candidate {
            return Err(refuse("the candidate is the version whose decisions would be replayed"));
        }
        if has_hosted_tools(bundle.chat_parameters()) {
            return Err(refuse("the provider would run this version's tools a second time"));
        }
        if !self.settings.evidence.capture_enabled {
            return Err(refuse("capture is off, so no answer could be sealed"));
        }
        let act = self.act(by.user.as_str());
        Ok(Replay {
            replay_id: format!("{PREFIX}{}", act.id),
            registry_scope,
            prompt_key,
            base,
            candidate,
            from,
            to,
            actor: act.actor,
            started_at: act.at,
            status: RunStatus::Running,
            packages: 0,
            answered: 0,
            skipped: 0,
            failed: 0,
            fault: None,
            before: i64::MAX,
        })
    }

    pub async fn replay(&self, id: &str) -> Result<Replay> {
        Replay::load(&mut self.database.read().await?, id).await
    }

    pub async fn cancel_replay(&self, by: &Principal, id: &str) -> Result<Replay> {
        let mut tx = self.database.write(id).await?;
        let mut replay = Replay::load(&mut tx, id).await?;
        if replay.status != RunStatus::Running {
            return Err(Error::unprocessable("NOT_RUNNING", "this replay has already ended"));
        }
        replay.status = RunStatus::Cancelled;
        replay.fault = Some(format!("{} cancelled it", by.user));
        replay.save(&mut tx).await?;
        tx.commit().await.map(|()| replay)
    }
}
