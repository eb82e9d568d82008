//! What the board shows beside the releases: how each version has fared, and which scopes exist.

use std::collections::BTreeMap;

use domain::access::{Permission, Principal, Reach};
use domain::inspection::Verdict;
use domain::release::VersionQuery;
use domain::usage::Purpose;
use domain::{PromptKey, Scope, Version};
use engine::registry::State;
use schemars::JsonSchema;
use serde::Serialize;

use super::Releases;
use crate::platform::{Result, page_size};
use crate::store::{self, FaultyPackages};

/// Of applications' traffic, in every scope whose gate is not open.
#[derive(Debug, Clone, Copy, Default, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    pub requests: u64,
    /// Through the gateway.
    pub calls: u64,
    pub failed_calls: u64,
    /// In the last 24 hours.
    pub failed_inspections: i64,
}

impl Releases {
    pub async fn health(
        &self,
        by: &Principal,
        key: &PromptKey,
    ) -> Result<BTreeMap<Version, Health>> {
        by.require_sight(key)?;
        let (mut tx, mut all) = (self.database.read().await?, BTreeMap::<Version, Health>::new());
        for (version, purpose, tally) in store::usage::of_key(&mut tx, key).await? {
            if matches!(purpose, Purpose::Gateway | Purpose::Render) {
                let (health, figures) = (all.entry(version).or_default(), tally.figures());
                health.requests += figures.assemblies;
                health.calls += figures.calls;
                health.failed_calls += figures.failed_calls;
            }
        }
        for found in
            store::overview::faulty(&mut tx, self.clock.now(), Some(key), &Reach::Everything)
                .await?
        {
            if found.verdict == Verdict::Fail {
                all.entry(found.version).or_default().failed_inspections = found.packages;
            }
        }
        Ok(all)
    }

    /// The worst of what failed its inspection, or could not be read, in the last 24 hours.
    pub async fn faulty_packages(&self, by: &Principal) -> Result<Vec<FaultyPackages>> {
        let (mut tx, reach) = (self.database.read().await?, by.reach(Permission::Read));
        let mut worst = store::overview::faulty(&mut tx, self.clock.now(), None, &reach).await?;
        worst.truncate(page_size(None));
        Ok(worst)
    }

    /// Every release that is in SHADOW.
    pub async fn shadowing(&self, by: &Principal) -> Result<Vec<VersionQuery>> {
        let (snapshot, mut all) = (self.snapshots.fresh_snapshot().await?, Vec::new());
        for (key, deployment) in snapshot.deployments.iter().filter(|(key, _)| by.sees(key)) {
            let releases =
                deployment.registry.releases.iter().filter(|it| it.state == State::Shadow);
            all.extend(releases.map(|it| VersionQuery {
                registry_scope: it.scope.clone(),
                prompt_key: key.clone(),
                prompt_version: it.version.clone(),
            }));
        }
        Ok(all)
    }

    /// Each key with each scope in which it has a release.
    pub async fn scopes(&self, by: &Principal) -> Result<Vec<(PromptKey, Scope)>> {
        let (snapshot, mut all) = (self.snapshots.fresh_snapshot().await?, Vec::new());
        for (key, deployment) in snapshot.deployments.iter().filter(|(key, _)| by.sees(key)) {
            let releases = deployment.registry.releases.iter();
            all.extend(releases.map(|release| (key.clone(), release.scope.clone())));
        }
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }
}
