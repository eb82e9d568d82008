//! What the request path knows, and how it keeps up with the database.

mod saved;

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::Arc;

use arc_swap::ArcSwap;
use domain::access::{Permission, Principal};
use domain::{Digest, PromptKey, Timestamp, Version};
use engine::bundle::Bundle;
use engine::registry::Registry;
use engine::select::Deployment;
use parking_lot::Mutex;

use super::monitoring::Monitoring;
use crate::platform::{Clock, Error, Result, Settings, page_size, paged};
use crate::store::{self, Database, HeldTraffic, Tx};

pub(crate) use saved::SavedSnapshot;

#[derive(Default)]
pub(crate) struct Snapshot {
    revision: i64,
    pub deployments: BTreeMap<PromptKey, Arc<Deployment>>,
    /// By the hash of the secret.
    pub tokens: HashMap<Digest, Arc<Principal>>,
    pub held: HeldTraffic,
    /// For the keys that have monitors.
    pub monitoring: HashMap<PromptKey, Arc<Monitoring>>,
}

pub struct Snapshots {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) current: ArcSwap<Snapshot>,
    /// Held while refreshing, so that an older read never replaces a newer one.
    pub(crate) refreshing: tokio::sync::Mutex<()>,
    pub(crate) freshness: Mutex<Freshness>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Freshness {
    /// When the snapshot last matched the database.
    confirmed_at: Option<Timestamp>,
    is_failing: bool,
    /// The revision in the file, and when that last matched.
    saved: Option<(i64, Timestamp)>,
}

impl Snapshots {
    pub(crate) fn current(&self) -> Arc<Snapshot> {
        self.current.load_full()
    }

    /// Commits, and returns only when this node's next request will see the change.
    pub(crate) async fn commit_and_publish(&self, tx: Tx) -> Result<()> {
        tx.commit().await?;
        self.publish().await;
        Ok(())
    }

    pub(crate) fn monitoring(&self, key: &PromptKey) -> Option<Arc<Monitoring>> {
        self.current.load().monitoring.get(key).cloned()
    }

    pub(crate) fn keeps_hashes_only(&self, key: &PromptKey) -> bool {
        let exists = |key: &PromptKey| self.current().deployments.contains_key(key);
        self.settings.evidence.keeps_hashes_only(key, exists)
    }

    /// After a commit. The change stands even if this fails, and polling will deliver it.
    pub(crate) async fn publish(&self) {
        if let Err(error) = self.refresh().await {
            error.log();
        }
    }

    /// For a list of all prompts, which the database would have to read whole.
    pub(crate) async fn fresh_snapshot(&self) -> Result<Arc<Snapshot>> {
        self.refresh().await.map(|()| self.current())
    }

    /// Loads the keys that changed since the current snapshot, and swaps in a new one.
    pub async fn refresh(&self) -> Result<()> {
        let _turn = self.refreshing.lock().await;
        let (asked_at, outcome) = (self.clock.now(), self.load_changes().await);
        let mut freshness = self.freshness.lock();
        freshness.is_failing = outcome.is_err();
        outcome.map(|()| freshness.confirmed_at = Some(asked_at))
    }

    /// While the database is away, when the snapshot last matched it.
    pub(crate) fn stale_since(&self) -> Option<Timestamp> {
        let Freshness { confirmed_at, is_failing, .. } = *self.freshness.lock();
        confirmed_at.filter(|_| is_failing)
    }

