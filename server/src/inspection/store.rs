//! The inspector's queue, and its results.

use std::collections::BTreeSet;

use domain::Timestamp;
use domain::inspection::{Check, INSPECTOR, Inspection, Outcome};
use serde::{Deserialize, Serialize};
use sqlx::FromRow;

use crate::Result;
use crate::store::{Tx, sql, to_body};

pub(super) const LOCK: &str = "inspection";
const RESULTS_KEPT: usize = 2;
const VERSION: i64 = INSPECTOR as i64;

/// A package by its columns, as text: a row that someone altered must not stop the queue.
#[derive(Debug, Clone, FromRow)]
pub(super) struct Due {
    pub leaf_index: i64,
    pub package_id: String,
    pub prompt_key: String,
    pub version: String,
    captured_at: i64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Stored {
    pub inspected_at: Timestamp,
    pub trigger: Trigger,
    pub actor: Option<String>,
    #[serde(flatten)]
    pub inspection: Inspection,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Trigger {
    Auto,
    Operator,
}

const DUE: &str = "SELECT leaf_index, package_id, prompt_key, version, captured_at FROM packages";

/// New packages first, oldest of them first. Then those put off, then an older inspector's.
pub(super) async fn due(tx: &mut Tx, now: Timestamp, count: usize) -> Result<Vec<Due>> {
    let query = sql(DUE).push(" WHERE inspected_by <", VERSION).push(" AND inspect_after <=", now);
    query.push(" ORDER BY inspected_by, inspect_after, leaf_index LIMIT", count).all(tx).await
}

pub(super) async fn named(tx: &mut Tx, package_id: &str) -> Result<Option<Due>> {
    sql(DUE).push(" WHERE package_id =", package_id).optional(tx).await
}

pub(super) async fn backlog(tx: &mut Tx) -> Result<i64> {
    let query = sql("SELECT COUNT(*) FROM packages").push(" WHERE inspected_by <", VERSION);
    Ok(query.one::<(i64,)>(tx).await?.0)
}

pub(super) async fn put_off(tx: &mut Tx, due: &Due, until: Timestamp) -> Result<()> {
    let update = sql("UPDATE packages SET inspect_after = $1 WHERE leaf_index = $2");
    update.bind(until).bind(due.leaf_index).execute(tx).await.map(drop)
}

pub(super) async fn pass_over(tx: &mut Tx, due: &Due) -> Result<()> {
    let update = sql("UPDATE packages SET inspected_by = $1 WHERE leaf_index = $2");
    update.bind(VERSION).bind(due.leaf_index).execute(tx).await.map(drop)
}

/// Newest first.
pub(super) async fn history(tx: &mut Tx, leaf_index: i64) -> Result<Vec<Stored>> {
    let query = sql("SELECT body FROM inspections WHERE leaf_index = $1").bind(leaf_index);
    let row = query.optional::<(String,)>(tx).await?;
    Ok(row.and_then(|(body,)| serde_json::from_str(&body).ok()).unwrap_or_default())
}

/// False if the package has gone meanwhile or, for the job, has been inspected meanwhile.
pub(super) async fn save(
    tx: &mut Tx,
    due: &Due,
    result: &Stored,
    resource: Option<&str>,
) -> Result<bool> {
    let (index, found) = (due.leaf_index, &result.inspection);
    let update = sql("UPDATE packages
         SET inspected_by = $1, inspect_after = 0, verdict = $2, outcomes = $3, clean = $4
         WHERE leaf_index = $5");
    let update = update.bind(VERSION).bind(found.verdict.to_string()).bind(letters(found));
    let update = update.bind(found.verdict.is_clean()).bind(index);
    let only_once = (result.trigger == Trigger::Auto).then_some(VERSION);
    if update.and("inspected_by <", only_once).execute(tx).await? == 0 {
        return Ok(false);
    }

    let newest = Stored { inspection: found.clone().without_quotes(), ..result.clone() };
    let kept = std::iter::once(newest).chain(history(tx, index).await?).take(RESULTS_KEPT);
    let upsert = sql("INSERT INTO inspections (leaf_index, body) VALUES ($1, $2)
         ON CONFLICT (leaf_index) DO UPDATE SET body = $2");
    upsert.bind(index).bind(to_body(&kept.collect::<Vec<_>>())?).execute(tx).await?;

    sql("DELETE FROM findings WHERE leaf_index = $1").bind(index).execute(tx).await?;
    let places = found.findings.iter().map(|f| (f.check_code, f.outcome, &f.block, &f.entry));
    for (check, outcome, block, entry) in places.collect::<BTreeSet<_>>() {
        let insert = sql("INSERT INTO findings
             (leaf_index, captured_at, prompt_key, check_code, outcome, block, entry, resource)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8)");
        let insert = insert.bind(index).bind(due.captured_at).bind(due.prompt_key.as_str());
        let insert = insert.bind(check.to_string()).bind(outcome.to_string());
        insert.bind(block.clone()).bind(entry.clone()).bind(resource).execute(tx).await?;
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
