//! What each version is made of, and what it has used on all nodes.

use std::collections::BTreeMap;
use std::sync::Arc;

use domain::access::Principal;
use domain::usage::{Figures, Purpose, Tally};
use domain::{Digest, PromptKey, Scope, ShortHash, Version};
use engine::prompt::ModelName;
use engine::registry::State;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::platform::{MemoryBudget, Result};
use crate::shared::Snapshots;
use crate::shared::telemetry::Telemetry;
use crate::store::{self, Database, Tx};

#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct UsageQuery {
    /// None means all.
    pub prompt_key: Option<PromptKey>,
    /// The `next` of the page before. A page holds the rows of 50 prompts.
    pub after: Option<PromptKey>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct UsagePage {
    pub rows: Vec<UsageRow>,
    /// None on the last page.
    pub next: Option<PromptKey>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct UsageRow {
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    pub bundle_hash: Digest,
    /// In the global scope. The figures cover every scope.
    pub state: State,
    pub model: Option<ModelName>,
    /// Empty for a version whose content is missing or damaged.
    pub pins: IndexMap<String, ShortHash>,
    #[serde(flatten)]
    pub total: Figures,
    pub by_purpose: BTreeMap<Purpose, Figures>,
}

pub struct UsageReports {
    pub(crate) database: Database,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) memory: Arc<MemoryBudget>,
}

impl UsageReports {
    /// By key, and within a key the newest version first.
    pub async fn usage(&self, by: &Principal, asked: &UsageQuery) -> Result<UsagePage> {
        let (keys, next) = self
            .snapshots
            .page_of_keys(by, asked.prompt_key.as_ref(), asked.after.as_ref())
            .await?;
        let mut tx = self.database.read().await?;
        let mut rows = Vec::new();
        for key in &keys {
            rows.extend(rows_of(&mut tx, key).await?);
        }
        Ok(UsagePage { rows, next })
    }

    pub async fn usage_of(&self, by: &Principal, key: &PromptKey) -> Result<Vec<UsageRow>> {
        by.require_sight(key)?;
        rows_of(&mut self.database.read().await?, key).await
    }
}

async fn rows_of(tx: &mut Tx, key: &PromptKey) -> Result<Vec<UsageRow>> {
    let registry = store::releases::require(tx, key).await?;
    let tallies = store::usage::of_key(tx, key).await?;
    let versions = store::bundles::all(tx, key).await?.into_iter().rev();
    let rows = versions.map(|(version, registered)| {
        let (mut total, mut by_purpose) = (Tally::default(), BTreeMap::new());
        for (_, purpose, tally) in tallies.iter().filter(|(of, ..)| *of == version) {
            total.add(tally);
            by_purpose.insert(*purpose, tally.figures());
        }
        let bundle = registered.bundle();
        UsageRow {
            prompt_key: key.clone(),
            bundle_hash: registered.manifest().bundle_hash,
            state: registry.state(&Scope::global(), &version),
            prompt_version: version,
            model: bundle.and_then(|bundle| bundle.model().model.clone()),
            pins: bundle.map(|bundle| bundle.pins()).unwrap_or_default(),
            total: total.figures(),
            by_purpose,
        }
    });
    Ok(rows.collect())
}
