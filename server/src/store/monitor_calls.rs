//! The model calls that each key's monitors cause: their daily cap, and what they cost.

use domain::{PromptKey, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::sql;
use crate::platform::Result;

/// As many calls as a piece of work can take, on one day.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CallClaim {
    pub at: Timestamp,
    pub calls: usize,
    /// It is for an answer that is in no pair.
    pub alone: bool,
}

/// The calls that were made.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Spent {
    pub calls: usize,
    priced_calls: usize,
    dollars: f64,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MonitorCalls {
    /// What counts against the cap in this UTC day.
    pub today: i64,
    pub daily_call_cap: u32,
    /// In the UTC days that the period touches, and in every scope. Replays' calls are among them.
    pub calls: i64,
    /// The calls that the cost covers.
    pub priced_calls: i64,
    /// None if no call had a price. That is not zero.
    pub cost_usd: Option<f64>,
}

impl Spent {
    pub fn count(&mut self, dollars: Option<f64>) {
        self.calls += 1;
        self.priced_calls += usize::from(dollars.is_some());
        self.dollars += dollars.unwrap_or(0.0);
    }
}

/// The day's claims: all of them, and those for answers in no pair.
pub async fn claimed(tx: &mut Tx, key: &PromptKey, at: Timestamp) -> Result<(i64, i64)> {
    let query = sql(
        "SELECT claimed, claimed_alone FROM monitor_calls WHERE prompt_key = $1 AND utc_day = $2",
    );
    Ok(query.with((key, at.date())).optional(tx).await?.unwrap_or_default())
}

pub async fn claim(tx: &mut Tx, key: &PromptKey, claim: CallClaim) -> Result<()> {
    add(tx, key, claim, claim.calls as i64, Spent::default()).await
}

/// Gives back what was claimed and not used. A replay claims nothing, and so is outside the cap.
pub async fn settle(tx: &mut Tx, key: &PromptKey, claim: CallClaim, spent: Spent) -> Result<()> {
    add(tx, key, claim, -(claim.calls.saturating_sub(spent.calls) as i64), spent).await
}

async fn add(
    tx: &mut Tx,
    key: &PromptKey,
    claim: CallClaim,
    more: i64,
    spent: Spent,
) -> Result<()> {
    sql("INSERT INTO monitor_calls AS day VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (prompt_key, utc_day) DO UPDATE SET claimed = day.claimed + $3,
             claimed_alone = day.claimed_alone + $4, calls = day.calls + $5,
             priced_calls = day.priced_calls + $6, dollars = day.dollars + $7")
    .with((key, claim.at.date(), more, if claim.alone { more } else { 0 }))
    .with((spent.calls, spent.priced_calls, spent.dollars))
    .run(tx)
    .await
}

pub async fn report(
    tx: &mut Tx,
    key: &PromptKey,
    [from, to]: [Timestamp; 2],
    now: Timestamp,
    daily_call_cap: u32,
) -> Result<MonitorCalls> {
    let sums = sql("SELECT CAST(COALESCE(SUM(calls), 0) AS BIGINT), CAST(COALESCE(SUM(priced_calls), 0) AS BIGINT), SUM(dollars)
         FROM monitor_calls WHERE prompt_key = $1 AND utc_day BETWEEN $2 AND $3");
    let (calls, priced_calls, dollars): (i64, i64, Option<f64>) =
        sums.with((key, from.date(), to.date())).one(tx).await?;
    let (today, _) = claimed(tx, key, now).await?;
    Ok(MonitorCalls {
        today,
        daily_call_cap,
        calls,
        priced_calls,
        cost_usd: dollars.filter(|_| priced_calls > 0),
    })
}
