//! The table of rollback attempts.

use domain::release::{Execution, ExecutionStatus};
use domain::{PromptKey, Scope};

use crate::Result;
use crate::store::{Tx, sql, to_body};

pub async fn put(tx: &mut Tx, execution: &Execution) -> Result<()> {
    sql("INSERT INTO rollbacks (execution_key, prompt_key, scope, status, body) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (execution_key) DO UPDATE SET status = $4, body = $5")
    .bind(execution.execution_key.as_str())
    .bind(&execution.prompt_key)
    .bind(&execution.registry_scope)
    .bind(execution.status.to_string())
    .bind(to_body(execution)?)
    .execute(tx)
    .await
    .map(drop)
}

pub async fn get(tx: &mut Tx, execution_key: &str) -> Result<Option<Execution>> {
    sql("SELECT body FROM rollbacks WHERE execution_key = $1").bind(execution_key).body(tx).await
}

pub async fn latest(tx: &mut Tx, key: &PromptKey, scope: &Scope) -> Result<Vec<Execution>> {
    let query = sql(
        "SELECT body FROM rollbacks WHERE prompt_key = $1 AND scope = $2 ORDER BY id DESC LIMIT 20",
    );
    query.bind(key).bind(scope).bodies(tx).await
}

/// Oldest first.
pub async fn awaiting_review(tx: &mut Tx) -> Result<Vec<Execution>> {
    let status = ExecutionStatus::AwaitingApproval.to_string();
    sql("SELECT body FROM rollbacks WHERE status = $1 ORDER BY id").bind(status).bodies(tx).await
}

pub async fn lately_reviewed(tx: &mut Tx) -> Result<Vec<Execution>> {
    sql("SELECT body FROM rollbacks WHERE status IN ($1, $2) ORDER BY id DESC LIMIT 20")
        .bind(ExecutionStatus::Approved.to_string())
        .bind(ExecutionStatus::Rejected.to_string())
        .bodies(tx)
        .await
}
