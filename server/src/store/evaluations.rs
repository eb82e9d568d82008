use domain::access::Reach;
use domain::evaluation::{Case, CaseResult, Evaluation, Grade, Measurements, Policy, RunStatus};
use domain::{PromptKey, Timestamp, Version};
use engine::bundle::Upload;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::EnumString;

use super::database::Tx;
use super::query::{Statement, sql, to_private_body};
use super::suites;
use crate::platform::Result;

/// Only its own id finds a run of a working tree.
const IS_LISTED: &str = " AND NOT EXISTS (SELECT 1 FROM working_trees WHERE working_trees.evaluation_id = evaluations.evaluation_id)";

/// What such a run is made of, besides its plan.
#[derive(Serialize, Deserialize)]
pub struct WorkingTree {
    pub bundle: Upload,
    pub policy: Policy,
}

pub async fn put_working_tree(tx: &mut Tx, id: &str, tree: &WorkingTree) -> Result<()> {
    sql("INSERT INTO working_trees VALUES ($1, $2)")
        .with((id, to_private_body(tree)?))
        .run(tx)
        .await
}

pub async fn working_tree(tx: &mut Tx, id: &str) -> Result<Option<WorkingTree>> {
    sql("SELECT body FROM working_trees WHERE evaluation_id = $1").bind(id).body(tx).await
}

pub async fn measurements(tx: &mut Tx, key: &PromptKey) -> Result<Measurements> {
    let ended = sql("SELECT body FROM evaluations WHERE prompt_key = $1 AND status <> 'RUNNING'");
    let ended = ended.then(IS_LISTED).then(" ORDER BY updated_at DESC, id DESC");
    Ok(Measurements {
        policy: suites::policy(tx, key).await?,
        suite_hash: suites::suite_hash(tx, key).await?,
        evaluations: ended.bind(key).bodies(tx).await?,
    })
}

/// A run that has ended loses its plan.
pub async fn put_run(tx: &mut Tx, run: &Evaluation) -> Result<()> {
    let id = run.evaluation_id.as_str();
    if run.status != RunStatus::Running {
        sql("DELETE FROM evaluation_plans WHERE evaluation_id = $1").bind(id).execute(tx).await?;
    }
    sql("INSERT INTO evaluations (evaluation_id, prompt_key, version, status, updated_at, body)
         VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (evaluation_id) DO UPDATE SET status = $4, updated_at = $5, body = $6")
    .with((id, &run.prompt_key, &run.candidate.prompt_version, run.status.to_string()))
    .with((run.finished_at.unwrap_or(run.started_at), to_private_body(run)?))
    .run(tx)
    .await
}

pub async fn run(tx: &mut Tx, id: &str) -> Result<Option<Evaluation>> {
    sql("SELECT body FROM evaluations WHERE evaluation_id = $1").bind(id).body(tx).await
}

pub async fn running(tx: &mut Tx, id: &str) -> Result<Option<Evaluation>> {
    Ok(run(tx, id).await?.filter(|run| run.status == RunStatus::Running))
}

pub async fn running_of(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Evaluation>> {
    let query = sql("SELECT body FROM evaluations WHERE prompt_key = $1 AND status = 'RUNNING'");
    query.then(IS_LISTED).bind(key).bodies(tx).await
}

/// The ids of the jobs that are not over, and whose lease no node holds.
pub async fn unattended(tx: &mut Tx, now: Timestamp) -> Result<Vec<String>> {
    let query = sql("SELECT evaluation_id FROM evaluations WHERE status = 'RUNNING'
         UNION SELECT replay_id FROM replays WHERE status = 'RUNNING'
         EXCEPT SELECT name FROM leases WHERE expires_at > $1");
    query.bind(now).column(tx).await
}

/// Newest first.
pub async fn latest_runs(
    tx: &mut Tx,
    asked: &EvaluationsQuery,
    reach: &Reach,
    count: usize,
) -> Result<Vec<Evaluation>> {
    let mut query = sql("SELECT body FROM evaluations WHERE TRUE")
        .then(IS_LISTED)
        .within(reach)
        .and("prompt_key =", asked.prompt_key.as_ref())
        .and("version =", asked.prompt_version.as_ref());
    if let Some(id) = asked.before.as_deref() {
        query =
            query.push(" AND id < (SELECT id FROM evaluations WHERE evaluation_id =", id).then(")");
    }
    query.push(" ORDER BY id DESC LIMIT", count).bodies(tx).await
}

pub async fn put_plan(tx: &mut Tx, id: &str, plan: &[Case]) -> Result<()> {
    let insert = sql("INSERT INTO evaluation_plans (evaluation_id, body) VALUES ($1, $2)");
    insert.with((id, to_private_body(&plan)?)).run(tx).await
}

pub async fn plan(tx: &mut Tx, id: &str) -> Result<Vec<Case>> {
    let query = sql("SELECT body FROM evaluation_plans WHERE evaluation_id = $1");
    Ok(query.bind(id).body(tx).await?.unwrap_or_default())
}

pub async fn add_result(tx: &mut Tx, id: &str, result: &CaseResult) -> Result<()> {
    sql("INSERT INTO evaluation_cases (evaluation_id, number, missed, flipped, probe, body)
         VALUES ($1, $2, $3, $4, $5, $6)")
    .with((id, result.number, result.candidate.grade != Grade::Passed))
    .with((result.shift().is_some(), result.probe, to_private_body(result)?))
    .run(tx)
    .await
}

pub async fn results(
    tx: &mut Tx,
    id: &str,
    only: Option<CaseFilter>,
    skip: usize,
    take: usize,
) -> Result<Vec<CaseResult>> {
    let query = of_results("SELECT body", id, only).push(" ORDER BY number LIMIT", take);
    query.push(" OFFSET", skip).bodies(tx).await
}

pub async fn all_results(tx: &mut Tx, id: &str) -> Result<Vec<CaseResult>> {
    results(tx, id, None, 0, usize::MAX).await
}

pub async fn count_results(tx: &mut Tx, id: &str, only: Option<CaseFilter>) -> Result<usize> {
    let (count,): (i64,) = of_results("SELECT COUNT(*)", id, only).one(tx).await?;
    Ok(count.unsigned_abs() as usize)
}

fn of_results(select: &'static str, id: &str, only: Option<CaseFilter>) -> Statement {
    sql(select).push(" FROM evaluation_cases WHERE evaluation_id =", id).then(match only {
        Some(CaseFilter::Missed) => " AND missed",
        Some(CaseFilter::Flipped) => " AND flipped",
        Some(CaseFilter::Probes) => " AND probe",
        None => "",
    })
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct EvaluationsQuery {
    pub prompt_key: Option<PromptKey>,
    pub prompt_version: Option<Version>,
    /// The id of the last run on the page before.
    pub before: Option<String>,
}

impl EvaluationsQuery {
    pub fn of(key: &PromptKey, version: &Version) -> Self {
        Self { prompt_key: Some(key.clone()), prompt_version: Some(version.clone()), before: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, EnumString, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum CaseFilter {
    /// The candidate failed, or gave no answer.
    Missed,
    /// One version passed more often than the other.
    Flipped,
    Probes,
}

/// Of every run.
pub async fn ids(tx: &mut Tx) -> Result<Vec<String>> {
    sql("SELECT evaluation_id FROM evaluations").column(tx).await
}

pub async fn replace_result(tx: &mut Tx, id: &str, result: &CaseResult) -> Result<()> {
    let update =
        sql("UPDATE evaluation_cases SET body = $3 WHERE evaluation_id = $1 AND number = $2");
    update.with((id, result.number, to_private_body(result)?)).run(tx).await
}
