//! Single facts about the installation.

use super::database::Tx;
use super::query::sql;
use crate::platform::Result;

pub async fn get(tx: &mut Tx, name: &str) -> Result<Option<String>> {
    let row = sql("SELECT value FROM meta WHERE name = $1").bind(name).optional(tx).await?;
    Ok(row.map(|(value,)| value))
}

pub async fn set(tx: &mut Tx, name: &str, value: &str) -> Result<()> {
    let upsert = "INSERT INTO meta (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2";
    sql(upsert).with((name, value)).run(tx).await
}

pub async fn remove(tx: &mut Tx, name: &str) -> Result<()> {
    sql("DELETE FROM meta WHERE name = $1").bind(name).run(tx).await
}
