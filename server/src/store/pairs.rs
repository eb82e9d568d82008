//! Pairs, their reviews, and the tests that they feed.

use domain::access::Reach;
use domain::quality::{PairScore, PairTest, Preference};
use domain::{Digest, PromptKey, Timestamp, Version};

use super::database::Tx;
use super::query::{Statement, from_body, parsed, row, sql, to_body};
use super::scores::ScoredRequest;
use crate::platform::Result;

/// One side of a pair: its version, and the id of its answer's package.
pub type PairSide = (Version, String);

pub(crate) struct StoredPair {
    pub request: ScoredRequest,
    /// The candidate, and then the base.
    pub sides: [PairSide; 2],
    pub scores: Vec<PairScore>,
}

row! {
    struct PairRow {
        prompt_key: String,
        scope: String,
        request_key: String,
        requester: String,
        captured_at: i64,
        candidate: String,
        base: String,
        candidate_package: String,
        base_package: String,
        body: String,
    }
}

impl StoredPair {
    /// It tells nothing of the versions, which a reviewer must not learn.
    pub fn id(&self) -> String {
        let [(candidate, _), (base, _)] = &self.sides;
        format!(
            "PAIR-{:.32}",
            Digest::of(format!("{} {candidate} {base}", self.request.request_key))
        )
    }

    fn read(row: PairRow) -> Result<Self> {
        Ok(Self {
            request: ScoredRequest {
                prompt_key: parsed(&row.prompt_key)?,
                scope: parsed(&row.scope)?,
                request_key: row.request_key,
                requester: parsed(&row.requester)?,
                captured_at: Timestamp::from_micros(row.captured_at),
            },
            sides: [
                (parsed(&row.candidate)?, row.candidate_package),
                (parsed(&row.base)?, row.base_package),
            ],
            scores: from_body(&row.body)?,
        })
    }
}

/// A pair that is scored again keeps its review. `monitors` names the set that scored it, if all did.
pub async fn put(
    tx: &mut Tx,
    pair: &StoredPair,
    monitors: Option<Digest>,
    differs: bool,
) -> Result<()> {
    let ScoredRequest { prompt_key, scope, request_key, requester, captured_at } = &pair.request;
    let [(candidate, candidate_package), (base, base_package)] = &pair.sides;
    let gap = pair.scores.iter().map(|it| (it.base - it.candidate).abs()).fold(0.0, f64::max);
    sql("INSERT INTO pairs VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, NULL, $14)
         ON CONFLICT (pair_id) DO UPDATE SET monitors = $11, gap = $12, body = $14")
        .with((pair.id(), prompt_key, scope, request_key.as_str(), *requester, *captured_at))
        .with((candidate, base, candidate_package.as_str(), base_package.as_str()))
        .with((monitors.map(|it| it.to_string()).unwrap_or_default(), gap, differs, to_body(&pair.scores)?))
        .run(tx)
        .await
}

pub async fn get(tx: &mut Tx, id: &str) -> Result<Option<StoredPair>> {
    let row = sql("SELECT * FROM pairs WHERE pair_id = $1").bind(id).optional(tx).await?;
    row.map(StoredPair::read).transpose()
}

fn unreviewed(
    select: &'static str,
    reach: &Reach,
    key: &PromptKey,
    candidate: Option<&Version>,
) -> Statement {
    sql(select)
        .push(" FROM pairs WHERE review IS NULL AND prompt_key =", key)
        .and("candidate =", candidate)
        .within(reach)
        .then(
            " AND EXISTS (SELECT 1 FROM packages WHERE package_id = candidate_package)
                AND EXISTS (SELECT 1 FROM packages WHERE package_id = base_package)",
        )
}

/// First those whose scores differ most, and then those whose answers differ.
pub async fn next_to_review(
    tx: &mut Tx,
    reach: &Reach,
    key: &PromptKey,
    candidate: Option<&Version>,
    skip: usize,
) -> Result<Option<StoredPair>> {
    let query = unreviewed("SELECT *", reach, key, candidate);
    let query = query
        .push(" ORDER BY gap DESC, differs DESC, captured_at DESC, pair_id LIMIT 1 OFFSET", skip);
    query.optional(tx).await?.map(StoredPair::read).transpose()
}

/// Those whose answers or scores differ, and all of them.
pub async fn count_to_review(
    tx: &mut Tx,
    reach: &Reach,
    key: &PromptKey,
    candidate: Option<&Version>,
) -> Result<(i64, i64)> {
    unreviewed("SELECT COUNT(*) FILTER (WHERE differs OR gap > 0), COUNT(*)", reach, key, candidate)
        .one(tx)
        .await
}

pub async fn put_review(tx: &mut Tx, id: &str, preference: Preference) -> Result<()> {
    let update = sql("UPDATE pairs SET review = $2 WHERE pair_id = $1");
    update.with((id, preference.to_string())).run(tx).await
}

pub async fn reviews(tx: &mut Tx, key: &PromptKey) -> Result<Vec<(Preference, Vec<PairScore>)>> {
    let query = sql("SELECT review, body FROM pairs WHERE prompt_key = $1 AND review IS NOT NULL");
    let rows: Vec<(String, String)> = query.bind(key).all(tx).await?;
    rows.iter().map(|(review, body)| Ok((parsed(review)?, from_body(body)?))).collect()
}

pub async fn tests(tx: &mut Tx, key: &PromptKey) -> Result<Vec<PairTest>> {
    sql("SELECT body FROM pair_tests WHERE prompt_key = $1").bind(key).bodies(tx).await
}

pub async fn test(tx: &mut Tx, id: Digest) -> Result<Option<PairTest>> {
    sql("SELECT body FROM pair_tests WHERE test_id = $1").bind(id).body(tx).await
}

pub async fn put_test(tx: &mut Tx, key: &PromptKey, test: &PairTest) -> Result<()> {
    let upsert = sql(
        "INSERT INTO pair_tests VALUES ($1, $2, $3) ON CONFLICT (test_id) DO UPDATE SET body = $3",
    );
    upsert.with((test.id(key), key, to_body(test)?)).run(tx).await
}

/// False if it was set before.
pub async fn set_mark(tx: &mut Tx, mark: Digest) -> Result<bool> {
    let insert = sql("INSERT INTO pair_inputs VALUES ($1) ON CONFLICT DO NOTHING");
    Ok(insert.bind(mark).execute(tx).await? == 1)
}

pub async fn has_mark(tx: &mut Tx, mark: Digest) -> Result<bool> {
    let query = sql("SELECT mark FROM pair_inputs WHERE mark = $1").bind(mark);
    Ok(query.optional::<(String,)>(tx).await?.is_some())
}
