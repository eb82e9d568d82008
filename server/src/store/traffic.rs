//! Applications' requests over time. Each count is kept by the minute and by the hour.

use std::collections::HashMap;
use std::time::Duration;

use domain::access::Reach;
use domain::usage::TrafficCounts;
use domain::{PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::Serialize;

use super::counters::ReleaseKey;
use super::database::Tx;
use super::query::{parsed, row, sql};
use crate::platform::Result;

const MINUTE: i64 = 60;
const HOUR: i64 = 3600;
/// The seconds that a row covers, and how long it is kept.
const GRAINS: [(i64, Duration); 2] =
    [(MINUTE, Duration::from_hours(3)), (HOUR, Duration::from_hours(24 * 35))];

const SUMS: &str = "CAST(SUM(requests) AS BIGINT) AS requests, CAST(SUM(calls) AS BIGINT) AS calls,
    CAST(SUM(failed) AS BIGINT) AS failed, CAST(SUM(streak) AS BIGINT) AS streak,
    CAST(SUM(latency_ms) AS BIGINT) AS latency_ms, CAST(SUM(priced) AS BIGINT) AS priced,
    SUM(cost_usd) AS cost_usd FROM traffic";

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrafficPoint {
    pub from: Timestamp,
    /// None where all prompts are counted together.
    pub prompt_version: Option<Version>,
    #[serde(flatten)]
    pub counts: TrafficCounts,
}

row! {
    struct TrafficRow {
        start: i64,
        owner: String,
        name: String,
        requests: i64,
        calls: i64,
        failed: i64,
        streak: i64,
        latency_ms: i64,
        priced: i64,
        cost_usd: f64,
    }
}

impl TrafficRow {
    fn counts(&self) -> TrafficCounts {
        let [requests, calls, failed, streak, latency_ms, priced] =
            [self.requests, self.calls, self.failed, self.streak, self.latency_ms, self.priced]
                .map(i64::unsigned_abs);
        TrafficCounts {
            requests,
            calls,
            failed,
            streak,
            latency_ms,
            priced,
            cost_usd: self.cost_usd,
        }
    }
}

/// The start of the stretch of so many seconds that `at` lies in.
pub fn start_of(at: Timestamp, seconds: i64) -> Timestamp {
    Timestamp::from_micros(at.micros() - at.micros().rem_euclid(seconds * 1_000_000))
}

pub fn minute_of(at: Timestamp) -> Timestamp {
    start_of(at, MINUTE)
}

pub async fn add(
    tx: &mut Tx,
    (key, scope, version): &ReleaseKey,
    at: Timestamp,
    more: &TrafficCounts,
) -> Result<()> {
    let TrafficCounts { requests, calls, failed, streak, latency_ms, priced, cost_usd } = *more;
    let sums = [requests, calls, failed, streak, latency_ms, priced].map(u64::cast_signed);
    for (seconds, _) in GRAINS {
        let upsert = sql("INSERT INTO traffic (seconds, prompt_key, starts_at, scope, version,
                 requests, calls, failed, streak, latency_ms, priced, cost_usd)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
             ON CONFLICT (seconds, prompt_key, starts_at, scope, version) DO UPDATE
             SET requests = traffic.requests + $6, calls = traffic.calls + $7, failed = traffic.failed + $8,
                 streak = $9 + CASE WHEN $7 = $8 THEN traffic.streak ELSE 0 END,
                 latency_ms = traffic.latency_ms + $10, priced = traffic.priced + $11,
                 cost_usd = traffic.cost_usd + $12");
        let upsert = upsert.with((seconds, key, start_of(at, seconds), scope, version));
        sums.into_iter().fold(upsert, |query, sum| query.bind(sum)).bind(cost_usd).run(tx).await?;
    }
    Ok(())
}

pub async fn forget(tx: &mut Tx, now: Timestamp) -> Result<()> {
    for (seconds, kept) in GRAINS {
        sql("DELETE FROM traffic WHERE seconds = $1 AND starts_at < $2")
            .with((seconds, now - kept))
            .run(tx)
            .await?;
    }
    Ok(())
}

/// Whose traffic is read.
pub struct TrafficFilter<'a> {
    pub key: Option<&'a PromptKey>,
    pub scope: &'a Scope,
    pub left_out: &'a [Scope],
    pub reach: &'a Reach,
    pub from: Timestamp,
}

/// Oldest first, a point for each `step` of seconds that had any. One key's are by version.
pub async fn series(tx: &mut Tx, of: &TrafficFilter<'_>, step: i64) -> Result<Vec<TrafficPoint>> {
    let query =
        sql("SELECT starts_at - starts_at % $1 AS start, '' AS owner, ").bind(step * 1_000_000);
    let query =
        query.then(if of.key.is_some() { "version AS name, " } else { "'' AS name, " }).then(SUMS);
    let query = query.push(" WHERE seconds =", if step < HOUR { MINUTE } else { HOUR });
    let query = query.and("prompt_key =", of.key).push(" AND starts_at >=", of.from);
    let query = query.in_scope(of.scope, of.left_out).within(of.reach);
    let rows: Vec<TrafficRow> = query.then(" GROUP BY 1, 3 ORDER BY 1, 3").all(tx).await?;
    let point = |row: &TrafficRow| {
        let prompt_version = of.key.map(|_| parsed(&row.name)).transpose()?;
        Ok(TrafficPoint {
            from: Timestamp::from_micros(row.start),
            prompt_version,
            counts: row.counts(),
        })
    };
    rows.iter().map(point).collect()
}

/// Which prompts [`totals`] are of.
pub enum WhichPrompts<'a> {
    WithFailures,
    These(&'a [PromptKey]),
}

/// Of each version, since a time within the last hours.
pub async fn totals(
    tx: &mut Tx,
    of: &TrafficFilter<'_>,
    prompts: WhichPrompts<'_>,
) -> Result<HashMap<(PromptKey, Version), TrafficCounts>> {
    let query = sql("SELECT starts_at AS start, prompt_key AS owner, version AS name, ").then(SUMS);
    let query = query
        .then(" WHERE seconds = $1 AND starts_at >= $2 AND prompt_key IN")
        .with((MINUTE, of.from));
    let query = match prompts {
        WhichPrompts::These(keys) => query.list(keys),
        WhichPrompts::WithFailures => query.then(
            " (SELECT prompt_key FROM traffic WHERE seconds = $1 AND starts_at >= $2 AND failed > 0)",
        ),
    };
    let query = query.and("prompt_key =", of.key).in_scope(of.scope, of.left_out).within(of.reach);
    let mut all = HashMap::<_, TrafficCounts>::new();
    // Minute by minute, since a streak of failures is no sum.
    for row in query.then(" GROUP BY 2, 3, 1 ORDER BY 1").all::<TrafficRow>(tx).await? {
        all.entry((parsed(&row.owner)?, parsed(&row.name)?)).or_default().add(&row.counts());
    }
    Ok(all)
}
