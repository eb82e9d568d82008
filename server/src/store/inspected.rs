//! The list of inspected packages.

use domain::access::Reach;
use domain::evidence::Stage;
use domain::inspection::{Check, INSPECTOR, Outcome, Verdict};
use domain::{PromptKey, Timestamp, Version};
use engine::input::blank_as_none;
use engine::prompt::RulingResult;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::inspections;
use super::period::{Detail, Period, TOTAL};
use super::query::{Statement, indexed, parsed, sql};
use crate::platform::Result;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct InspectionQuery {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    pub prompt_key: Option<PromptKey>,
    pub prompt_version: Option<Version>,
    #[serde(deserialize_with = "blank_as_none")]
    pub verdict: Option<Verdict>,
    #[serde(deserialize_with = "blank_as_none")]
    pub check_code: Option<Check>,
    /// Of the check, or of the finding. Without it, both kinds of finding count.
    #[serde(deserialize_with = "blank_as_none")]
    pub outcome: Option<Outcome>,
    pub block: Option<String>,
    pub entry: Option<String>,
    pub resource: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub minimum_action: Option<RulingResult>,
    /// From 0.
    pub page: Option<usize>,
    pub size: Option<usize>,
    /// The prompts that the caller may see.
    #[serde(skip)]
    pub reach: Reach,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct InspectedPage {
    pub total: i64,
    pub page: usize,
    pub size: usize,
    pub rows: Vec<InspectedRow>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct InspectedRow {
    pub package_id: String,
    pub captured_at: Timestamp,
    pub prompt_key: String,
    pub prompt_version: String,
    pub stage: Stage,
    pub verdict: Verdict,
    pub mismatched_checks: Vec<Check>,
    pub unverifiable_checks: Vec<Check>,
}

impl InspectionQuery {
    pub fn period(&self) -> Period {
        Period {
            from: self.from,
            to: self.to,
            prompt_key: self.prompt_key.clone(),
            reach: self.reach.clone(),
        }
    }

    fn needs_findings(&self) -> bool {
        [&self.block, &self.entry, &self.resource].into_iter().any(Option::is_some)
            || (self.outcome.is_some_and(|it| it != Outcome::Matched) && self.check_code.is_none())
    }

    fn total(&self, ends: (Timestamp, Timestamp)) -> Statement {
        if self.needs_findings() {
            return self.select("SELECT COUNT(*)", ends);
        }
        let detail = if self.prompt_version.is_some() { Detail::Versions } else { Detail::None };
        self.filter(self.period().counts(sql(TOTAL), ends, detail))
    }

    fn select(&self, columns: &'static str, ends: (Timestamp, Timestamp)) -> Statement {
        self.filter(self.period().narrow(sql(columns).then(" FROM packages"), ends))
    }

    fn filter(&self, query: Statement) -> Statement {
        let mut query = query
            .and("version =", self.prompt_version.as_ref())
            .and("ruling =", self.minimum_action.map(|ruling| ruling.to_string()))
            .and("verdict =", self.verdict.map(|verdict| verdict.to_string()));
        if let Some(check) = self.check_code {
            let either =
                self.outcome.map_or([Outcome::Mismatch, Outcome::Unverifiable], |o| [o; 2]);
            let [one, other] = either.map(|outcome| inspections::pattern(check, outcome));
            query =
                query.push(" AND (outcomes LIKE", one).push(" OR outcomes LIKE", other).then(")");
        }
        // What matches leaves no finding to go by.
        if self.check_code.is_none() && self.outcome == Some(Outcome::Matched) {
            query = query.push(" AND outcomes LIKE", inspections::any_check(Outcome::Matched));
        }
        if self.needs_findings() {
            query = (query.then(" AND leaf_index IN (SELECT leaf_index FROM findings WHERE TRUE"))
                .and("check_code =", self.check_code.map(|check| check.to_string()))
                .and("outcome =", self.outcome.map(|outcome| outcome.to_string()))
                .and("block =", self.block.clone())
                .and("entry =", self.entry.clone())
                .and("resource =", self.resource.clone().map(indexed))
                .then(")");
        }
        query
    }
}

/// Newest first.
pub async fn inspected(
    tx: &mut Tx,
    asked: &InspectionQuery,
    now: Timestamp,
) -> Result<InspectedPage> {
    let ends = asked.period().ends(now)?;
    let (page, size) = (asked.page.unwrap_or(0), asked.size.unwrap_or(20).clamp(1, 200));
    let (total,) = asked.total(ends).one(tx).await?;
    let columns = "SELECT package_id, captured_at, prompt_key, version, stage, verdict, outcomes";
    // Each is the order of the index that serves. They differ only while calls overlap.
    let query = asked.select(columns, ends).then(match (&asked.prompt_key, asked.verdict) {
        (Some(_), None) => " ORDER BY leaf_index DESC",
        _ => " ORDER BY captured_at DESC, leaf_index DESC",
    });
    // Without this, a search for what is rare would go on through all that is not.
    let skipped = page.saturating_mul(size);
    let left = usize::try_from(total).unwrap_or(0).saturating_sub(skipped);
    let query = query.push(" LIMIT", size.min(left)).push(" OFFSET", skipped);

    let mut rows = Vec::new();
    let found: Vec<(String, i64, String, String, String, String, String)> = query.all(tx).await?;
    for (package_id, at, prompt_key, prompt_version, stage, verdict, outcomes) in found {
        let with = |wanted: Outcome| {
            let all = inspections::outcomes(&outcomes).filter(|(_, outcome)| *outcome == wanted);
            all.map(|(check, _)| check).collect()
        };
        rows.push(InspectedRow {
            package_id,
            captured_at: Timestamp::from_micros(at),
            prompt_key,
            prompt_version,
            stage: parsed(&stage)?,
            verdict: parsed(&verdict)?,
            mismatched_checks: with(Outcome::Mismatch),
            unverifiable_checks: with(Outcome::Unverifiable),
        });
    }
    Ok(InspectedPage { total, page, size, rows })
}

/// Small enough that sealing never waits long for SQLite's one writer.
const BATCH: usize = 500;

#[derive(Debug, Clone, Copy, Serialize, JsonSchema)]
pub struct Progress {
    pub from: Timestamp,
    pub to: Timestamp,
    pub packages: i64,
    /// Those that wait for the job.
    pub uninspected: i64,
}

/// Makes the next batch due, and returns the index of its last package. Verdicts stand until replaced.
pub async fn withdraw(
    tx: &mut Tx,
    period: &Period,
    ends: (Timestamp, Timestamp),
    after: i64,
) -> Result<Option<i64>> {
    let withdraw = sql("UPDATE packages SET inspected_by = 0, clean = FALSE
                 WHERE leaf_index IN (SELECT leaf_index FROM packages");
    let withdraw = period.narrow(withdraw, ends).push(" AND leaf_index >", after);
    let withdraw = withdraw.push(" ORDER BY leaf_index LIMIT", BATCH);
    let done: Vec<(i64,)> = withdraw.then(") RETURNING leaf_index").all(tx).await?;
    Ok(done.into_iter().max().map(|(last,)| last))
}

pub async fn progress(
    tx: &mut Tx,
    period: &Period,
    (from, to): (Timestamp, Timestamp),
) -> Result<Progress> {
    let count = sql(TOTAL)
        .push(", CAST(COALESCE(SUM(packages) FILTER (WHERE inspected_by <", i64::from(INSPECTOR));
    let count = period.counts(count.then("), 0) AS BIGINT)"), (from, to), Detail::None);
    let (packages, uninspected) = count.one(tx).await?;
    Ok(Progress { from, to, packages, uninspected })
}
