//! The table of promotions, waivers and policy changes that needed a second admin.

use domain::PromptKey;
use domain::access::Reach;
use domain::release::{ExecutionStatus, Proposal};

use super::database::Tx;
use super::query::{sql, to_private_body};
use crate::platform::Result;

pub async fn put(tx: &mut Tx, proposal: &Proposal) -> Result<()> {
    sql("INSERT INTO proposals (execution_key, prompt_key, status, body) VALUES ($1, $2, $3, $4)
         ON CONFLICT (execution_key) DO UPDATE SET status = $3, body = $4")
    .with((proposal.execution_key.as_str(), &proposal.prompt_key))
    .with((proposal.status.to_string(), to_private_body(proposal)?))
    .run(tx)
    .await
}

pub async fn get(tx: &mut Tx, execution_key: &str) -> Result<Option<Proposal>> {
    sql("SELECT body FROM proposals WHERE execution_key = $1").bind(execution_key).body(tx).await
}

/// Oldest first.
pub async fn of_key(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Proposal>> {
    sql("SELECT body FROM proposals WHERE prompt_key = $1 ORDER BY id").bind(key).bodies(tx).await
}

/// Oldest first.
pub async fn waiting(tx: &mut Tx) -> Result<Vec<Proposal>> {
    let status = ExecutionStatus::AwaitingApproval.to_string();
    sql("SELECT body FROM proposals WHERE status = $1 ORDER BY id").bind(status).bodies(tx).await
}

pub async fn lately_closed(tx: &mut Tx, reach: &Reach) -> Result<Vec<Proposal>> {
    let query = sql("SELECT body FROM proposals WHERE status <> $1");
    let query = query.bind(ExecutionStatus::AwaitingApproval.to_string()).within(reach);
    query.then(" ORDER BY id DESC LIMIT 20").bodies(tx).await
}