    async fn load_changes(&self) -> Result<()> {
        let old = self.current();
        let mut tx = self.database.read().await?;
        let revision = tx.revision().await?;
        if revision == old.revision {
            return Ok(());
        }
        // A lower revision means that the database was restored from a backup.
        let old = if revision > old.revision { old } else { Arc::default() };

        let mut deployments = old.deployments.clone();
        let mut versions = store::bundles::versions_since(&mut tx, old.revision).await?;
        for registry in store::releases::changed_since(&mut tx, old.revision).await? {
            let key = registry.key.clone();
            let bundles = self.compile(&mut tx, &registry, old.deployments.get(&key)).await?;
            let versions = versions.remove(&key).unwrap_or_default();
            deployments.insert(key, Arc::new(Deployment::new(registry, bundles, versions)));
        }
        let mut monitoring = old.monitoring.clone();
        for (key, policy) in store::suites::policies_since(&mut tx, old.revision).await? {
            monitoring.remove(&key);
            monitoring.extend(Monitoring::of(policy).map(|it| (key, Arc::new(it))));
        }
        let tokens = store::accounts::valid_tokens(&mut tx).await?;
        let held = HeldTraffic::load(&mut tx).await?;
        self.current.store(Arc::new(Snapshot { revision, deployments, tokens, held, monitoring }));
        Ok(())
    }

    async fn compile(
        &self,
        tx: &mut Tx,
        registry: &Registry,
        old: Option<&Arc<Deployment>>,
    ) -> Result<HashMap<Version, Arc<Bundle>>> {
        let key = &registry.key;
        let needed: HashSet<&Version> = Deployment::needs(registry, self.clock.now())
            .chain(self.settings.configured_version(key))
            .collect();
        let mut bundles = HashMap::new();
        for version in needed {
            // A version never changes, so what was compiled before still stands.
            let bundle = match old.and_then(|old| old.bundles.get(version)) {
                Some(compiled) => Some(compiled.clone()),
                None => store::bundles::one(tx, key, version).await?.and_then(|stored| {
                    let runnable = stored.runnable().cloned();
                    runnable.inspect_err(|why| tracing::error!(%key, "{why}")).ok()
                }),
            };
            bundles.extend(bundle.map(|bundle| (version.clone(), bundle)));
        }
        Ok(bundles)
    }

    pub async fn keys_for(&self, by: &Principal) -> Result<Vec<PromptKey>> {
        Ok(self
            .fresh_snapshot()
            .await?
            .deployments
            .keys()
            .filter(|key| by.sees(key))
            .cloned()
            .collect())
    }

    /// For the server's own use. A caller gets [`Self::keys_for`].
    pub async fn prompt_keys(&self) -> Result<Vec<PromptKey>> {
        Ok(self.fresh_snapshot().await?.deployments.keys().cloned().collect())
    }

    /// The one key that was asked for, or those after a key and where the next page starts.
    pub(crate) async fn page_of_keys(
        &self,
        by: &Principal,
        only: Option<&PromptKey>,
        after: Option<&PromptKey>,
    ) -> Result<(Vec<PromptKey>, Option<PromptKey>)> {
        if let Some(key) = only {
            by.require_sight(key)?;
            return Ok((vec![key.clone()], None));
        }
        let snapshot = self.fresh_snapshot().await?;
        let later = snapshot.deployments.range((after.map_or(Unbounded, Excluded), Unbounded));
        let size = page_size(None);
        let keys =
            later.map(|(key, _)| key).filter(|key| by.sees(key)).take(size + 1).cloned().collect();
        Ok(paged(keys, size, PromptKey::clone))
    }

    /// A misspelt key would hold or export nothing, and seem to have worked.
    pub(crate) async fn require_prompt(&self, key: &PromptKey) -> Result<()> {
        self.prompt_keys().await?.contains(key).then_some(()).ok_or_else(|| Error::unknown_key(key))
    }

    pub(crate) fn deployment(&self, by: &Principal, key: &PromptKey) -> Result<Arc<Deployment>> {
        // Checked first, so that a token cannot learn which other keys exist.
        by.authorize(Permission::Serve, Some(key), None)?;
        self.current().deployments.get(key).cloned().ok_or_else(|| Error::unknown_key(key))
    }

    /// Makes other nodes' changes arrive sooner than the poll would. It ends only in an error.
    pub(crate) async fn refresh_on_notify(&self) -> Result<()> {
        let Some(mut listener) = self.database.listen().await? else { return Ok(()) };
        loop {
            listener.recv().await?;
            self.refresh().await?;
        }
    }
}
