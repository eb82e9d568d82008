//! Retention, erasure and holds, for scores and pairs. Hold `scores::LOCK` for all of it.

use std::collections::BTreeMap;

use domain::{ShortHash, Timestamp};

use super::database::Tx;
use super::query::{Statement, sql};
use super::scores::{ScoredRequest, add_to_count};
use crate::platform::Result;

/// Small enough that no score waits long for the lock.
const BATCH: usize = 500;

/// True of a row named `scored` that some hold keeps. Only a package knows a request's tenant, but
/// a hold has all of that tenant's later requests sealed.
const IS_HELD: &str = "EXISTS (SELECT 1 FROM holds
    WHERE (holds.package_id IS NULL OR holds.request_key = scored.request_key)
      AND (holds.prompt_key IS NULL OR holds.prompt_key = scored.prompt_key)
      AND (holds.user_key IS NULL OR holds.requester = scored.requester OR EXISTS (SELECT 1 FROM packages
          WHERE packages.request_key = scored.request_key AND packages.user_key = holds.user_key))
      AND (holds.tenant_key IS NULL OR EXISTS (SELECT 1 FROM packages
          WHERE packages.request_key = scored.request_key AND packages.tenant_key = holds.tenant_key)))";

fn up_to(query: Statement, requester: Option<ShortHash>, time: Timestamp) -> Statement {
    query.push(" AS scored WHERE captured_at <=", time).and("requester =", requester)
}

/// Deletes a batch of those up to a time: one requester's, or everyone's. Returns how many.
pub async fn delete_some(
    tx: &mut Tx,
    requester: Option<ShortHash>,
    time: Timestamp,
) -> Result<usize> {
    let deletable = |delete: &'static str| {
        up_to(sql(delete), requester, time).then(" AND NOT ").then(IS_HELD).push(" LIMIT", BATCH)
    };
    let pairs = deletable("DELETE FROM pairs WHERE pair_id IN (SELECT pair_id FROM pairs");
    let pairs = pairs.then(") RETURNING pair_id").column::<String>(tx).await?.len();
    let scores = deletable(
        "DELETE FROM scores WHERE (request_key, version, source, name) IN
             (SELECT request_key, version, source, name FROM scores",
    );
    let scores = scores.then(") RETURNING prompt_key, version, source, name, scope");
    let scores: Vec<(String, String, String, String, String)> = scores.all(tx).await?;
    let mut kinds = BTreeMap::<[&str; 5], i64>::new();
    for (key, version, source, name, scope) in &scores {
        *kinds.entry([key, version, source, name, scope]).or_default() -= 1;
    }
    for (kind, fewer) in kinds {
        add_to_count(tx, kind, fewer).await?;
    }
    sql("DELETE FROM score_counts WHERE total <= 0").run(tx).await?;
    Ok(pairs + scores.len())
}

/// How many of a requester's scores and pairs are still there.
pub async fn left(tx: &mut Tx, requester: ShortHash, time: Timestamp) -> Result<i64> {
    let mut left = 0;
    for count in ["SELECT COUNT(*) FROM scores", "SELECT COUNT(*) FROM pairs"] {
        left += up_to(sql(count), Some(requester), time).scalar::<i64>(tx).await?;
    }
    Ok(left)
}

/// Whether the request's user has been erased since it came, and no hold keeps it.
pub async fn is_erased(tx: &mut Tx, request: &ScoredRequest) -> Result<bool> {
    let query = sql("SELECT request_key FROM (SELECT $1 AS request_key, $2 AS prompt_key, $3 AS requester) AS scored
         WHERE EXISTS (SELECT 1 FROM erasures WHERE erased_at >= $4 AND requester = $3) AND NOT ");
    let ScoredRequest { request_key, prompt_key, requester, captured_at, .. } = request;
    let query = query.with((request_key.as_str(), prompt_key, *requester, *captured_at));
    Ok(query.then(IS_HELD).optional::<(String,)>(tx).await?.is_some())
}
