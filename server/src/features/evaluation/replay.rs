//! Sealed requests, answered again by a candidate. Each answer is sealed as a shadow of its
//! request, and makes a pair like any other.

use std::sync::Arc;
use std::time::Duration;

use domain::access::{Permission, Principal};
use domain::evaluation::RunStatus;
use domain::evidence::AccessKind;
use domain::{PromptKey, Scope, Timestamp, Version};
use engine::input::null_as_default;
use engine::protocol::has_hosted_tools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Evaluations;
use crate::platform::{Error, Result, check_period};
use crate::shared::{Monitoring, runnable_content};
use crate::store::{self, Replay};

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

impl Evaluations {
    /// Starts on the newest packages. Asking again while it runs returns the same replay.
    pub async fn start_replay(
        self: &Arc<Self>,
        by: &Principal,
        request: ReplayRequest,
    ) -> Result<Replay> {
        let limit = request.limit.unwrap_or(DEFAULT_REPLAYED);
        if !(1..=MOST_REPLAYED).contains(&limit) {
            return Err(Error::invalid(format!("limit: expected from 1 to {MOST_REPLAYED}")));
        }
        let mut replay = self.plan_replay(by, request).await?;
        let (key, base, candidate) = (&replay.prompt_key, &replay.base, &replay.candidate);
        self.log
            .log_access(by, AccessKind::Compare, format!("{key} {base} replayed on {candidate}"))
            .await?;
        let count =
            store::replays::count_remaining(&mut self.database.read().await?, &replay).await?;

        let mut tx = self.database.write_key(key).await?;
        let running = store::replays::running_replays(&mut tx, key).await?;
        let same = |other: &Replay| {
            (&other.registry_scope, &other.base, &other.candidate)
                == (&replay.registry_scope, base, candidate)
        };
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
        by.require_text_across(&prompt_key, &registry_scope)?;
        self.settings.require_scope(&registry_scope)?;
        let is_scored = !self.settings.is_open(&registry_scope);
        let to = to.unwrap_or_else(|| self.clock.now());
        let from = from.unwrap_or(to - DEFAULT_PERIOD);
        check_period(Some(from), Some(to))?;
        let prompt = self.prompts.load(&mut self.database.read().await?, &prompt_key).await?;
        let bundle = runnable_content(prompt.version(&candidate)?)?;
        self.providers.of(&bundle)?;
        // Its pairs steer the guard.
        let canaries = prompt.registry.releases.iter().filter(|it| it.canary.is_some());
        for canary in canaries.filter(|it| is_scored && it.version == candidate) {
            by.authorize(Permission::Release, Some(&prompt_key), Some(&canary.scope))?;
        }
        let live = prompt.registry.serving(&registry_scope).active.map(|it| it.version.clone());
        let refuse = |why: &str| Error::unprocessable("CANNOT_REPLAY", why);
        let base = base.or(live).ok_or_else(|| refuse("nothing is live here; name the base"))?;
        prompt.version(&base)?;
        if base == candidate {
            return Err(refuse("the candidate is the version whose decisions would be replayed"));
        }
        if has_hosted_tools(bundle.chat_parameters()) {
            return Err(refuse("the provider would run this version's tools a second time"));
        }
        if !self.settings.evidence.capture_enabled {
            return Err(refuse("capture is off, so no answer could be sealed"));
        }
        let act = self.clock.act(&by.user);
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
            left_out: self.settings.open_scopes(),
            before: i64::MAX,
            monitors: Monitoring::of(prompt.measurements.policy)
                .filter(|_| is_scored)
                .map(|it| it.hash()),
        })
    }

    /// Its fault may quote a request.
    pub async fn replay(&self, by: &Principal, id: &str) -> Result<Replay> {
        let replay = Replay::load(&mut self.database.read().await?, id).await?;
        by.require_text_across(&replay.prompt_key, &replay.registry_scope)?;
        Ok(replay)
    }

    pub async fn cancel_replay(&self, by: &Principal, id: &str) -> Result<Replay> {
        let mut tx = self.database.write(id).await?;
        let mut replay = Replay::load(&mut tx, id).await?;
        by.require_text_across(&replay.prompt_key, &replay.registry_scope)?;
        if replay.status != RunStatus::Running {
            return Err(Error::unprocessable("NOT_RUNNING", "this replay has already ended"));
        }
        replay.status = RunStatus::Cancelled;
        replay.fault = Some(format!("{} cancelled it", by.user));
        replay.save(&mut tx).await?;
        tx.commit().await.map(|()| replay)
    }
}
