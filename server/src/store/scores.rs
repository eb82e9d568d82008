//! The table of scores.

use std::collections::BTreeMap;

use domain::evaluation::Better;
use domain::quality::{Moments, ScoreSource};
use domain::{Digest, PromptKey, Scope, ShortHash, Timestamp, Version};
use engine::input::blank_as_none;
use engine::select::RequestId;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::{Statement, parsed, sql, to_private_body};
use crate::platform::Result;

/// Held by whoever writes scores or pairs. It comes after a prompt's lock, and before the log's.
pub const LOCK: &str = "scores";

/// The request that a score or a pair is about.
#[derive(Debug, Clone)]
pub(crate) struct ScoredRequest {
    pub prompt_key: PromptKey,
    pub scope: Scope,
    pub request_key: String,
    pub requester: ShortHash,
    pub captured_at: Timestamp,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Score {
    pub prompt_version: Version,
    pub source: ScoreSource,
    pub name: String,
    pub value: f64,
    /// An application's comment, or why a monitor gave this score.
    pub comment: Option<String>,
    /// The judge gave it, and the comment is its own.
    pub model_labelled: bool,
    pub reviewer: Option<String>,
    /// When the request came.
    pub captured_at: Timestamp,
    /// None if the answer is not stored.
    pub package_id: Option<String>,
    #[serde(skip)]
    pub(crate) definition: Option<Digest>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct QualityQuery {
    pub prompt_key: PromptKey,
    /// The global scope takes in all the others whose gate is not open.
    #[serde(default, deserialize_with = "engine::input::null_as_default")]
    pub registry_scope: Scope,
    /// None is 7 days before the end.
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct AnswersQuery {
    pub prompt_key: PromptKey,
    #[serde(default, deserialize_with = "engine::input::null_as_default")]
    pub registry_scope: Scope,
    /// The score's.
    pub name: String,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub source: Option<ScoreSource>,
    pub prompt_version: Option<Version>,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
}

impl ScoredRequest {
    pub fn of(id: &RequestId) -> Self {
        Self {
            prompt_key: id.prompt_key.clone(),
            scope: id.scope.clone(),
            request_key: id.nonce.clone(),
            requester: id.requester,
            captured_at: id.issued_at(),
        }
    }

    pub fn score(&self, version: &Version, source: ScoreSource, name: &str, value: f64) -> Score {
        Score {
            prompt_version: version.clone(),
            source,
            name: name.to_owned(),
            value,
            comment: None,
            model_labelled: false,
            reviewer: None,
            captured_at: self.captured_at,
            package_id: None,
            definition: None,
        }
    }
}

/// Returns whether it replaced one.
pub async fn put(tx: &mut Tx, request: &ScoredRequest, score: &Score) -> Result<bool> {
    let (version, source, name) = (&score.prompt_version, score.source.to_string(), &*score.name);
    let identity = (request.request_key.as_str(), version, source.as_str(), name);
    let remove = sql(
        "DELETE FROM scores WHERE request_key = $1 AND version = $2 AND source = $3 AND name = $4",
    );
    let replaced = remove.with(identity).execute(tx).await? > 0;
    sql("INSERT INTO scores VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)")
        .with(identity)
        .with((&request.prompt_key, &request.scope, request.requester, request.captured_at))
        .bind(score.definition.map(|it| it.to_string()).unwrap_or_default())
        .with((
            score.value,
            score.package_id.as_deref().unwrap_or_default(),
            to_private_body(score)?,
        ))
        .run(tx)
        .await?;
    if !replaced {
        let kind =
            [request.prompt_key.as_str(), version.as_str(), &source, name, request.scope.as_str()];
        add_to_count(tx, kind, 1).await?;
    }
    Ok(replaced)
}

pub(super) async fn add_to_count(
    tx: &mut Tx,
    [key, version, source, name, scope]: [&str; 5],
    more: i64,
) -> Result<()> {
    let add = sql("INSERT INTO score_counts VALUES ($1, $2, $3, $4, $5, $6)
         ON CONFLICT (prompt_key, version, source, name, scope) DO UPDATE SET total = score_counts.total + $6");
    add.with((key, version, source, name, scope, more)).run(tx).await
}

/// The names under which applications have scores stored.
pub async fn reported_names(tx: &mut Tx, key: &PromptKey) -> Result<Vec<String>> {
    let query = sql(
        "SELECT DISTINCT name FROM score_counts WHERE prompt_key = $1 AND source = 'APPLICATION'",
    );
    query.bind(key).column(tx).await
}

pub async fn counts(
    tx: &mut Tx,
    key: &PromptKey,
    left_out: &[Scope],
) -> Result<BTreeMap<Version, u64>> {
    let query =
        sql("SELECT version, CAST(SUM(total) AS BIGINT) FROM score_counts WHERE prompt_key = $1");
    let query = query.bind(key).in_scope(&Scope::global(), left_out);
    let rows: Vec<(String, i64)> = query.then(" GROUP BY 1").all(tx).await?;
    rows.iter().map(|(version, total)| Ok((parsed(version)?, total.unsigned_abs()))).collect()
}

/// The scores that a report covers.
pub struct ScoredTraffic<'a> {
    pub key: &'a PromptKey,
    pub scope: &'a Scope,
    /// The scopes that the global one does not take in.
    pub left_out: Vec<Scope>,
    pub period: [Timestamp; 2],
}

impl ScoredTraffic<'_> {
    fn of(&self, select: Statement) -> Statement {
        select
            .push(" FROM scores WHERE prompt_key =", self.key)
            .push(" AND captured_at >=", self.period[0])
            .push(" AND captured_at <=", self.period[1])
            .in_scope(self.scope, &self.left_out)
    }
}

/// When the period's earliest and latest scored requests came.
pub async fn span(tx: &mut Tx, traffic: &ScoredTraffic<'_>) -> Result<Option<[Timestamp; 2]>> {
    let mut ends = Vec::new();
    for order in [" ORDER BY 1 LIMIT 1", " ORDER BY 1 DESC LIMIT 1"] {
        let query = traffic.of(sql("SELECT captured_at"));
        ends.extend(query.then(order).column(tx).await?.into_iter().map(Timestamp::from_micros));
    }
    Ok(ends.try_into().ok())
}

/// The scores of one kind in one stretch of time.
pub struct Bucket {
    pub version: Version,
    pub source: ScoreSource,
    pub name: String,
    pub definition: Option<Digest>,
    pub from: Timestamp,
    pub moments: Moments,
}

/// By kind, and then oldest first.
pub async fn buckets(tx: &mut Tx, traffic: &ScoredTraffic<'_>, micros: i64) -> Result<Vec<Bucket>> {
    type Row = (String, String, String, String, i64, i64, f64, f64, f64, f64);
    let select = sql("SELECT version, source, name, definition, captured_at / $1,
         COUNT(*), SUM(value), SUM(value * value), MIN(value), MAX(value)");
    let query = traffic.of(select.bind(micros));
    let rows: Vec<Row> =
        query.then(" GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5").all(tx).await?;
    let bucket =
        |(version, source, name, definition, index, count, sum, squares, least, most): Row| {
            Ok(Bucket {
                version: parsed(&version)?,
                source: parsed(&source)?,
                name,
                definition: definition.parse().ok(),
                from: Timestamp::from_micros(index * micros),
                moments: Moments { count: count.unsigned_abs(), sum, squares, least, most },
            })
        };
    rows.into_iter().map(bucket).collect()
}

const WITH_PACKAGE: &str =
    "SELECT body, EXISTS (SELECT 1 FROM packages WHERE packages.package_id = scores.package_id)";

async fn read(query: Statement, tx: &mut Tx) -> Result<Vec<Score>> {
    let rows = query.all(tx).await?;
    let score = |(body, is_stored): (String, bool)| {
        let score: Score = tx.body(&body)?;
        Ok(Score { package_id: score.package_id.filter(|_| is_stored), ..score })
    };
    rows.into_iter().map(score).collect()
}

/// Worst first. `definition` is that of the monitor with this name, if there is one.
pub async fn worst(
    tx: &mut Tx,
    asked: &AnswersQuery,
    traffic: &ScoredTraffic<'_>,
    (better, definition): (Better, Option<Digest>),
    count: usize,
) -> Result<Vec<Score>> {
    let query = traffic
        .of(sql(WITH_PACKAGE))
        .push(" AND name =", asked.name.as_str())
        .push(" AND definition IN ('',", definition)
        .then(")")
        .and("source =", asked.source.map(|source| source.to_string()))
        .and("version =", asked.prompt_version.as_ref())
        .then(if better == Better::Higher { " ORDER BY value" } else { " ORDER BY value DESC" });
    read(query.push(", captured_at DESC LIMIT", count), tx).await
}

pub async fn of_answer(tx: &mut Tx, request_key: &str, version: &Version) -> Result<Vec<Score>> {
    let query = sql(WITH_PACKAGE)
        .then(" FROM scores WHERE request_key = $1 AND version = $2 ORDER BY source, name");
    read(query.with((request_key, version)), tx).await
}
