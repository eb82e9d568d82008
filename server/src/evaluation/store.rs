use domain::evaluation::{Case, CaseResult, Evaluation, Measurements, Policy, RunStatus, Suite};
use domain::{Digest, PromptKey, Timestamp};

use crate::Result;
use crate::store::{Tx, from_body, parsed, sql, to_body};

pub async fn measurements(tx: &mut Tx, key: &PromptKey) -> Result<Measurements> {
    let finished = sql(
        "SELECT body FROM evaluations WHERE prompt_key = $1 AND status = $2 ORDER BY updated_at DESC, id DESC",
    );
    Ok(Measurements {
        policy: policy(tx, key).await?,
        suite_hash: suite_hash(tx, key).await?,
        evaluations: finished.bind(key).bind(RunStatus::Finished.to_string()).bodies(tx).await?,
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

pub async fn put_run(tx: &mut Tx, run: &Evaluation, at: Timestamp) -> Result<()> {
    sql("INSERT INTO evaluations (evaluation_id, prompt_key, status, updated_at, body) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (evaluation_id) DO UPDATE SET status = $3, updated_at = $4, body = $5")
    .bind(run.evaluation_id.as_str())
    .bind(&run.prompt_key)
    .bind(run.status.to_string())
    .bind(at)
    .bind(to_body(run)?)
    .execute(tx)
    .await
    .map(drop)
}

/// A run, and when it was last written.
pub async fn run(tx: &mut Tx, id: &str) -> Result<Option<(Evaluation, Timestamp)>> {
    let query = sql("SELECT body, updated_at FROM evaluations WHERE evaluation_id = $1");
    query.bind(id).optional(tx).await?.map(dated).transpose()
}

/// Newest first.
pub async fn latest_runs(tx: &mut Tx, key: &PromptKey) -> Result<Vec<(Evaluation, Timestamp)>> {
    let query = sql(
        "SELECT body, updated_at FROM evaluations WHERE prompt_key = $1 ORDER BY id DESC LIMIT 100",
    );
    query.bind(key).all(tx).await?.into_iter().map(dated).collect()
}

fn dated((body, updated_at): (String, i64)) -> Result<(Evaluation, Timestamp)> {
    Ok((from_body(&body)?, Timestamp::from_micros(updated_at)))
}

pub async fn add_result(tx: &mut Tx, id: &str, result: &CaseResult) -> Result<()> {
    let insert =
        sql("INSERT INTO evaluation_cases (evaluation_id, number, body) VALUES ($1, $2, $3)");
    insert.bind(id).bind(result.number).bind(to_body(result)?).execute(tx).await.map(drop)
}

pub async fn results(tx: &mut Tx, id: &str, skip: usize, take: usize) -> Result<Vec<CaseResult>> {
    let query = sql(
        "SELECT body FROM evaluation_cases WHERE evaluation_id = $1 ORDER BY number LIMIT $2 OFFSET $3",
    );
    query.bind(id).bind(take).bind(skip).bodies(tx).await
}
