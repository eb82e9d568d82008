//! Searching packages, and the log's status. Each search is logged before anything is shown.

use domain::PromptKey;
use domain::access::{Permission, Principal};
use domain::evidence::AccessKind;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SealedEvidence;
use crate::platform::{Result, check_period, page_size, paged};
use crate::shared::{Counter, LoggedAct, PackageRow, logged_acts, summary};
use crate::store::{self, Decoder, PackageQuery, log};

#[derive(Debug, Serialize, JsonSchema)]
pub struct PackagePage {
    pub rows: Vec<PackageRow>,
    pub next: Option<i64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EvidenceStatus {
    pub capture_enabled: bool,
    pub packages: i64,
    /// Of the compressed payloads.
    pub package_bytes: i64,
    pub database_bytes: i64,
    pub log_entries: u64,
    /// Packages that should have been sealed, and were not.
    pub gaps: i64,
    /// Always true: a node that is killed takes its open calls and its unsaved count with it.
    #[serde(default)]
    pub gaps_are_lower_bound: bool,
    /// Whether the stored tree is the one that was signed.
    pub head_verifies: bool,
    pub checkpoint: String,
    /// The first generation's, which verifies every export.
    pub public_key: String,
    /// Settings for evidence that name no prompt.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl SealedEvidence {
    pub async fn packages(&self, by: &Principal, asked: &PackageQuery) -> Result<PackagePage> {
        by.authorize(
            Permission::ReadText,
            asked.prompt_key.as_ref(),
            asked.registry_scope.as_ref(),
        )?;
        check_period(asked.from, asked.to)?;
        let reach = by.reach(Permission::ReadText);
        self.log.log_access(by, AccessKind::Search, describe(asked)).await?;
        let size = page_size(asked.size);
        let request = asked.request.as_deref().map(|request| self.request_key(request));
        let (mut tx, mut decoder) = (self.database.read().await?, Decoder::default());
        let found =
            store::packages::search(&mut tx, asked, request.as_deref(), &reach, size + 1).await?;
        let ((found, next), mut rows) = (paged(found, size, |row| row.leaf_index), Vec::new());
        for row in &found {
            rows.push(summary(&mut tx, &mut decoder, row).await?);
        }
        Ok(PackagePage { rows, next })
    }

    /// The latest reads, exports, holds and deletions before an index.
    pub async fn evidence_acts(&self, before: Option<i64>) -> Result<Vec<LoggedAct>> {
        Ok(logged_acts(
            log::acts(&mut self.database.read().await?, before.unwrap_or(i64::MAX), 50).await?,
        ))
    }

    pub async fn evidence_status(&self) -> Result<EvidenceStatus> {
        let warnings = self.settings.evidence_warnings(&self.snapshots.prompt_keys().await?);
        let [gaps] = self.counters.counts(None, [Counter::Gap]).await?;
        let mut tx = self.database.read().await?;
        let (packages, package_bytes) = store::packages::count_and_bytes(&mut tx).await?;
        let head = log::head(&mut tx).await?;
        Ok(EvidenceStatus {
            capture_enabled: self.settings.evidence.capture_enabled,
            packages,
            package_bytes,
            database_bytes: tx.database_bytes().await?,
            log_entries: head.tree.size(),
            gaps,
            gaps_are_lower_bound: true,
            head_verifies: head.is_vouched_for(&tx)?,
            checkpoint: head.note,
            public_key: self.keys.require(1)?.signing.public().to_string(),
            warnings,
        })
    }

    /// The random part of a request id. Any other text is left as it is.
    pub(super) fn request_key(&self, request: &str) -> String {
        self.signer.open_request(request).map_or_else(|| request.to_owned(), |id| id.nonce)
    }
}

/// Names the fields that were searched by, without the ids: a leaf can never be erased.
fn describe(asked: &PackageQuery) -> String {
    let ids = [
        ("by request", &asked.request),
        ("by user", &asked.user_id),
        ("by tenant", &asked.tenant_id),
    ];
    let prompt = asked.prompt_key.as_ref().map_or("all prompts", PromptKey::as_str);
    std::iter::once(prompt)
        .chain(ids.into_iter().filter(|(_, id)| id.is_some()).map(|(name, _)| name))
        .collect::<Vec<_>>()
        .join(", ")
}
