//! Searching and reading packages. Each look is logged before anything is shown.

use domain::access::Principal;
use domain::evidence::{Access, Fact, Leaf, Package, Provenance, Stage};
use domain::input::blank_as_none;
use domain::{PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::codec::Decoder;
use super::proof::{Proof, Prover};
use super::store::{self, Row};
use super::{Counter, holds, log};
use crate::store::{Tx, from_body, sql};
use crate::{Error, Result, Services};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct PackageQuery {
    /// A request id, a correlation id or a package id.
    #[serde(deserialize_with = "blank_as_none", alias = "requestId")]
    pub request: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub user_id: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub tenant_id: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    #[serde(deserialize_with = "blank_as_none")]
    pub registry_scope: Option<Scope>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_version: Option<Version>,
    #[serde(deserialize_with = "blank_as_none")]
    pub stage: Option<Stage>,
    #[serde(deserialize_with = "blank_as_none")]
    pub from: Option<Timestamp>,
    #[serde(deserialize_with = "blank_as_none")]
    pub to: Option<Timestamp>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub size: Option<usize>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct PackagePage {
    pub rows: Vec<PackageRow>,
    pub next: Option<i64>,
}

/// The fields that are None for a damaged package come from its payload.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PackageRow {
    pub package_id: String,
    pub captured_at: Timestamp,
    pub prompt_key: PromptKey,
    pub registry_scope: Scope,
    pub prompt_version: Version,
    pub stage: Stage,
    pub decision: Option<String>,
    pub provenance: Option<Provenance>,
    pub user_id: Option<String>,
    pub tenant_id: Option<String>,
    pub error: Option<String>,
    pub partial: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PackageView {
    pub package: Package,
    /// The shadow of a decision, or the decision of a shadow.
    pub pair: Option<PackageRow>,
    pub proof: Proof,
    pub held: bool,
    /// Who has read it, newest first.
    pub reads: Vec<LoggedAct>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LoggedAct {
    pub index: i64,
    #[serde(flatten)]
    pub leaf: Leaf,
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
    /// Whether the stored tree is the one that was signed.
    pub head_verifies: bool,
    pub checkpoint: String,
    pub public_key: String,
    /// Settings for evidence that name no prompt.
    #[serde(default)]
    pub warnings: Vec<String>,
}

impl Services {
    pub async fn packages(&self, by: &Principal, asked: &PackageQuery) -> Result<PackagePage> {
        check_period(asked.from, asked.to)?;
        self.log_access(by, Access::Search, describe(asked)).await?;
        let size = asked.size.unwrap_or(50).clamp(1, 200);
        let request = asked.request.as_deref().map(|request| self.request_key(request));
        let (mut tx, mut decoder) = (self.database.read().await?, Decoder::default());
        let found = store::search(&mut tx, asked, request.as_deref(), size + 1).await?;
        let mut rows = Vec::new();
        for row in found.iter().take(size) {
            rows.push(summary(&mut tx, &mut decoder, row).await?);
        }
        Ok(PackagePage { rows, next: (found.len() > size).then(|| found[size - 1].leaf_index) })
    }

    pub async fn package(&self, by: &Principal, id: &str) -> Result<PackageView> {
        let (mut tx, mut decoder) = (self.database.read().await?, Decoder::default());
        let Some(row) = store::get(&mut tx, id).await? else {
            return Err(match log::has_package(&mut tx, id).await? {
                true => Error::not_found(
                    "PACKAGE_DELETED",
                    "this package was sealed, and is no longer stored; an export shows whether by policy",
                ),
                false => Error::not_found("UNKNOWN_PACKAGE", "no package has this id"),
            });
        };
        let damaged = || {
            Error::unprocessable(
                "PACKAGE_DAMAGED",
                "this package was altered, and can no longer be read",
            )
        };
        let payload = row.payload(&mut tx, &mut decoder).await?.ok_or_else(damaged)?;
        let package: Package = serde_json::from_str(&payload).map_err(|_| damaged())?;

        let other = if package.stage == Stage::Decision { Stage::Shadow } else { Stage::Decision };
        let pair = match store::get(&mut tx, &Package::id_for(&row.request_key, other)).await? {
            Some(pair) => Some(summary(&mut tx, &mut decoder, &pair).await?),
            None => None,
        };
        let mut reads = logged_acts(log::about(&mut tx, id).await?);
        reads.retain(|act| matches!(act.leaf.fact, Fact::Access { .. }));
        let mut prover = Prover::new(&mut tx, &self.log_key).await?;
        let proof = prover.prove(&mut tx, &row, &payload).await?;
        let held = holds::is_held(&mut tx, id).await?;
        drop(tx);
        self.log_access(by, Access::Read, id.to_owned()).await?;
        Ok(PackageView { package, pair, proof, held, reads })
    }

    /// The latest reads, exports, holds and deletions before an index.
    pub async fn evidence_acts(&self, before: Option<i64>) -> Result<Vec<LoggedAct>> {
        Ok(logged_acts(
            log::acts(&mut self.database.read().await?, before.unwrap_or(i64::MAX), 50).await?,
        ))
    }

    pub async fn evidence_status(&self) -> Result<EvidenceStatus> {
        let warnings = self.settings.evidence_warnings(&self.prompt_keys().await?);
        let [gaps] = self.counts(None, [Counter::Gap]).await?;
        let mut tx = self.database.read().await?;
        let totals =
            sql("SELECT CAST(COALESCE(SUM(packages), 0) AS BIGINT), CAST(COALESCE(SUM(bytes), 0) AS BIGINT)
             FROM package_counts WHERE prompt_key = ''");
        let (packages, package_bytes) = totals.one(&mut tx).await?;
        let (head, key) = (log::head(&mut tx, &self.log_key).await?, self.log_key.public());
        Ok(EvidenceStatus {
            capture_enabled: self.settings.evidence.capture_enabled,
            packages,
            package_bytes,
            database_bytes: tx.database_bytes().await?,
            log_entries: head.tree.size(),
            gaps,
            head_verifies: key.open(&head.note) == Some((&head.tree).into()),
            checkpoint: head.note,
            public_key: key.to_string(),
            warnings,
        })
    }

    pub(crate) async fn log_access(
        &self,
        by: &Principal,
        action: Access,
        subject: String,
    ) -> Result<()> {
        let mut tx = self.database.write(log::LOCK).await?;
        let leaf =
            Leaf::new(self.now(), Fact::Access { action, actor: by.user.to_string(), subject });
        log::append(&mut tx, &self.log_key, &[leaf]).await?;
        tx.commit().await
    }

    /// A misspelt key would hold or export nothing, and seem to have worked.
    pub(super) async fn require_prompt(&self, key: &PromptKey) -> Result<()> {
        self.prompt_keys().await?.contains(key).then_some(()).ok_or_else(|| Error::unknown_key(key))
    }

    /// The random part of a request id. Any other text is left as it is.
    pub(super) fn request_key(&self, request: &str) -> String {
        self.signer.open_request(request).map_or_else(|| request.to_owned(), |id| id.nonce)
    }
}

pub(crate) fn check_period(from: Option<Timestamp>, to: Option<Timestamp>) -> Result<()> {
    if from.zip(to).is_some_and(|(from, to)| from > to) {
        Err(Error::invalid("from: the period ends before it starts"))
    } else {
        Ok(())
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

fn logged_acts(rows: Vec<(i64, String)>) -> Vec<LoggedAct> {
    rows.into_iter()
        .filter_map(|(index, leaf)| Some(LoggedAct { index, leaf: from_body(&leaf).ok()? }))
        .collect()
}

async fn summary(tx: &mut Tx, decoder: &mut Decoder, row: &Row) -> Result<PackageRow> {
    let (columns, package) = (row.columns()?, row.package(tx, decoder).await?);
    let provenance = package.as_ref().map(|package| package.provenance);
    let (event, outcome) =
        package.map(|package| (package.subject.event, package.outcome)).unwrap_or_default();
    Ok(PackageRow {
        package_id: columns.package_id,
        captured_at: columns.captured_at,
        prompt_key: columns.prompt_key,
        registry_scope: columns.scope,
        prompt_version: columns.version,
        stage: columns.stage,
        decision: columns.decision,
        provenance,
        user_id: event.user_id,
        tenant_id: event.tenant_id,
        error: outcome.error,
        partial: outcome.partial,
    })
}
