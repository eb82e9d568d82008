//! The history table, to which rows are only ever added.

use domain::PromptKey;
use domain::release::Entry;

use super::HistoryQuery;
use crate::Result;
use crate::store::{Tx, from_body, sql, to_body};

pub async fn append(tx: &mut Tx, entries: &[Entry]) -> Result<()> {
    for entry in entries {
        sql("INSERT INTO history (prompt_key, scope, version, body) VALUES ($1, $2, $3, $4)")
            .bind(&entry.prompt_key)
            .bind(entry.registry_scope.as_ref())
            .bind(entry.prompt_version.as_ref())
            .bind(to_body(entry)?)
            .execute(tx)
            .await?;
    }
    Ok(())
}

/// Oldest first.
pub async fn of_key(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Entry>> {
    sql("SELECT body FROM history WHERE prompt_key = $1 ORDER BY id").bind(key).bodies(tx).await
}

/// Newest first, each with its row's id.
pub async fn page(tx: &mut Tx, asked: &HistoryQuery, size: usize) -> Result<Vec<(i64, Entry)>> {
    let rows: Vec<(i64, String)> = sql("SELECT id, body FROM history
         WHERE id < $1 AND ($2 IS NULL OR prompt_key = $2) AND ($3 IS NULL OR scope IS NULL OR scope = $3)
           AND ($4 IS NULL OR version = $4)
         ORDER BY id DESC LIMIT $5")
    .bind(asked.before.unwrap_or(i64::MAX))
    .bind(asked.prompt_key.as_ref())
    .bind(asked.registry_scope.as_ref())
    .bind(asked.prompt_version.as_ref())
    .bind(size)
    .all(tx)
    .await?;
    rows.into_iter().map(|(id, body)| Ok((id, from_body(&body)?))).collect()
}
