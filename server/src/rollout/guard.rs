//! The background job. Every node runs it; the key's lock lets one at a time count or move.

use std::time::Duration;

use domain::PromptKey;
use domain::release::{RollbackRequest, State, TransitionRequest};
use domain::rollout::{ACTOR, Alarm, Cause, Move, Observation, Rollout};
use domain::webhook::{ArmCounts, Event, Notice};

use super::reports::rules;
use super::store;
use crate::store::Tx;
use crate::{Result, Services};

const INTERVAL: Duration = Duration::from_millis(500);

impl Services {
    /// Stops only between two rounds, since dropping one would lose the counts that it had taken.
    pub(crate) async fn keep_guarding(self) {
        let mut went_well = true;
        while self.stopping.run_until_cancelled(tokio::time::sleep(INTERVAL)).await.is_some() {
            let result = self.guard_rollouts().await;
            if let (Err(error), true) = (&result, went_well) {
                error.log();
                tracing::warn!("the guard cannot count or act, and keeps its counts in memory");
            }
            went_well = result.is_ok();
        }
    }

    /// One round: saves this node's counts, and makes the moves that they call for.
    pub async fn guard_rollouts(&self) -> Result<()> {
        let _turn = self.observations.round.lock().await;
        // A key that fails must not keep the guard from the others.
        let mut result = self.save_observations().await;
        for deployment in self.snapshots.current().deployments.values() {
            for guarded in Rollout::all_in(&deployment.registry) {
                result = result.and(self.guard(&guarded).await);
            }
        }
        result
    }

    pub(crate) async fn save_observations(&self) -> Result<()> {
        let mut result = Ok(());
        for (key, seen) in self.observations.take() {
            if let Err(error) = self.add_to_rollouts(&key, &seen).await {
                self.observations.put_back(&key, seen);
                result = Err(error);
            }
        }
        result
    }

    async fn add_to_rollouts(&self, key: &PromptKey, seen: &[Observation]) -> Result<()> {
        let mut tx = self.database.write_key(key).await?;
        for mut rollout in store::running(&mut tx, key).await? {
            store::count(&mut tx, &mut rollout, seen).await?;
        }
        tx.commit().await
    }

    async fn guard(&self, guarded: &Rollout) -> Result<()> {
        // Mostly there is nothing to do, which takes no lock to find out.
        if self.due(&mut self.database.read().await?, guarded).await?.is_none() {
            return Ok(());
        }
        let mut tx = self.database.write_key(&guarded.prompt_key).await?;
        let Some((mut rollout, due)) = self.due(&mut tx, guarded).await? else { return Ok(()) };
        match due {
            Move::Stop(alarm, request) => self.stop_canary(tx, rollout, alarm, &request).await,
            Move::Forward(request) => self.move_on(tx, rollout, &request).await,
            Move::Ask(need, why) => {
                let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
                tracing::warn!(%key, %version, why, "a rollout needs a person");
                self.tell(&mut tx, &rollout, Event::RolloutNeedsPerson { why }).await?;
                rollout.asked.push(need);
                keep(tx, &rollout).await
            }
        }
    }

    async fn due(&self, tx: &mut Tx, guarded: &Rollout) -> Result<Option<(Rollout, Move)>> {
        let stored = store::get(tx, &guarded.plan.rollout_id.to_string()).await?;
        let rules = rules(tx, &guarded.prompt_key).await?;
        Ok(stored.and_then(|rollout| {
            let due = rollout.next_move(&rules, self.now())?;
            Some((rollout, due))
        }))
    }

    async fn stop_canary(
        &self,
        mut tx: Tx,
        mut rollout: Rollout,
        alarm: Alarm,
        request: &RollbackRequest,
    ) -> Result<()> {
        let (dossier, act) = (self.dossier(&mut tx, &request.prompt_key).await?, self.act(ACTOR));
        rollout.alarm = Some(alarm);
        let refusals = dossier.rollback(request, &act).answer.refusals;
        let reasons = refusals.iter().map(|refusal| refusal.with_explanation()).collect();
        if !refusals.is_empty() && !rollout.block(State::Deprecated, reasons, act.at) {
            return keep(tx, &rollout).await;
        }
        let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
        tracing::warn!(%key, %version, why = request.reason.as_str(), "the guard raises an alarm");
        let event = Event::GuardAlarm {
            metric: alarm.cause.map_or("failures", Cause::plural).to_owned(),
            canary: ArmCounts { requests: alarm.canary_samples, failures: alarm.canary_failures },
            live: ArmCounts { requests: alarm.live_samples, failures: alarm.live_failures },
        };
        self.tell(&mut tx, &rollout, event).await?;
        store::put(&mut tx, &rollout).await?;
        let outcome = self.roll_back(&mut tx, &dossier, request, &act).await?;
        self.settle(tx, &dossier, outcome).await.map(drop)
    }

    async fn move_on(
        &self,
        mut tx: Tx,
        mut rollout: Rollout,
        request: &TransitionRequest,
    ) -> Result<()> {
        let (dossier, act) = (self.dossier(&mut tx, &request.prompt_key).await?, self.act(ACTOR));
        let outcome = dossier.transition(request, &act)?;
        if !outcome.answer.applied {
            let reasons = outcome.answer.blockers.iter().map(ToString::to_string).collect();
            if !rollout.block(request.target_release_status, reasons, act.at) {
                return keep(tx, &rollout).await;
            }
            store::put(&mut tx, &rollout).await?;
        }
        self.settle(tx, &dossier, outcome).await.map(drop)
    }

    async fn tell(&self, tx: &mut Tx, rollout: &Rollout, event: Event) -> Result<()> {
        let Rollout { prompt_key, registry_scope, prompt_version, .. } = rollout;
        self.notify(tx, &Notice::new(prompt_key, Some(registry_scope), prompt_version, event)).await
    }
}

async fn keep(mut tx: Tx, rollout: &Rollout) -> Result<()> {
    store::put(&mut tx, rollout).await?;
    tx.commit().await
}
