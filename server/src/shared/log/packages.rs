//! A package as a person reads it. Each read is logged before anything is shown.

use domain::access::{Permission, Principal};
use domain::evidence::{AccessKind, Fact, Leaf, Package, Provenance, Stage};
use domain::{PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::Serialize;

use super::SignedLog;
use crate::platform::{Error, Result};
use crate::store::{self, Decoder, Proof, Prover, StoredPackage, Tx, from_body, log, parsed};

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
    /// The exports since it was sealed that may hold it, newest first. Only for an auditor or an admin.
    pub exports: Vec<LoggedAct>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct LoggedAct {
    pub index: i64,
    #[serde(flatten)]
    pub leaf: Leaf,
}

impl SignedLog {
    pub async fn package(&self, by: &Principal, id: &str) -> Result<PackageView> {
        let (mut tx, mut decoder) = (self.database.read().await?, Decoder::default());
        let Some(row) = store::packages::get(&mut tx, id).await? else {
            return Err(absence(&mut tx, id).await?);
        };
        by.authorize(
            Permission::ReadText,
            Some(&parsed(&row.prompt_key)?),
            Some(&parsed(&row.scope)?),
        )?;
        let altered = "this package was altered, and can no longer be read";
        let damaged = || Error::unprocessable("PACKAGE_DAMAGED", altered);
        let payload = row.payload(&mut tx, &mut decoder).await?.ok_or_else(damaged)?;
        let package: Package = serde_json::from_str(&payload).map_err(|_| damaged())?;

        let other = if package.stage == Stage::Decision { Stage::Shadow } else { Stage::Decision };
        let pair =
            match store::packages::get(&mut tx, &Package::id_for(&row.request_key, other)).await? {
                Some(pair) => Some(summary(&mut tx, &mut decoder, &pair).await?),
                None => None,
            };
        let mut reads = logged_acts(log::about(&mut tx, id).await?);
        reads.retain(|act| matches!(act.leaf.fact, Fact::Access { .. }));
        let mut exports = logged_acts(log::exports_after(&mut tx, row.leaf_index).await?);
        exports
            .retain(|act| by.may(Permission::Audit) && may_hold(&act.leaf.fact, &row.prompt_key));
        let mut prover = Prover::new(&mut tx).await?;
        let proof = prover.prove(&mut tx, &row, &payload).await?;
        let held = store::holds::is_held(&mut tx, id).await?;
        drop(tx);
        self.log_access(by, AccessKind::Read, id.to_owned()).await?;
        Ok(PackageView { package, pair, proof, held, reads, exports })
    }

    /// Reads a package in order to make a case of it.
    pub async fn package_to_copy(&self, by: &Principal, id: &str) -> Result<PackageView> {
        let view = self.package(by, id).await?;
        let mut tx = self.database.write(log::LOCK).await?;
        if !store::copies::note_copy(&mut tx, id).await? {
            return Err(Error::not_found("PACKAGE_DELETED", "this package has just been deleted"));
        }
        tx.commit().await.map(|()| view)
    }
}

/// Why no package has this id.
async fn absence(tx: &mut Tx, id: &str) -> Result<Error> {
    let Some((index, deletions)) = log::deletions_of(tx, id).await? else {
        return Ok(Error::not_found("UNKNOWN_PACKAGE", "no package has this id"));
    };
    let lawful = logged_acts(deletions).into_iter().find_map(|act| match act.leaf.fact {
        Fact::Deletion { of, cause, .. } if of.contains(&index.unsigned_abs()) => Some(format!(
            "this package was sealed, and deleted by {cause} at {}, as entry {} of the log records",
            act.leaf.at.readable(),
            act.index
        )),
        _ => None,
    });
    let tampered = "this package was sealed and is gone, but the log records no deletion: the database was tampered with";
    Ok(Error::not_found("PACKAGE_DELETED", lawful.as_deref().unwrap_or(tampered)))
}

/// The log has an export's selection in words, which rule a package out only by naming another prompt.
fn may_hold(export: &Fact, key: &str) -> bool {
    let Fact::Access { subject, .. } = export else { return false };
    subject.strip_prefix("prompt ").is_none_or(|rest| rest.split(", ").next() == Some(key))
}

pub(crate) fn logged_acts(rows: Vec<(i64, String)>) -> Vec<LoggedAct> {
    rows.into_iter()
        .filter_map(|(index, leaf)| Some(LoggedAct { index, leaf: from_body(&leaf).ok()? }))
        .collect()
}

pub(crate) async fn summary(
    tx: &mut Tx,
    decoder: &mut Decoder,
    row: &StoredPackage,
) -> Result<PackageRow> {
    let (columns, package) = (row.columns(tx)?, row.package(tx, decoder).await?);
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
