//! The one way to a change: load a prompt's state under its lock, ask the domain, and commit.

mod proposals;
mod seen;
mod suites;

use std::collections::BTreeMap;
use std::sync::Arc;

use domain::release::{
    Act, Execution, PromptState, RollbackRequest, StateChange, TrafficRecord, UnknownVersion,
};
use domain::usage::Purpose;
use domain::webhook::Notification;
use domain::{PromptKey, Scope, Version};
use engine::bundle::{Bundle, Registered};
use engine::registry::Registry;

use super::outbox::Outbox;
use super::providers::Providers;
use super::scopes::RequestedScopes;
use super::snapshot::Snapshots;
use crate::platform::{Error, Result, Settings};
use crate::store::{self, Database, Tx, history};

pub use seen::Seen;
pub(crate) use suites::SuiteAuthor;

pub struct Prompts {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) providers: Arc<Providers>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) scopes: Arc<RequestedScopes>,
    pub(crate) outbox: Arc<Outbox>,
}

impl Prompts {
    pub(crate) async fn load(&self, tx: &mut Tx, key: &PromptKey) -> Result<PromptState> {
        let registry = store::releases::require(tx, key).await?;
        self.state_of(tx, registry).await
    }

    pub(crate) async fn state_of(&self, tx: &mut Tx, registry: Registry) -> Result<PromptState> {
        let (key, open_scopes) = (&registry.key, self.settings.open_scopes());
        Ok(PromptState {
            bundles: store::bundles::all(tx, key).await?,
            measurements: store::evaluations::measurements(tx, key).await?,
            traffic: traffic_record(tx, key, &open_scopes).await?,
            open_scopes,
            providers: self.providers.names(),
            proposals: store::proposals::of_key(tx, key).await?,
            registry,
        })
    }

    pub(crate) async fn commit<T>(
        &self,
        mut tx: Tx,
        prompt: &PromptState,
        outcome: StateChange<T>,
    ) -> Result<T> {
        if outcome.registry != prompt.registry {
            store::releases::save(&mut tx, &prompt.registry, &outcome.registry).await?;
        }
        history::append(&mut tx, &outcome.entries).await?;
        let notices: Vec<_> = outcome.entries.iter().filter_map(Notification::of_entry).collect();
        self.outbox.notify_each(&mut tx, notices).await?;
        self.save_proposals(&mut tx, &outcome.proposals).await?;
        self.snapshots.commit_and_publish(tx).await?;
        Ok(outcome.answer)
    }

    /// Records the rollback and queues its webhooks. The caller commits the returned change.
    pub(crate) async fn roll_back(
        &self,
        tx: &mut Tx,
        prompt: &PromptState,
        request: &RollbackRequest,
        act: &Act,
    ) -> Result<StateChange<Execution>> {
        let scope = &request.registry_scope;
        let outcome = match prompt.registry.scopes().contains(scope)
            || self.settings.scopes.contains_key(scope)
            || (self.settings.require_scope(scope).is_ok()
                && self.scopes.is_known_scope(tx, scope).await?)
        {
            true => prompt.rollback(request, act),
            false => prompt.refuse_unknown_scope(request, act),
        };
        store::rollbacks::put(tx, &outcome.answer).await?;
        self.outbox.notify_each(tx, Notification::of_rollback(&outcome.answer)).await?;
        Ok(outcome)
    }

    pub async fn bundle(&self, key: &PromptKey, version: &Version) -> Result<Registered> {
        let found = store::bundles::one(&mut self.database.read().await?, key, version).await?;
        Ok(found.ok_or_else(|| UnknownVersion { key: key.clone(), version: version.clone() })?)
    }

    pub(crate) async fn runnable_bundle(
        &self,
        key: &PromptKey,
        version: &Version,
    ) -> Result<Arc<Bundle>> {
        runnable_content(&self.bundle(key, version).await?)
    }
}

async fn traffic_record(tx: &mut Tx, key: &PromptKey, left_out: &[Scope]) -> Result<TrafficRecord> {
    let mut requests = BTreeMap::<Version, u64>::new();
    for (version, purpose, tally) in store::usage::of_key(tx, key).await? {
        if matches!(purpose, Purpose::Gateway | Purpose::Render) {
            *requests.entry(version).or_default() += tally.assemblies;
        }
    }
    Ok(TrafficRecord {
        tests: store::pairs::tests(tx, key).await?,
        stops: store::rollbacks::by_the_guard(tx, key).await?,
        scores: store::scores::counts(tx, key, left_out).await?,
        requests,
    })
}

pub(crate) fn runnable_content(version: &Registered) -> Result<Arc<Bundle>> {
    version.runnable().cloned().map_err(|why| Error::unprocessable("BUNDLE_NOT_RUNNABLE", why))
}
