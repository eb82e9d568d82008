//! The background job. Every node runs it; the key's lock lets one at a time count or move.

use domain::release::{ACTOR, RollbackRequest, TransitionRequest};
use domain::rollout::{Alarm, GuardMove, Rollout};
use domain::webhook::{ArmCounts, Notification, WebhookEvent};
use engine::registry::State;
use engine::select::Cause;

use super::Rollouts;
use super::reports::rules;
use crate::platform::Result;
use crate::store::{self, Tx};

impl Rollouts {
    /// One round: saves this node's counts, and makes the moves that they call for.
    pub async fn guard_rollouts(&self) -> Result<()> {
        let _turn = self.observations.round.lock().await;
        // A key that fails must not keep the guard from the others.
        let mut result = self.observations.save_observations().await;
        for deployment in self.snapshots.current().deployments.values() {
            for guarded in Rollout::all_in(&deployment.registry) {
                result = result.and(self.guard(&guarded).await);
            }
        }
        result
    }

    async fn guard(&self, guarded: &Rollout) -> Result<()> {
        // Mostly there is nothing to do, which takes no lock to find out.
        if self.due(&mut self.database.read().await?, guarded).await?.is_none() {
            return Ok(());
        }
        let mut tx = self.database.write_key(&guarded.prompt_key).await?;
        let Some((mut rollout, due)) = self.due(&mut tx, guarded).await? else { return Ok(()) };
        match due {
            GuardMove::Stop(alarm, request) => self.stop_canary(tx, rollout, alarm, &request).await,
            GuardMove::Forward(request) => self.move_on(tx, rollout, &request).await,
            GuardMove::Ask(need, why) => {
                let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
                tracing::warn!(%key, %version, why, "a rollout needs a person");
                self.tell(&mut tx, &rollout, WebhookEvent::RolloutNeedsPerson { why }).await?;
                rollout.asked.push(need);
                keep(tx, &rollout).await
            }
        }
    }

    async fn due(&self, tx: &mut Tx, guarded: &Rollout) -> Result<Option<(Rollout, GuardMove)>> {
        let stored = store::rollouts::get(tx, &guarded.plan.rollout_id.to_string()).await?;
        let rules = rules(tx, &guarded.prompt_key).await?;
        Ok(stored.and_then(|rollout| {
            let due = rollout.next_move(&rules, self.clock.now())?;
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
        let (prompt, act) =
            (self.prompts.load(&mut tx, &request.prompt_key).await?, self.clock.act(ACTOR));
        rollout.alarm = Some(alarm);
        let refusals = prompt.rollback(request, &act).answer.refusals;
        let reasons = refusals.iter().map(|refusal| refusal.with_explanation()).collect();
        if !refusals.is_empty() && !rollout.block(State::Deprecated, reasons, act.at) {
            return keep(tx, &rollout).await;
        }
        let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
        tracing::warn!(%key, %version, why = request.reason.as_str(), "the guard raises an alarm");
        let event = WebhookEvent::GuardAlarm {
            metric: alarm.cause.map_or("failures", Cause::plural).to_owned(),
            canary: ArmCounts { requests: alarm.canary_samples, failures: alarm.canary_failures },
            live: ArmCounts { requests: alarm.live_samples, failures: alarm.live_failures },
        };
        self.tell(&mut tx, &rollout, event).await?;
        store::rollouts::put(&mut tx, &rollout).await?;
        let outcome = self.prompts.roll_back(&mut tx, &prompt, request, &act).await?;
        self.prompts.commit(tx, &prompt, outcome).await.map(drop)
    }

    async fn move_on(
        &self,
        mut tx: Tx,
        mut rollout: Rollout,
        request: &TransitionRequest,
    ) -> Result<()> {
        let (prompt, act) =
            (self.prompts.load(&mut tx, &request.prompt_key).await?, self.clock.act(ACTOR));
        let outcome = prompt.transition(request, &act)?;
        if !outcome.answer.applied {
            let reasons = outcome.answer.blockers.iter().map(ToString::to_string).collect();
            if !rollout.block(request.target_release_status, reasons, act.at) {
                return keep(tx, &rollout).await;
            }
            store::rollouts::put(&mut tx, &rollout).await?;
        }
        self.prompts.commit(tx, &prompt, outcome).await.map(drop)
    }

    async fn tell(&self, tx: &mut Tx, rollout: &Rollout, event: WebhookEvent) -> Result<()> {
        let Rollout { prompt_key, registry_scope, prompt_version, .. } = rollout;
        self.outbox
            .notify(tx, &Notification::new(prompt_key, Some(registry_scope), prompt_version, event))
            .await
    }
}

async fn keep(mut tx: Tx, rollout: &Rollout) -> Result<()> {
    store::rollouts::put(&mut tx, rollout).await?;
    tx.commit().await
}
