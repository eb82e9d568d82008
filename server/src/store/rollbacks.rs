//! The table of rollback attempts.

use domain::access::Reach;
use domain::release::{ACTOR, Execution, ExecutionStatus};
use domain::{PromptKey, Scope};

use super::database::Tx;
use super::query::{sql, to_private_body};
use crate::platform::Result;

pub async fn put(tx: &mut Tx, execution: &Execution) -> Result<()> {
    sql("INSERT INTO rollbacks (execution_key, prompt_key, scope, status, body) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (execution_key) DO UPDATE SET status = $4, body = $5")
        .with((execution.execution_key.as_str(), &execution.prompt_key))
        .with((&execution.registry_scope, execution.status.to_string(), to_private_body(execution)?))
    .run(tx).await
}

pub async fn get(tx: &mut Tx, execution_key: &str) -> Result<Option<Execution>> {
    sql("SELECT body FROM rollbacks WHERE execution_key = $1").bind(execution_key).body(tx).await
}

pub async fn latest(tx: &mut Tx, key: &PromptKey, scope: &Scope) -> Result<Vec<Execution>> {
    let query = sql(
        "SELECT body FROM rollbacks WHERE prompt_key = $1 AND scope = $2 ORDER BY id DESC LIMIT 20",
    );
    query.with((key, scope)).bodies(tx).await
}

/// Oldest first.
pub async fn awaiting_review(tx: &mut Tx) -> Result<Vec<Execution>> {
    let status = ExecutionStatus::AwaitingApproval.to_string();
    sql("SELECT body FROM rollbacks WHERE status = $1 ORDER BY id").bind(status).bodies(tx).await
}

pub async fn lately_reviewed(tx: &mut Tx, reach: &Reach) -> Result<Vec<Execution>> {
    sql("SELECT body FROM rollbacks WHERE status IN ($1, $2)")
        .with((ExecutionStatus::Approved.to_string(), ExecutionStatus::Rejected.to_string()))
        .within(reach)
        .then(" ORDER BY id DESC LIMIT 20")
        .bodies(tx)
        .await
}

/// The guard's stops that nobody has rejected.
pub async fn by_the_guard(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Execution>> {
    let query =
        sql("SELECT body FROM rollbacks WHERE prompt_key = $1 AND status IN ($2, $3) ORDER BY id");
    let [waiting, approved] = [ExecutionStatus::AwaitingApproval, ExecutionStatus::Approved];
    let mut stops: Vec<Execution> =
        query.with((key, waiting.to_string(), approved.to_string())).bodies(tx).await?;
    stops.retain(|stop| stop.actor == ACTOR);
    Ok(stops)
}
