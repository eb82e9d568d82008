//! What the board shows beside the releases: how each version has fared, and which scopes exist.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::inspection::Verdict;
use domain::{PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::Serialize;

use crate::store::{Tx, parsed, sql};
use crate::telemetry::{self, Purpose};
use crate::{Result, Services};

const LATELY: Duration = Duration::from_hours(24);

/// Of applications' traffic, in every scope.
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

#[derive(Debug, Clone)]
pub struct FaultyPackages {
    pub key: PromptKey,
    pub version: Version,
    pub verdict: Verdict,
    pub packages: i64,
}

impl Services {
    pub async fn health(&self, key: &PromptKey) -> Result<BTreeMap<Version, Health>> {
        let (mut tx, mut all) = (self.database.read().await?, BTreeMap::<Version, Health>::new());
        for (version, purpose, tally) in telemetry::store::of_key(&mut tx, key).await? {
            if matches!(purpose, Purpose::Gateway | Purpose::Render) {
                let (health, figures) = (all.entry(version).or_default(), tally.figures());
                health.requests += figures.assemblies;
                health.calls += figures.calls;
                health.failed_calls += figures.failed_calls;
            }
        }
        for found in faulty(&mut tx, self.now(), Some(key)).await? {
            if found.verdict == Verdict::Fail {
                all.entry(found.version).or_default().failed_inspections = found.packages;
            }
        }
        Ok(all)
    }

    /// What failed its inspection, or could not be read, in the last 24 hours.
    pub async fn faulty_packages(&self) -> Result<Vec<FaultyPackages>> {
        faulty(&mut self.database.read().await?, self.now(), None).await
    }

    /// Each key with each scope in which it has a release.
    pub async fn scopes(&self) -> Result<Vec<(PromptKey, Scope)>> {
        let (snapshot, mut all) = (self.fresh_snapshot().await?, Vec::new());
        for (key, deployment) in &snapshot.deployments {
            let releases = deployment.registry.releases.iter();
            all.extend(releases.map(|release| (key.clone(), release.scope.clone())));
        }
        all.sort_unstable();
        all.dedup();
        Ok(all)
    }
}

async fn faulty(
    tx: &mut Tx,
    now: Timestamp,
    key: Option<&PromptKey>,
) -> Result<Vec<FaultyPackages>> {
    let query = sql(
        "SELECT prompt_key, version, verdict, COUNT(*) FROM packages WHERE verdict IN ('FAIL', 'ERROR')",
    );
    // As an expression, or the key's index is chosen over that of the few faults.
    let query = query.push(" AND captured_at >=", now - LATELY).and("prompt_key || '' =", key);
    let rows: Vec<(String, String, String, i64)> =
        query.then(" GROUP BY 3, 1, 2 ORDER BY 4 DESC, 1, 2, 3 LIMIT 50").all(tx).await?;
    let read = |(key, version, verdict, packages): (String, String, String, i64)| {
        Ok(FaultyPackages {
            key: parsed(&key)?,
            version: parsed(&version)?,
            verdict: parsed(&verdict)?,
            packages,
        })
    };
    rows.into_iter().map(read).collect()
}
