//! What the request path knows, and how it keeps up with the database.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use arc_swap::ArcSwap;
use domain::access::Principal;
use domain::bundle::Bundle;
use domain::release::Registry;
use domain::runtime::Deployment;
use domain::{Digest, PromptKey, Version};
use sqlx::postgres::PgListener;

use crate::store::Tx;
use crate::{Result, Services, access, bundle, release};

/// Finds what no notification announced: any change on SQLite, and one missed during an outage.
const POLL_INTERVAL: Duration = Duration::from_millis(400);

#[derive(Default)]
pub(crate) struct Snapshot {
    revision: i64,
    pub deployments: BTreeMap<PromptKey, Arc<Deployment>>,
    /// By the hash of the secret.
    pub tokens: HashMap<Digest, Arc<Principal>>,
}

#[derive(Default)]
pub(crate) struct Snapshots {
    current: ArcSwap<Snapshot>,
    /// Held while refreshing, so that an older read never replaces a newer one.
    refreshing: tokio::sync::Mutex<()>,
    reported_fallbacks: Mutex<HashSet<(PromptKey, Version)>>,
}

impl Snapshots {
    pub fn current(&self) -> Arc<Snapshot> {
        self.current.load_full()
    }

    /// True only the first time that it is asked about a version.
    pub fn is_new_fallback(&self, key: &PromptKey, version: &Version) -> bool {
        let mut reported = self.reported_fallbacks.lock().unwrap_or_else(PoisonError::into_inner);
        reported.insert((key.clone(), version.clone()))
    }
}

impl Services {
    /// Commits, and returns only when this node's next request will see the change.
    pub(crate) async fn commit_and_publish(&self, tx: Tx) -> Result<()> {
        tx.commit().await?;
        self.publish().await;
        Ok(())
    }

    /// After a commit. The change stands even if this fails, and polling will deliver it.
    pub(crate) async fn publish(&self) {
        if let Err(error) = self.refresh().await {
            error.log();
        }
    }

    /// For a list of all prompts, which the database would have to read whole.
    pub(crate) async fn fresh_snapshot(&self) -> Result<Arc<Snapshot>> {
        self.refresh().await.map(|()| self.snapshots.current())
    }

    /// Loads the keys that changed since the current snapshot, and swaps in a new one.
    pub async fn refresh(&self) -> Result<()> {
        let _turn = self.snapshots.refreshing.lock().await;
        let old = self.snapshots.current();
        let mut tx = self.database.read().await?;
        let revision = tx.revision().await?;
        if revision == old.revision {
            return Ok(());
        }
        // A lower revision means that the database was restored from a backup.
        let old = if revision > old.revision { old } else { Arc::default() };

        let mut deployments = old.deployments.clone();
        let mut versions = bundle::store::versions_since(&mut tx, old.revision).await?;
        for registry in release::store::changed_since(&mut tx, old.revision).await? {
            let key = registry.key.clone();
            let bundles = self.compile(&mut tx, &registry, old.deployments.get(&key)).await?;
            let versions = versions.remove(&key).unwrap_or_default();
            deployments.insert(key, Arc::new(Deployment { registry, bundles, versions }));
        }
        let tokens = access::store::valid_tokens(&mut tx).await?;
        self.snapshots.current.store(Arc::new(Snapshot { revision, deployments, tokens }));
        Ok(())
    }

    async fn compile(
        &self,
        tx: &mut Tx,
        registry: &Registry,
        old: Option<&Arc<Deployment>>,
    ) -> Result<HashMap<Version, Arc<Bundle>>> {
        let key = &registry.key;
        let needed: HashSet<&Version> = Deployment::needs(registry, self.now())
            .chain(self.settings.configured_version(key))
            .collect();
        let mut bundles = HashMap::new();
        for version in needed {
            // A version never changes, so what was compiled before still stands.
            let bundle = match old.and_then(|old| old.bundles.get(version)) {
                Some(compiled) => Some(compiled.clone()),
                None => bundle::store::one(tx, key, version).await?.and_then(|stored| {
                    stored
                        .runnable()
                        .inspect_err(|why| tracing::error!(%key, "{why}"))
                        .ok()
                        .cloned()
                }),
            };
            bundles.extend(bundle.map(|bundle| (version.clone(), bundle)));
        }
        Ok(bundles)
    }

    pub(crate) async fn follow_changes(self) {
        tokio::join!(self.poll(), self.heed_notifications());
    }

    async fn poll(&self) {
        let mut was_reachable = true;
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            let result = self.refresh().await;
            match &result {
                Err(error) if was_reachable => {
                    error.log();
                    tracing::warn!("serving from the last snapshot until the database is back");
                }
                Ok(()) if !was_reachable => tracing::info!("the database is back"),
                _ => {}
            }
            was_reachable = result.is_ok();
        }
    }

    /// Only makes changes arrive sooner, so its failures are left for [`Self::poll`] to report.
    async fn heed_notifications(&self) {
        loop {
            match self.database.listen().await {
                Ok(None) => return,
                Ok(Some(listener)) => self.refresh_on_each(listener).await,
                Err(_) => {}
            }
            tokio::time::sleep(POLL_INTERVAL).await;
        }
    }

    async fn refresh_on_each(&self, mut listener: PgListener) {
        while listener.recv().await.is_ok() && self.refresh().await.is_ok() {}
    }
}
