//! The inspector's queue, and its results.

use std::collections::BTreeSet;

use domain::Timestamp;
use domain::access::Reach;
use domain::evidence::Package;
use domain::inspection::{Check, INSPECTOR, Inspection, Outcome};
use engine::prompt::RulingResult;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::{Database, Tx};
use super::log;
use super::period::TOTAL;
use super::query::{indexed, row, sql, to_body};
use crate::platform::Result;

pub(crate) const LOCK: &str = "inspection";
const RESULTS_KEPT: usize = 2;
const VERSION: i64 = INSPECTOR as i64;

row! {
    /// A package by its columns, as text: a row that someone altered must not stop the queue.
    #[derive(Debug, Clone)]
    pub(crate) struct DuePackage {
        pub leaf_index: i64,
        pub package_id: String,
        pub prompt_key: String,
        pub scope: String, pub version: String, captured_at: i64,
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SavedInspection {
    pub inspected_at: Timestamp,
    pub trigger: Trigger,
    pub actor: Option<String>,
    #[serde(flatten)]
    pub inspection: Inspection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Trigger {
    Auto,
    Operator,
}

const DUE: &str =
    "SELECT leaf_index, package_id, prompt_key, scope, version, captured_at FROM packages";

/// With the log's lock too: all who write packages add to the same counts, and could deadlock.
pub(crate) async fn write(database: &Database) -> Result<Tx> {
    let mut tx = database.write(LOCK).await?;
    tx.lock(log::LOCK).await?;
    Ok(tx)
}

/// New packages first, oldest of them first, and then an older inspector's.
pub(crate) async fn due(tx: &mut Tx, count: usize) -> Result<Vec<DuePackage>> {
    let query = sql(DUE).push(" WHERE inspected_by <", VERSION);
    query.push(" ORDER BY inspected_by, leaf_index LIMIT", count).all(tx).await
}

pub(crate) async fn named(tx: &mut Tx, package_id: &str) -> Result<Option<DuePackage>> {
    sql(DUE).push(" WHERE package_id =", package_id).optional(tx).await
}

pub(super) async fn backlog(tx: &mut Tx, reach: &Reach) -> Result<i64> {
    let query = sql(TOTAL).push(" FROM package_counts WHERE inspected_by <", VERSION);
    let rows = if matches!(reach, Reach::Everything) {
        " AND prompt_key = ''"
    } else {
        " AND prompt_key <> ''"
    };
    query.then(rows).within(reach).scalar(tx).await
}

pub(crate) async fn pass_over(tx: &mut Tx, due: &DuePackage) -> Result<()> {
    let update = sql("UPDATE packages SET inspected_by = $1 WHERE leaf_index = $2");
    update.with((VERSION, due.leaf_index)).run(tx).await
}

/// Newest first.
pub(crate) async fn history(tx: &mut Tx, leaf_index: i64) -> Result<Vec<SavedInspection>> {
    let query = sql("SELECT body FROM inspections WHERE leaf_index = $1").bind(leaf_index);
    let row = query.optional::<(String,)>(tx).await?;
    Ok(row.and_then(|(body,)| serde_json::from_str(&body).ok()).unwrap_or_default())
}

/// False if the package has gone meanwhile or, for the job, has been inspected meanwhile.
pub(crate) async fn save(
    tx: &mut Tx,
    due: &DuePackage,
    package: Option<&Package>,
    result: &SavedInspection,
) -> Result<bool> {
    let (resource, found) = (package.and_then(resource), &result.inspection);
    let ruling = package.and_then(|it| it.outcome.minimum_action.as_ref());
    let update = sql("UPDATE packages
         SET inspected_by = $1, verdict = $2, outcomes = $3, clean = $4, ruling = $5
         WHERE leaf_index = $6");
    let (index, ruling) = (due.leaf_index, ruling.map(|ruling| ruling.result));
    let is_clean = found.verdict.is_clean() && ruling.is_none_or(|it| it == RulingResult::Met);
    let update = update.with((VERSION, found.verdict.to_string(), letters(found)));
    let update =
        update.with((is_clean, ruling.map(|it| it.to_string()).unwrap_or_default(), index));
    let only_once = (result.trigger == Trigger::Auto).then_some(VERSION);
    if update.and("inspected_by <", only_once).execute(tx).await? == 0 {
        return Ok(false);
    }

    let newest = SavedInspection { inspection: found.clone().without_quotes(), ..result.clone() };
    let kept = std::iter::once(newest).chain(history(tx, index).await?).take(RESULTS_KEPT);
    let upsert = sql("INSERT INTO inspections (leaf_index, body) VALUES ($1, $2)
         ON CONFLICT (leaf_index) DO UPDATE SET body = $2");
    upsert.with((index, to_body(&kept.collect::<Vec<_>>())?)).execute(tx).await?;

    sql("DELETE FROM findings WHERE leaf_index = $1").bind(index).execute(tx).await?;
    let places = found.findings.iter().map(|f| (f.check_code, f.outcome, &f.block, &f.entry));
    for (check, outcome, block, entry) in places.collect::<BTreeSet<_>>() {
        let insert = sql("INSERT INTO findings
             (leaf_index, captured_at, prompt_key, check_code, outcome, block, entry, resource)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)");
        let insert = insert.with((index, due.captured_at, due.prompt_key.as_str()));
        let insert = insert.with((check.to_string(), outcome.to_string()));
        insert.with((block.clone(), entry.clone(), indexed(resource.clone()))).execute(tx).await?;
    }
    Ok(true)
}

/// In the `outcomes` column a check's place is its rank, so a new check must be added last.
fn letters(found: &Inspection) -> String {
    let outcome = |check: Check| found.tally(check).and_then(|tally| tally.outcome());
    Check::all().map(|check| outcome(check).map_or('-', letter)).collect()
}

fn letter(outcome: Outcome) -> char {
    match outcome {
        Outcome::Matched => 'm',
        Outcome::Unverifiable => 'u',
        Outcome::Mismatch => 'x',
    }
}

pub(super) fn outcomes(letters: &str) -> impl Iterator<Item = (Check, Outcome)> {
    Check::all().zip(letters.chars()).filter_map(|(check, written)| {
        let mut all = [Outcome::Matched, Outcome::Unverifiable, Outcome::Mismatch].into_iter();
        Some((check, all.find(|&outcome| letter(outcome) == written)?))
    })
}

/// For `outcomes LIKE`.
pub(super) fn pattern(check: Check, outcome: Outcome) -> String {
    format!("{}{}%", "_".repeat(check as usize), letter(outcome))
}

pub(super) fn any_check(outcome: Outcome) -> String {
    format!("%{}%", letter(outcome))
}

/// What the request was about, as the dashboard groups by it.
fn resource(package: &Package) -> Option<String> {
    let event = &package.subject.event;
    let named = event.resource_uri.as_ref().or(event.resource_id.as_ref())?;
    Some(engine::text::excerpt(named, 200).replace('\0', "\u{fffd}"))
}
