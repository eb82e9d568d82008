//! The snapshot on disk, from which a node starts while Postgres is away.

use std::collections::HashMap;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use domain::access::Principal;
use domain::evaluation::Policy;
use domain::{Digest, PromptKey, Timestamp, Version};
use engine::bundle::{Bundle, Registered, Upload};
use engine::registry::Registry;
use engine::select::Deployment;
use serde::{Deserialize, Serialize};

use super::{Freshness, Snapshot, Snapshots};
use crate::platform::{Error, Keyring, Result, Settings};
use crate::shared::monitoring::Monitoring;
use crate::shared::saved_file::SavedFile;
use crate::store::HeldTraffic;

/// How often a snapshot that has not changed is saved again, for its new time.
const RENEWAL: Duration = Duration::from_mins(5);
/// Above any database's, so that the first refresh loads everything, as after a restore.
const UNCONFIRMED: i64 = i64::MAX;

#[derive(Serialize, Deserialize)]
pub(crate) struct SavedSnapshot {
    confirmed_at: Timestamp,
    generation: u16,
    deployments: Vec<(Registry, Vec<Version>, Vec<Upload>)>,
    tokens: HashMap<Digest, Arc<Principal>>,
    held: HeldTraffic,
    policies: HashMap<PromptKey, Policy>,
}

impl SavedSnapshot {
    /// With the keys that opened it. An error says why there is none to start from.
    pub fn read(settings: &Settings, now: Timestamp) -> io::Result<(Self, Keyring)> {
        let keys = Keyring::read(&settings.key_file)?;
        let saved: Self = SavedFile::snapshot(settings).read(&keys)?;
        if saved.confirmed_at + settings.snapshot.max_age.0 <= now {
            let at = saved.confirmed_at.readable();
            return Err(io::Error::other(format!(
                "it is of {at}, which is older than snapshot.max-age"
            )));
        }
        keys.put_in_force(saved.generation);
        Ok((saved, keys))
    }

    fn of(snapshot: &Snapshot, confirmed_at: Timestamp, generation: u16) -> Self {
        let upload = |bundle: &Arc<Bundle>| Registered::Runnable(bundle.clone()).to_upload();
        let deployment = |it: &Arc<Deployment>| {
            (it.registry.clone(), it.versions.clone(), it.bundles.values().map(upload).collect())
        };
        Self {
            confirmed_at,
            generation,
            deployments: snapshot.deployments.values().map(deployment).collect(),
            tokens: snapshot.tokens.clone(),
            held: snapshot.held.clone(),
            policies: (snapshot.monitoring.iter())
                .map(|(key, it)| (key.clone(), it.policy.clone()))
                .collect(),
        }
    }
}

impl Snapshots {
    /// Each bundle is verified again, as one from the database is.
    pub(crate) fn start_from(&self, saved: SavedSnapshot) {
        let SavedSnapshot { confirmed_at, deployments, tokens, held, policies, .. } = saved;
        let compile = |upload: Upload| {
            upload.verify_stored().bundle().map(|it| (it.version().clone(), it.clone()))
        };
        let deployment = |(registry, versions, uploads): (Registry, _, Vec<Upload>)| {
            let bundles = uploads.into_iter().filter_map(compile).collect();
            (registry.key.clone(), Arc::new(Deployment::new(registry, bundles, versions)))
        };
        let deployments = deployments.into_iter().map(deployment).collect();
        let monitoring = (policies.into_iter())
            .filter_map(|(key, policy)| Some((key, Arc::new(Monitoring::of(policy)?))))
            .collect();
        self.current.store(Arc::new(Snapshot {
            revision: UNCONFIRMED,
            deployments,
            tokens,
            held,
            monitoring,
        }));
        let saved = Some((UNCONFIRMED, confirmed_at));
        *self.freshness.lock() =
            Freshness { confirmed_at: Some(confirmed_at), is_failing: true, saved };
    }

    /// Brings the file up to date, if it is behind.
    pub async fn save_snapshot(&self) -> Result<()> {
        // In this order, so that the time is never later than the snapshot.
        let Freshness { confirmed_at, saved, .. } = *self.freshness.lock();
        let (snapshot, max_age) = (self.current(), self.settings.snapshot.max_age.0);
        let Some(at) = confirmed_at.filter(|_| self.settings.keeps_snapshot()) else {
            return Ok(());
        };
        let revision = snapshot.revision;
        if saved
            .is_some_and(|(had, since)| had == revision && at < since + RENEWAL.min(max_age / 10))
        {
            return Ok(());
        }
        let (file, keys) = (SavedFile::snapshot(&self.settings), self.database.keys()?.clone());
        let write = move || file.write(&SavedSnapshot::of(&snapshot, at, keys.in_force()), &keys);
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)??;
        self.freshness.lock().saved = Some((revision, at));
        Ok(())
    }
}
