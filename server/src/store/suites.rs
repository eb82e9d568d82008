//! Suites, policies, and the edits that were made to them on the server.

use domain::evaluation::{Case, EditedParts, Policy, Suite};
use domain::release::Act;
use domain::{Digest, PromptKey};

use super::database::Tx;
use super::query::{parsed, sql, to_private_body};
use crate::platform::Result;

pub async fn policy(tx: &mut Tx, key: &PromptKey) -> Result<Policy> {
    let query = sql("SELECT body FROM policies WHERE prompt_key = $1");
    Ok(query.bind(key).body(tx).await?.unwrap_or_default())
}

pub async fn put_policy(tx: &mut Tx, key: &PromptKey, policy: &Policy) -> Result<()> {
    let upsert = "INSERT INTO policies (prompt_key, body) VALUES ($1, $2) ON CONFLICT (prompt_key) DO UPDATE SET body = $2";
    sql(upsert).with((key, to_private_body(policy)?)).run(tx).await?;
    // Every node's request path must learn of its monitors.
    let revision = tx.announce().await?;
    sql("UPDATE prompts SET revision = $2 WHERE prompt_key = $1")
        .with((key, revision))
        .run(tx)
        .await
}

/// The policies of the keys that have changed since a revision.
pub async fn policies_since(tx: &mut Tx, revision: i64) -> Result<Vec<(PromptKey, Policy)>> {
    let query = sql(
        "SELECT prompt_key, body FROM policies JOIN prompts USING (prompt_key) WHERE revision > $1",
    );
    let rows: Vec<(String, String)> = query.bind(revision).all(tx).await?;
    rows.iter().map(|(key, body)| Ok((parsed(key)?, tx.body(body)?))).collect()
}

pub async fn suite_hash(tx: &mut Tx, key: &PromptKey) -> Result<Option<Digest>> {
    let query = sql("SELECT suite_hash FROM suites WHERE prompt_key = $1").bind(key);
    query.column::<String>(tx).await?.first().map(|hash| parsed(hash)).transpose()
}

pub async fn cases(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Case>> {
    let query = sql("SELECT body FROM suites WHERE prompt_key = $1");
    Ok(query.bind(key).body(tx).await?.unwrap_or_default())
}

pub async fn put_suite(tx: &mut Tx, key: &PromptKey, suite: &Suite) -> Result<()> {
    sql("INSERT INTO suites (prompt_key, suite_hash, body) VALUES ($1, $2, $3)
         ON CONFLICT (prompt_key) DO UPDATE SET suite_hash = $2, body = $3")
    .with((key, suite.hash(), to_private_body(&suite.cases())?))
    .run(tx)
    .await
}

/// Records an edit, for the workspaces that have yet to pull it.
pub(crate) async fn record_edit(
    tx: &mut Tx,
    key: &PromptKey,
    act: &Act,
    touched: &EditedParts,
) -> Result<()> {
    if touched.is_empty() {
        return Ok(());
    }
    let insert = sql("INSERT INTO suite_edits (prompt_key, number, edit_id, body)
         SELECT $1, COUNT(*) + 1, $2, $3 FROM suite_edits WHERE prompt_key = $1");
    insert.with((key, act.id.as_str(), to_private_body(touched)?)).run(tx).await
}

/// What the later edits touched, and the id of the last. An unknown id has seen none of them.
pub(crate) async fn edits_after(
    tx: &mut Tx,
    key: &PromptKey,
    seen: Option<&str>,
) -> Result<(EditedParts, Option<String>)> {
    let query = sql("SELECT edit_id, body FROM suite_edits WHERE prompt_key = $1 AND number >
         (SELECT COALESCE(MAX(number), 0) FROM suite_edits WHERE prompt_key = $1 AND edit_id = $2)
         ORDER BY number");
    let edits: Vec<(String, String)> = query.with((key, seen)).all(tx).await?;
    edits.into_iter().try_fold((EditedParts::default(), None), |(all, _), (id, body)| {
        Ok((all.and(tx.body(&body)?), Some(id)))
    })
}

pub async fn remove_suite(tx: &mut Tx, key: &PromptKey) -> Result<()> {
    sql("DELETE FROM suites WHERE prompt_key = $1").bind(key).run(tx).await
}
