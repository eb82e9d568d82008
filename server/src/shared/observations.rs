//! The guard's part of the request path, which touches only memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::PromptKey;
use domain::rollout::Observation;
use engine::bundle::Bundle;
use engine::protocol::Answer;
use engine::select::{Cause, Counted, Deployment, Selected};
use parking_lot::Mutex;

use crate::platform::Result;
use crate::store::{self, Database};

/// For each key, while the database is away. Later requests go uncounted, in both arms alike.
const MOST_UNSAVED: usize = 500_000;

type UnsavedObservations = HashMap<PromptKey, Vec<Observation>>;

pub struct Observations {
    pub(crate) database: Database,
    pub(crate) unsaved: Mutex<UnsavedObservations>,
    /// Held for a round of the guard, so that none decides while counts are on their way.
    pub(crate) round: tokio::sync::Mutex<()>,
}

impl Observations {
    pub(super) fn add(&self, key: &PromptKey, more: impl IntoIterator<Item = Observation>) {
        let mut unsaved = self.unsaved.lock();
        let queue = unsaved.entry(key.clone()).or_default();
        if queue.len() < MOST_UNSAVED {
            queue.extend(more);
        }
    }

    /// What could not be saved goes back ahead of what has come since.
    pub(super) fn put_back(&self, key: &PromptKey, mut older: Vec<Observation>) {
        let mut unsaved = self.unsaved.lock();
        let queue = unsaved.entry(key.clone()).or_default();
        older.append(queue);
        older.truncate(MOST_UNSAVED);
        *queue = older;
    }

    pub(super) fn take(&self) -> UnsavedObservations {
        std::mem::take(&mut self.unsaved.lock())
    }

    /// None unless a guard watches the request.
    pub(crate) fn watch(
        self: &Arc<Self>,
        deployment: &Deployment,
        selected: &Selected<'_>,
    ) -> Option<Watch> {
        let request = Observation::of(&selected.id, selected.seen)?;
        let canaries = deployment.registry.releases.iter().filter_map(|r| r.canary.as_ref());
        let mut plans = canaries.filter_map(|canary| canary.guard.as_ref());
        let plan = plans.find(|plan| plan.rollout_id == request.rollout)?;
        Some(Watch {
            observations: self.clone(),
            bundle: selected.bundle.clone(),
            request,
            latency_limit: plan.max_latency_ms.map(Duration::from_millis),
            went_out: false,
            failure: selected.passed_over.is_some().then_some(Cause::RenderFailure),
        })
    }

    pub(crate) async fn save_observations(&self) -> Result<()> {
        let mut result = Ok(());
        for (key, seen) in self.take() {
            if let Err(error) = self.add_to_rollouts(&key, &seen).await {
                self.put_back(&key, seen);
                result = Err(error);
            }
        }
        result
    }

    async fn add_to_rollouts(&self, key: &PromptKey, seen: &[Observation]) -> Result<()> {
        let mut tx = self.database.write_key(key).await?;
        for mut rollout in store::rollouts::running(&mut tx, key).await? {
            store::rollouts::count(&mut tx, &mut rollout, seen).await?;
        }
        tx.commit().await
    }
}

/// One request of a guarded rollout. It is counted when this is dropped, so that a call which
/// still hangs is never taken for a good sample.
pub(crate) struct Watch {
    observations: Arc<Observations>,
    bundle: Arc<Bundle>,
    request: Observation,
    latency_limit: Option<Duration>,
    /// False if the request is refused on its way to the model.
    went_out: bool,
    failure: Option<Cause>,
}

impl Watch {
    /// The application calls the model itself, and may report how that went.
    pub fn rendered(mut self) {
        self.went_out = true;
    }

    pub fn answered(&mut self, answer: &Answer) {
        self.failure = self.failure.or_else(|| Cause::of_answer(answer, self.bundle.schema()));
    }

    /// The answer was below its minimum action.
    pub fn fell_short(&mut self) {
        self.failure.get_or_insert(Cause::OutputContract);
    }

    /// A request has one cause of failure: the first that is known.
    pub fn called(mut self, failure: Option<Cause>, took: Duration) {
        let slow = self.latency_limit.is_some_and(|limit| took > limit);
        self.failure = self.failure.or(failure).or(slow.then_some(Cause::Latency));
        self.went_out = true;
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        let cause = if self.went_out { self.failure } else { Some(Cause::RenderFailure) };
        let failure =
            cause.map(|cause| Observation { seen: Counted::Failure(cause), ..self.request });
        let seen = std::iter::once(self.request).chain(failure);
        self.observations.add(self.bundle.key(), seen);
    }
}
