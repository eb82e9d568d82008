//! The history table, to which rows are only ever added.

use domain::access::Reach;
use domain::evidence::{Fact, Leaf, commitment};
use domain::release::Entry;
use domain::{PromptKey, Scope, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::log;
use super::query::{private, sql, to_body};
use crate::platform::{Result, random_secret};

/// Adds each entry to the table, and its salted hash to the log.
pub async fn append(tx: &mut Tx, entries: &[Entry]) -> Result<()> {
    for entry in entries {
        let (salt, body) = (random_secret::<16>(), to_body(entry)?);
        let fact = Fact::History {
            prompt_key: entry.prompt_key.clone(),
            commitment: commitment(&salt, &body),
        };
        let leaf_index = log::append(tx, &[Leaf::new(entry.recorded_at, fact)]).await?;
        sql("INSERT INTO history (prompt_key, scope, version, leaf_index, salt, body) VALUES ($1, $2, $3, $4, $5, $6)")
        .with((&entry.prompt_key, entry.registry_scope.as_ref(), entry.prompt_version.as_ref()))
        .with((leaf_index, salt, private(body)))
            .execute(tx)
            .await?;
    }
    Ok(())
}

/// The salt and the entry that a leaf commits to.
pub async fn opening(tx: &mut Tx, leaf_index: i64) -> Result<Option<(String, String)>> {
    let query = sql("SELECT salt, body FROM history WHERE leaf_index = $1").bind(leaf_index);
    let row: Option<(String, String)> = query.optional(tx).await?;
    Ok(row.map(|(salt, body)| (salt, tx.plain(&body).unwrap_or_default().into_owned())))
}

/// Oldest first.
pub async fn of_key(tx: &mut Tx, key: &PromptKey) -> Result<Vec<Entry>> {
    sql("SELECT body FROM history WHERE prompt_key = $1 ORDER BY id").bind(key).bodies(tx).await
}

/// Those that came after a row, oldest first.
pub async fn after(tx: &mut Tx, key: &PromptKey, id: i64) -> Result<Vec<Entry>> {
    let query = sql("SELECT body FROM history WHERE prompt_key = $1 AND id > $2 ORDER BY id");
    query.with((key, id)).bodies(tx).await
}

pub async fn last_id(tx: &mut Tx, key: &PromptKey) -> Result<i64> {
    let query = sql("SELECT COALESCE(MAX(id), 0) FROM history WHERE prompt_key = $1");
    query.bind(key).scalar(tx).await
}

pub async fn page(
    tx: &mut Tx,
    asked: &HistoryQuery,
    reach: &Reach,
) -> Result<(Vec<Entry>, Option<i64>)> {
    let query =
        sql("SELECT id, body FROM history WHERE ($1 IS NULL OR scope IS NULL OR scope = $1)")
            .bind(asked.registry_scope.as_ref())
            .and("prompt_key =", asked.prompt_key.as_ref())
            .and("version =", asked.prompt_version.as_ref());
    query.within(reach).page(tx, asked.before, asked.size).await
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HistoryQuery {
    pub prompt_key: Option<PromptKey>,
    pub registry_scope: Option<Scope>,
    pub prompt_version: Option<Version>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub size: Option<usize>,
}
