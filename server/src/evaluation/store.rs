use domain::evaluation::{
    Case, CaseResult, Evaluation, Grade, Measurements, Policy, RunStatus, Suite,
};
use domain::{Digest, PromptKey, Timestamp};

use super::{CaseFilter, EvaluationsQuery};
use crate::Result;
use crate::store::{Query, Tx, parsed, sql, to_body};

pub async fn measurements(tx: &mut Tx, key: &PromptKey) -> Result<Measurements> {
    let ended = sql("SELECT body FROM evaluations WHERE prompt_key = $1 AND status <> 'RUNNING'
         ORDER BY updated_at DESC, id DESC");
    Ok(Measurements {
        policy: policy(tx, key).await?,
        suite_hash: suite_hash(tx, key).await?,
        evaluations: ended.bind(key).bodies(tx).await?,
    })
}

pub async fn policy(tx: &mut Tx, key: &PromptKey) -> Result<Policy> {
    Ok(sql("SELECT body FROM policies WHERE prompt_key = $1")
        .bind(key)
        .body(tx)
        .await?
        .unwrap_or_default())
}

pub async fn put_policy(tx: &mut Tx, key: &PromptKey, policy: &Policy) -> Result<()> {
    let upsert = "INSERT INTO policies (prompt_key, body) VALUES ($1, $2) ON CONFLICT (prompt_key) DO UPDATE SET body = $2";
    sql(upsert).bind(key).bind(to_body(policy)?).execute(tx).await.map(drop)
}

pub async fn suite_hash(tx: &mut Tx, key: &PromptKey) -> Result<Option<Digest>> {
    let row = sql("SELECT suite_hash FROM suites WHERE prompt_key = $1")
        .bind(key)
        .optional::<(String,)>(tx)
        .await?;
    row.map(|(hash,)| parsed(&hash)).transpose()
}

pub async fn cases(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Case>> {
    Ok(sql("SELECT body FROM suites WHERE prompt_key = $1")
        .bind(key)
        .body(tx)
        .await?
        .unwrap_or_default())
}

pub async fn put_suite(tx: &mut Tx, key: &PromptKey, suite: &Suite) -> Result<()> {
    sql("INSERT INTO suites (prompt_key, suite_hash, body) VALUES ($1, $2, $3)
         ON CONFLICT (prompt_key) DO UPDATE SET suite_hash = $2, body = $3")
    .bind(key)
    .bind(suite.hash())
    .bind(to_body(&suite.cases())?)
    .execute(tx)
    .await
    .map(drop)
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
    .bind(id)
    .bind(&run.prompt_key)
    .bind(&run.candidate.prompt_version)
    .bind(run.status.to_string())
    .bind(run.finished_at.unwrap_or(run.started_at))
    .bind(to_body(run)?)
    .execute(tx)
    .await
    .map(drop)
}

pub async fn run(tx: &mut Tx, id: &str) -> Result<Option<Evaluation>> {
    sql("SELECT body FROM evaluations WHERE evaluation_id = $1").bind(id).body(tx).await
}

pub async fn running(tx: &mut Tx, id: &str) -> Result<Option<Evaluation>> {
    Ok(run(tx, id).await?.filter(|run| run.status == RunStatus::Running))
}

pub async fn running_of(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Evaluation>> {
    let query = sql("SELECT body FROM evaluations WHERE prompt_key = $1 AND status = 'RUNNING'");
    query.bind(key).bodies(tx).await
}

/// The ids of the jobs that are not over, and whose lease no node holds.
pub async fn unattended(tx: &mut Tx, now: Timestamp) -> Result<Vec<String>> {
    let query = sql("SELECT evaluation_id FROM evaluations WHERE status = 'RUNNING'
         UNION SELECT replay_id FROM replays WHERE status = 'RUNNING'
         EXCEPT SELECT name FROM leases WHERE expires_at > $1");
    Ok(query.bind(now).all(tx).await?.into_iter().map(|(id,)| id).collect())
}

/// Newest first.
pub async fn latest_runs(
    tx: &mut Tx,
    asked: &EvaluationsQuery,
    count: usize,
) -> Result<Vec<Evaluation>> {
    let mut query = sql("SELECT body FROM evaluations WHERE TRUE")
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
    insert.bind(id).bind(to_body(&plan)?).execute(tx).await.map(drop)
}

pub async fn plan(tx: &mut Tx, id: &str) -> Result<Vec<Case>> {
    let query = sql("SELECT body FROM evaluation_plans WHERE evaluation_id = $1");
    Ok(query.bind(id).body(tx).await?.unwrap_or_default())
}

pub async fn add_result(tx: &mut Tx, id: &str, result: &CaseResult) -> Result<()> {
    sql("INSERT INTO evaluation_cases (evaluation_id, number, missed, flipped, probe, body)
         VALUES ($1, $2, $3, $4, $5, $6)")
    .bind(id)
    .bind(result.number)
    .bind(result.candidate.grade != Grade::Passed)
    .bind(result.shift().is_some())
    .bind(result.probe)
    .bind(to_body(result)?)
    .execute(tx)
    .await
    .map(drop)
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

fn of_results(select: &'static str, id: &str, only: Option<CaseFilter>) -> Query {
    sql(select).push(" FROM evaluation_cases WHERE evaluation_id =", id).then(match only {
        Some(CaseFilter::Missed) => " AND missed",
        Some(CaseFilter::Flipped) => " AND flipped",
        Some(CaseFilter::Probes) => " AND probe",
        None => "",
    })
}
