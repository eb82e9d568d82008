//! Each serving version's past, against which it is watched.

use domain::quality::Baseline;
use domain::{Digest, Timestamp};

use super::counters::ReleaseKey;
use super::database::Tx;
use super::query::{Statement, from_body, parsed, sql, to_body};
use crate::platform::Result;

/// One thing that is watched of one release.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct WatchedSeries {
    pub release: ReleaseKey,
    /// A score's name, and the hash of its definition or range. None for failures.
    pub score: Option<(String, Digest)>,
}

impl WatchedSeries {
    fn named_in(&self, text: &'static str) -> Statement {
        let (key, scope, version) = &self.release;
        let score =
            self.score.as_ref().map(|(name, definition)| (name.clone(), definition.to_string()));
        sql(text).with((key, scope, version)).with(score.unwrap_or_default())
    }
}

pub async fn get(tx: &mut Tx, series: &WatchedSeries) -> Result<Baseline> {
    let query = series.named_in(
        "SELECT body FROM baselines
         WHERE prompt_key = $1 AND scope = $2 AND version = $3 AND name = $4 AND definition = $5",
    );
    Ok(query.body(tx).await?.unwrap_or_default())
}

pub async fn put(
    tx: &mut Tx,
    series: &WatchedSeries,
    baseline: &Baseline,
    now: Timestamp,
) -> Result<()> {
    let upsert = series.named_in("INSERT INTO baselines VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (prompt_key, scope, version, name, definition) DO UPDATE SET fallen = $6, body = $7");
    upsert.with((baseline.fall(now).is_some(), to_body(baseline)?)).run(tx).await
}

pub async fn fallen(tx: &mut Tx) -> Result<Vec<(WatchedSeries, Baseline)>> {
    type Row = (String, String, String, String, String, String);
    let query = sql(
        "SELECT prompt_key, scope, version, name, definition, body FROM baselines WHERE fallen ORDER BY 1, 2, 3, 4",
    );
    let read = |(key, scope, version, name, definition, body): Row| {
        let release = (parsed(&key)?, parsed(&scope)?, parsed(&version)?);
        let score = definition.parse().ok().map(|definition| (name, definition));
        Ok((WatchedSeries { release, score }, from_body(&body)?))
    };
    query.all(tx).await?.into_iter().map(read).collect()
}
