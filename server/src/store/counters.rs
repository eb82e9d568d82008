//! Counts by release: gaps, and what became of shadow runs.

use std::time::Duration;

use domain::{PromptKey, Scope, Timestamp, Version};

use super::database::Tx;
use super::query::sql;
use crate::platform::Result;

/// A release.
pub(crate) type ReleaseKey = (PromptKey, Scope, Version);

pub async fn add_count(
    tx: &mut Tx,
    (key, scope, version): &ReleaseKey,
    name: &str,
    more: i64,
) -> Result<()> {
    let add = sql(
        "INSERT INTO counters (prompt_key, scope, version, name, total) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (prompt_key, scope, version, name) DO UPDATE SET total = counters.total + $5",
    );
    add.with((key, scope, version, name, more)).run(tx).await
}

/// By name, of one release or of all.
pub async fn totals(tx: &mut Tx, place: Option<&ReleaseKey>) -> Result<Vec<(String, i64)>> {
    sql("SELECT name, CAST(SUM(total) AS BIGINT) FROM counters WHERE TRUE")
        .and("prompt_key =", place.map(|(key, ..)| key))
        .and("scope =", place.map(|(_, scope, _)| scope))
        .and("version =", place.map(|(.., version)| version))
        .then(" GROUP BY name")
        .all(tx)
        .await
}

/// By name, over all scopes.
pub async fn of_version(
    tx: &mut Tx,
    key: &PromptKey,
    version: &Version,
) -> Result<Vec<(String, i64)>> {
    let query = sql(
        "SELECT name, CAST(SUM(total) AS BIGINT) FROM counters WHERE prompt_key = $1 AND version = $2 GROUP BY name",
    );
    query.with((key, version)).all(tx).await
}

/// Counts one more shadow call on this day.
pub async fn count_call(
    tx: &mut Tx,
    (key, scope, version): &ReleaseKey,
    now: Timestamp,
) -> Result<()> {
    // Yesterday's count stays, since another node's clock may still be in that day.
    let yesterday = (now - Duration::from_hours(24)).date();
    sql("DELETE FROM shadow_calls WHERE utc_day < $1").bind(yesterday).execute(tx).await?;
    let count = sql("INSERT INTO shadow_calls (prompt_key, scope, version, utc_day, calls)
         VALUES ($1, $2, $3, $4, 1) ON CONFLICT (prompt_key, scope, version, utc_day)
         DO UPDATE SET calls = shadow_calls.calls + 1");
    count.with((key, scope, version, now.date())).run(tx).await
}

pub async fn shadow_calls(
    tx: &mut Tx,
    (key, scope, version): &ReleaseKey,
    now: Timestamp,
) -> Result<i64> {
    let query = sql("SELECT COALESCE(MAX(calls), 0) FROM shadow_calls
         WHERE prompt_key = $1 AND scope = $2 AND version = $3 AND utc_day = $4");
    query.with((key, scope, version, now.date())).scalar(tx).await
}
