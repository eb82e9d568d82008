//! What the board shows beside the releases: how each version has fared, and which scopes exist.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::{PromptKey, Scope, Version};
use schemars::JsonSchema;
use serde::Serialize;

use crate::store::{parsed, sql};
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
        let failed = sql("SELECT version, COUNT(*) FROM packages
             WHERE verdict = 'FAIL' AND prompt_key = $1 AND captured_at >= $2 GROUP BY 1");
        for (version, count) in
            failed.bind(key).bind(self.now() - LATELY).all::<(String, i64)>(&mut tx).await?
        {
            all.entry(parsed(&version)?).or_default().failed_inspections = count;
        }
        Ok(all)
    }

    /// Each key with each scope in which it has a release.
    pub async fn scopes(&self) -> Result<Vec<(PromptKey, Scope)>> {
        let query = sql("SELECT DISTINCT prompt_key, scope FROM releases");
        let rows: Vec<(String, String)> = query.all(&mut self.database.read().await?).await?;
        let read = |(key, scope): &(String, String)| Ok((parsed(key)?, parsed(scope)?));
        let mut all: Vec<(PromptKey, Scope)> = rows.iter().map(read).collect::<Result<_>>()?;
        all.sort();
        Ok(all)
    }
}
