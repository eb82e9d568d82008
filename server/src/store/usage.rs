use domain::usage::{Purpose, Tally};
use domain::{PromptKey, Version};

use super::database::Tx;
use super::query::{from_body, parsed, sql, to_body};
use crate::platform::Result;

pub type UsageKey = (PromptKey, Version, Purpose);

/// Nodes must take turns at this.
pub async fn add(tx: &mut Tx, (key, version, purpose): &UsageKey, more: &Tally) -> Result<()> {
    let row = |text| sql(text).with((key, version, <&str>::from(purpose)));
    let stored = row(
        "SELECT body FROM usage_totals WHERE prompt_key = $1 AND version = $2 AND purpose = $3",
    );
    let mut tally: Tally = stored.body(tx).await?.unwrap_or_default();
    tally.add(more);
    let upsert = "INSERT INTO usage_totals (prompt_key, version, purpose, body)
                  VALUES ($1, $2, $3, $4)
                  ON CONFLICT (prompt_key, version, purpose) DO UPDATE SET body = $4";
    row(upsert).bind(to_body(&tally)?).run(tx).await
}

pub async fn of_key(tx: &mut Tx, key: &PromptKey) -> Result<Vec<(Version, Purpose, Tally)>> {
    let query = sql("SELECT version, purpose, body FROM usage_totals WHERE prompt_key = $1");
    let rows: Vec<(String, String, String)> = query.bind(key).all(tx).await?;
    rows.iter()
        .map(|(version, purpose, body)| Ok((parsed(version)?, parsed(purpose)?, from_body(body)?)))
        .collect()
}
