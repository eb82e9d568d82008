//! The inspector's queue, and its results.

use std::collections::{BTreeMap, BTreeSet};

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
use super::query::{Argument, Statement, indexed, row, sql, to_body};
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

/// A range of the log, whose due packages one node at a time works through.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LogRange {
    first: i64,
    /// The inspector that saw them last.
    inspected_by: i64,
}

impl LogRange {
    const LEAVES: i64 = 1000;

    pub fn lease_name(self) -> String {
        format!("{LOCK} {}", self.first)
    }

    fn add_ends(self, query: Statement) -> Statement {
        query.push(" BETWEEN", self.first).push(" AND", self.first.saturating_add(Self::LEAVES - 1))
    }
}

/// New packages first, oldest of them first, and then an older inspector's.
pub(crate) async fn next_range(tx: &mut Tx, taken: &[LogRange]) -> Result<Option<LogRange>> {
    let query =
        sql("SELECT leaf_index, inspected_by FROM packages").push(" WHERE inspected_by <", VERSION);
    let elsewhere =
        |query: Statement, it: &LogRange| it.add_ends(query.then(" AND leaf_index NOT"));
    let query =
        taken.iter().fold(query, elsewhere).then(" ORDER BY inspected_by, leaf_index LIMIT 1");
    let first: Option<(i64, i64)> = query.optional(tx).await?;
    Ok(first.map(|(index, inspected_by)| LogRange {
        first: index.saturating_sub(index.rem_euclid(LogRange::LEAVES)),
        inspected_by,
    }))
}

/// Oldest first.
pub(crate) async fn due(tx: &mut Tx, within: LogRange, count: usize) -> Result<Vec<DuePackage>> {
    let query = sql(DUE).push(" WHERE inspected_by =", within.inspected_by);
    let query = within.add_ends(query.then(" AND leaf_index"));
    query.push(" ORDER BY leaf_index LIMIT", count).all(tx).await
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

pub(crate) async fn pass_over(tx: &mut Tx, due: &[DuePackage]) -> Result<()> {
    let update = sql("UPDATE packages SET inspected_by = $1 WHERE leaf_index IN").bind(VERSION);
    update.list(due.iter().map(|it| it.leaf_index)).run(tx).await
}

/// Newest first.
pub(crate) async fn history(tx: &mut Tx, leaf_index: i64) -> Result<Vec<SavedInspection>> {
    let query = sql("SELECT body FROM inspections WHERE leaf_index = $1").bind(leaf_index);
    Ok(read_history(query.column::<String>(tx).await?.first()))
}

fn read_history(body: Option<&String>) -> Vec<SavedInspection> {
    body.and_then(|body| serde_json::from_str(body).ok()).unwrap_or_default()
}

/// One package's result, on its way to be saved.
pub(crate) struct Inspected<'a> {
    pub due: &'a DuePackage,
    pub package: Option<&'a Package>,
    pub result: &'a SavedInspection,
}

/// What a package's own row says of its result. Most of a batch have the same.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Marks {
    verdict: String,
    outcomes: String,
    is_clean: bool,
    ruling: String,
    only_once: bool,
}

impl Inspected<'_> {
    fn marks(&self) -> Marks {
        let found = &self.result.inspection;
        let ruling =
            self.package.and_then(|it| it.outcome.minimum_action.as_ref()).map(|it| it.result);
        Marks {
            verdict: found.verdict.to_string(),
            outcomes: letters(found),
            is_clean: found.verdict.is_clean() && ruling.is_none_or(|it| it == RulingResult::Met),
            ruling: ruling.map(|it| it.to_string()).unwrap_or_default(),
            only_once: self.result.trigger == Trigger::Auto,
        }
    }

    fn finding_rows(&self) -> impl Iterator<Item = [Argument; 8]> {
        let (due, resource) = (self.due, self.package.and_then(resource));
        let findings = self.result.inspection.findings.iter();
        let places: BTreeSet<_> =
            findings.map(|f| (f.check_code, f.outcome, &f.block, &f.entry)).collect();
        places.into_iter().map(move |(check, outcome, block, entry)| {
            [
                due.leaf_index.into(),
                due.captured_at.into(),
                due.prompt_key.as_str().into(),
                check.to_string().into(),
                outcome.to_string().into(),
                block.clone().into(),
                entry.clone().into(),
                indexed(resource.clone()),
            ]
        })
    }
}

/// Returns them without those that have gone meanwhile or, for the job, have been inspected meanwhile.
pub(crate) async fn save<'a>(
    tx: &mut Tx,
    mut all: Vec<Inspected<'a>>,
) -> Result<Vec<Inspected<'a>>> {
    let (mut alike, mut marked) = (BTreeMap::<Marks, Vec<i64>>::new(), BTreeSet::<i64>::new());
    all.iter().for_each(|it| alike.entry(it.marks()).or_default().push(it.due.leaf_index));
    for (Marks { verdict, outcomes, is_clean, ruling, only_once }, indexes) in alike {
        let update = sql("UPDATE packages
             SET inspected_by = $1, verdict = $2, outcomes = $3, clean = $4, ruling = $5
             WHERE leaf_index IN");
        let update = update.with((VERSION, verdict, outcomes, is_clean, ruling)).list(indexes);
        // As an expression, or the index of all that are due is chosen over these few.
        let update = update.and("inspected_by + 0 <", only_once.then_some(VERSION));
        marked.extend(update.then(" RETURNING leaf_index").column::<i64>(tx).await?);
    }
    all.retain(|it| marked.contains(&it.due.leaf_index));

    let earlier = sql("DELETE FROM inspections WHERE leaf_index IN").list(marked.iter().copied());
    let earlier: BTreeMap<i64, String> =
        earlier.then(" RETURNING leaf_index, body").all(tx).await?.into_iter().collect();
    let mut rows = Vec::new();
    for Inspected { due, result, .. } in &all {
        let newest = SavedInspection {
            inspection: result.inspection.clone().without_quotes(),
            ..(*result).clone()
        };
        let kept: Vec<_> = [newest]
            .into_iter()
            .chain(read_history(earlier.get(&due.leaf_index)))
            .take(RESULTS_KEPT)
            .collect();
        rows.push([due.leaf_index.into(), to_body(&kept)?.into()]);
    }
    sql("INSERT INTO inspections (leaf_index, body)").insert(tx, rows).await?;

    sql("DELETE FROM findings WHERE leaf_index IN").list(marked).run(tx).await?;
    let insert = sql("INSERT INTO findings
         (leaf_index, captured_at, prompt_key, check_code, outcome, block, entry, resource)");
    insert.insert(tx, all.iter().flat_map(Inspected::finding_rows).collect()).await?;
    Ok(all)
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
