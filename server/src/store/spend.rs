//! What the tokens that have a limit on spend have spent, by the UTC day.

use std::collections::HashMap;

use domain::Digest;
use domain::usage::Cost;

use super::database::Tx;
use super::query::{parsed, sql};
use crate::platform::Result;

pub const LOCK: &str = "spend";

/// A token's hash, and a day since 1970.
pub type TokenDay = (Digest, i64);

pub async fn add(tx: &mut Tx, (token, day): TokenDay, cost: Cost) -> Result<()> {
    sql("DELETE FROM token_spend WHERE secret_hash = $1 AND day < $2")
        .with((token, day))
        .run(tx)
        .await?;
    let upsert = sql("INSERT INTO token_spend (secret_hash, day, billionths) VALUES ($1, $2, $3)
         ON CONFLICT (secret_hash, day) DO UPDATE SET billionths = token_spend.billionths + $3");
    upsert.with((token, day, cost.billionths().min(1 << 60).cast_signed())).run(tx).await
}

pub async fn of_day(tx: &mut Tx, day: i64) -> Result<HashMap<TokenDay, Cost>> {
    let query = sql("SELECT secret_hash, billionths FROM token_spend WHERE day = $1").bind(day);
    let entry = |(token, spent): (String, i64)| {
        Ok(((parsed(&token)?, day), Cost::from_billionths(spent.unsigned_abs())))
    };
    query.all(tx).await?.into_iter().map(entry).collect()
}
