//! The Merkle log. Leaves are appended, and the new root signed, in the caller's transaction.

use domain::evidence::{Frontier, Leaf, LogKey};
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::meta;
use super::query::{from_body, sql, to_body};
use crate::platform::Result;

/// Taken after a key's lock and after the revision, and before anything else of the evidence.
pub const LOCK: &str = "log";
const HEAD: &str = "log-head";

#[derive(Default, Serialize, Deserialize)]
pub struct Head {
    pub tree: Frontier,
    /// The signed checkpoint.
    pub note: String,
}

pub async fn head(tx: &mut Tx, key: &LogKey) -> Result<Head> {
    let empty =
        || Head { tree: Frontier::default(), note: key.sign((&Frontier::default()).into()) };
    // An unreadable head is one that nobody signed.
    Ok(meta::get(tx, HEAD).await?.map_or_else(empty, |body| from_body(&body).unwrap_or_default()))
}

/// Returns the index of the first of the leaves.
pub async fn append(tx: &mut Tx, key: &LogKey, leaves: &[Leaf]) -> Result<i64> {
    tx.lock(LOCK).await?;
    let mut head = head(tx, key).await?;
    // Only a tree that this key signed is signed again. Otherwise whoever can write to the
    // database could have the server vouch for a rewritten log.
    let vouched_for =
        head.tree.is_well_formed() && key.public().open(&head.note) == Some((&head.tree).into());
    let first = head.tree.size().cast_signed();
    let mut rows = Vec::new();
    for (index, leaf) in (first..).zip(leaves) {
        let text = to_body(leaf)?;
        let nodes = to_body(&head.tree.push(&text))?;
        rows.push([
            index.into(),
            leaf.kind().into(),
            leaf.package_id().into(),
            text.into(),
            nodes.into(),
        ]);
    }
    sql("INSERT INTO log (leaf_index, kind, package_id, leaf, nodes)").insert(tx, rows).await?;
    if vouched_for {
        head.note = key.sign((&head.tree).into());
    } else {
        tracing::error!("the log's head was tampered with, so new entries are left unsigned");
    }
    meta::set(tx, HEAD, &to_body(&head)?).await?;
    Ok(first)
}

pub async fn leaf(tx: &mut Tx, index: i64) -> Result<Option<String>> {
    Ok(sql("SELECT leaf FROM log WHERE leaf_index = $1").bind(index).column(tx).await?.pop())
}

/// The leaves about a package, newest first: who read it, and its sealing.
pub async fn about(tx: &mut Tx, package_id: &str) -> Result<Vec<(i64, String)>> {
    let query = sql(
        "SELECT leaf_index, leaf FROM log WHERE package_id = $1 ORDER BY leaf_index DESC LIMIT 50",
    );
    query.bind(package_id).all(tx).await
}

/// A package's leaf, which stays after the package is deleted.
pub async fn sealing(tx: &mut Tx, package_id: &str) -> Result<Option<String>> {
    let query = sql("SELECT leaf FROM log WHERE package_id = $1 AND kind = 'package'");
    Ok(query.bind(package_id).optional(tx).await?.map(|(leaf,)| leaf))
}

/// Whether a package was ever sealed.
pub async fn has_package(tx: &mut Tx, package_id: &str) -> Result<bool> {
    Ok(sealing(tx, package_id).await?.is_some())
}

/// Reads, exports, holds and deletions, newest first.
pub async fn acts(tx: &mut Tx, before: i64, count: usize) -> Result<Vec<(i64, String)>> {
    sql("SELECT leaf_index, leaf FROM log
         WHERE kind NOT IN ('package', 'history') AND leaf_index < $1
         ORDER BY leaf_index DESC LIMIT $2")
    .with((before, count))
    .all(tx)
    .await
}

pub async fn leaves_after(tx: &mut Tx, index: i64, count: usize) -> Result<Vec<(i64, String)>> {
    let query =
        sql("SELECT leaf_index, leaf FROM log WHERE leaf_index > $1 ORDER BY leaf_index LIMIT $2");
    query.with((index, count)).all(tx).await
}
