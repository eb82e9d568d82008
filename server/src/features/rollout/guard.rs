//! The background job. Every node runs it; the key's lock lets one at a time count or move.

use domain::release::{ACTOR, RollbackRequest, TransitionRequest};
use domain::rollout::{GuardMove, GuardVerdict, Rollout, failures_of};
use domain::webhook::{ArmCounts, Notification, WebhookEvent};
use engine::registry::State;

use super::Rollouts;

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
            GuardMove::Stop(verdict, request) => {
                self.stop_canary(tx, rollout, verdict, &request).await
            }
            GuardMove::Pause(why) => {
                let prompt = self.prompts.load(&mut tx, &rollout.prompt_key).await?;
                let act = self.clock.act(ACTOR);
                let outcome =
                    prompt.pause(&rollout.registry_scope, &rollout.prompt_version, &why, &act);
                self.prompts.commit(tx, &prompt, outcome).await
            }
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
        let Some(mut rollout) = stored else { return Ok(None) };
        let rules = store::rollouts::catch_up(tx, &mut rollout).await?.guard;
        Ok(rollout.next_move(&rules, self.clock.now()).map(|due| (rollout, due)))
    }

    async fn stop_canary(
        &self,
        mut tx: Tx,
        mut rollout: Rollout,
        verdict: GuardVerdict,
        request: &RollbackRequest,
    ) -> Result<()> {
        let (prompt, act) =
            (self.prompts.load(&mut tx, &request.prompt_key).await?, self.clock.act(ACTOR));
        if let GuardVerdict::Stop(alarm) = verdict {
            rollout.alarm = Some(alarm);
        }
        let refusals = prompt.rollback(request, &act).answer.refusals;
        let reasons = refusals.iter().map(|refusal| refusal.with_explanation()).collect();
        if !refusals.is_empty() && !rollout.block(State::Deprecated, reasons, act.at) {
            return keep(tx, &rollout).await;
        }
        let (key, version) = (&rollout.prompt_key, &rollout.prompt_version);
        tracing::warn!(%key, %version, why = request.reason.as_str(), "the guard raises an alarm");
        if let Some(event) = alarm_of(&rollout, verdict) {
            self.tell(&mut tx, &rollout, event).await?;
        }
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

fn alarm_of(rollout: &Rollout, verdict: GuardVerdict) -> Option<WebhookEvent> {
    let (metric, canary, live) = match verdict {
        GuardVerdict::Stop(alarm) => (
            failures_of(alarm.cause).into(),
            (alarm.canary_samples, alarm.canary_failures),
            (alarm.live_samples, alarm.live_failures),
        ),
        GuardVerdict::Worse(monitor) => {
            let pairs = rollout.pairs.get(monitor)?;
            (
                format!("pairs lost on {}", pairs.name),
                (pairs.count, pairs.lost),
                (pairs.count, pairs.won),
            )
        }
        _ => return None,
    };
    let [canary, live] =
        [canary, live].map(|(requests, failures)| ArmCounts { requests, failures });
    Some(WebhookEvent::GuardAlarm { metric, canary, live })
}

async fn keep(mut tx: Tx, rollout: &Rollout) -> Result<()> {
    store::rollouts::put(&mut tx, rollout).await?;
    tx.commit().await
}
