//! What the request path tells the guard and the watch on live versions. It touches only memory.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::quality::Sum;
use domain::rollout::Observation;
use domain::{PromptKey, Scope, Version};
use engine::bundle::Bundle;
use engine::protocol::Answer;
use engine::registry::Registry;
use engine::select::{Cause, Counted, Deployment, Selected};
use parking_lot::Mutex;

use crate::platform::{Result, Settings};
use crate::store::{self, Database, WatchedSeries};

/// For each key, while the database is away. Later requests go uncounted, in both arms alike.
const MOST_UNSAVED: usize = 500_000;

type UnsavedObservations = HashMap<PromptKey, Vec<Observation>>;

pub struct Observations {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) unsaved: Mutex<UnsavedObservations>,
    /// What has yet to be added to each version's past.
    pub(crate) latest: Mutex<HashMap<WatchedSeries, Sum>>,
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

    /// The scope of the release in whose past an answer belongs, if there is one.
    pub(crate) fn scope_of_past(
        &self,
        registry: &Registry,
        scope: &Scope,
        version: &Version,
    ) -> Option<Scope> {
        let release = registry.serving_as(scope, version)?;
        self.settings.counts_for(scope, release).then(|| release.scope.clone())
    }

    pub(crate) fn add_to_past(&self, series: WatchedSeries, more: Sum) {
        *self.latest.lock().entry(series).or_default() += more;
    }

    pub(crate) fn watch(
        self: &Arc<Self>,
        deployment: &Deployment,
        selected: &Selected<'_>,
    ) -> Watch {
        let registry = &deployment.registry;
        let guarded = Observation::of(&selected.id, selected.seen).and_then(|request| {
            let mut plans =
                registry.releases.iter().filter_map(|it| it.canary.as_ref()?.guard.as_ref());
            Some((request, plans.find(|plan| plan.rollout_id == request.rollout)?))
        });

        Watch {
            observations: self.clone(),
            bundle: selected.bundle.clone(),
            request: guarded.map(|(request, _)| request),
            scope: self.scope_of_past(registry, &selected.id.scope, selected.bundle.version()),
            latency_limit: guarded
                .and_then(|(_, plan)| plan.max_latency_ms)
                .map(Duration::from_millis),
            passed_over: selected.passed_over.is_some(),
            went_out: false,
            failure: None,
        }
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

/// One request. It is counted when this is dropped, so that a call which
/// still hangs is never taken for a good sample.
pub(crate) struct Watch {
    observations: Arc<Observations>,
    bundle: Arc<Bundle>,
    /// None unless it falls in an arm of a rollout.
    request: Option<Observation>,
    /// That of the release which answers. None for a version that only a pin or the settings hold.
    scope: Option<Scope>,
    latency_limit: Option<Duration>,
    /// The canary could not render it, so the live version answers.
    passed_over: bool,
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
        let (key, version) = (self.bundle.key(), self.bundle.version());
        if let Some(scope) = self.scope.take().filter(|_| self.went_out) {
            // A latency limit comes and goes with a rollout, so it is no part of the past.
            let failed = self.failure.is_some_and(|cause| cause != Cause::Latency);
            let series =
                WatchedSeries { release: (key.clone(), scope, version.clone()), score: None };
            self.observations.add_to_past(series, Sum::one(failed.into()));
        }
        let Some(request) = self.request else { return };
        let is_rendered = self.went_out && !self.passed_over;
        let cause = if is_rendered { self.failure } else { Some(Cause::RenderFailure) };
        let failure = cause.map(|cause| Observation { seen: Counted::Failure(cause), ..request });
        self.observations.add(key, std::iter::once(request).chain(failure));
    }
}
