//! The history table, to which rows are only ever added.

use domain::PromptKey;
use domain::evidence::{Fact, Leaf, LogKey, commitment};
use domain::release::Entry;

use super::HistoryQuery;
use crate::evidence::log;
use crate::store::{Tx, from_body, sql, to_body};
use crate::{Result, random_secret};

/// Adds each entry to the table, and its salted hash to the log.
pub async fn append(tx: &mut Tx, key: &LogKey, entries: &[Entry]) -> Result<()> {
    for entry in entries {
        let (salt, body) = (random_secret::<16>(), to_body(entry)?);
        let fact = Fact::History {
            prompt_key: entry.prompt_key.clone(),
            commitment: commitment(&salt, &body),
        };
        let leaf_index = log::append(tx, key, &[Leaf::new(entry.recorded_at, fact)]).await?;
        sql("INSERT INTO history (prompt_key, scope, version, leaf_index, salt, body) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(&entry.prompt_key)
            .bind(entry.registry_scope.as_ref())
            .bind(entry.prompt_version.as_ref())
            .bind(leaf_index)
            .bind(salt)
            .bind(body)
            .execute(tx)
            .await?;
    }
    Ok(())
}

/// The salt and the entry that a leaf commits to.
pub async fn opening(tx: &mut Tx, leaf_index: i64) -> Result<Option<(String, String)>> {
    sql("SELECT salt, body FROM history WHERE leaf_index = $1").bind(leaf_index).optional(tx).await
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
