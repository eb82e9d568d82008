//! The Merkle log. Leaves are appended, and the new root signed, in the caller's transaction.

use domain::evidence::{Checkpoint, Fact, Frontier, Leaf};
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
    /// How often the key has been replaced.
    #[serde(default)]
    rotations: u16,
}

impl Head {
    pub fn generation(&self) -> u16 {
        self.rotations.saturating_add(1)
    }

    /// The note's checkpoint, if the key in force has signed it.
    pub fn signed(&self, tx: &Tx) -> Result<Option<Checkpoint>> {
        let keys = tx.keys()?.generation(self.generation());
        Ok(keys.and_then(|keys| keys.signing.public().open(&self.note)))
    }

    /// Only a tree that we have signed is signed again. Otherwise whoever can write to the
    /// database could have the server vouch for a rewritten log.
    pub fn is_vouched_for(&self, tx: &Tx) -> Result<bool> {
        Ok(self.tree.is_well_formed() && self.signed(tx)? == Some((&self.tree).into()))
    }
}

pub async fn head(tx: &mut Tx) -> Result<Head> {
    Ok(match meta::get(tx, HEAD).await? {
        // An unreadable head is one that nobody signed.
        Some(body) => from_body(&body).unwrap_or_default(),
        None => {
            let note = tx.keys()?.require(1)?.signing.sign((&Frontier::default()).into());
            Head { note, ..Head::default() }
        }
    })
}

/// Returns the index of the first of the leaves.
pub async fn append(tx: &mut Tx, leaves: &[Leaf]) -> Result<i64> {
    tx.lock(LOCK).await?;
    let mut head = head(tx).await?;
    // Without the key, a sound head would look tampered with, and stay unsigned for good.
    tx.keys()?.require(head.generation())?;
    let vouched_for = head.is_vouched_for(tx)?;
    let first = head.tree.size().cast_signed();
    let mut rows = Vec::new();
    for (index, leaf) in (first..).zip(leaves) {
        let text = to_body(leaf)?;
        head.rotations += u16::from(matches!(leaf.fact, Fact::Key { .. }));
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
        head.note = tx.keys()?.require(head.generation())?.signing.sign((&head.tree).into());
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

/// The deletions that may name a package's leaf, and that leaf's index.
pub async fn deletions_of(
    tx: &mut Tx,
    package_id: &str,
) -> Result<Option<(i64, Vec<(i64, String)>)>> {
    let sealed = sql("SELECT leaf_index FROM log WHERE package_id = $1 AND kind = 'package'");
    let Some(index) = sealed.bind(package_id).column::<i64>(tx).await?.pop() else {
        return Ok(None);
    };
    let query = sql("SELECT leaf_index, leaf FROM log WHERE kind NOT IN ('package', 'history')
         AND kind = 'deletion' AND leaf_index > $1
         AND REPLACE(REPLACE(leaf, '[', ','), ']', ',') LIKE $2 ORDER BY leaf_index LIMIT 50");
    Ok(Some((index, query.with((index, format!("%,{index},%"))).all(tx).await?)))
}

/// The latest exports after a leaf, newest first.
pub async fn exports_after(tx: &mut Tx, index: i64) -> Result<Vec<(i64, String)>> {
    let query = sql("SELECT leaf_index, leaf FROM log WHERE kind NOT IN ('package', 'history')
         AND kind = 'access' AND leaf_index > $1 AND leaf LIKE $2 ORDER BY leaf_index DESC LIMIT 50");
    query.with((index, r#"%"action":"export"%"#)).all(tx).await
}

/// Reads, exports, holds and deletions, newest first.
pub async fn acts(tx: &mut Tx, before: i64, count: usize) -> Result<Vec<(i64, String)>> {
    sql("SELECT leaf_index, leaf FROM log
         WHERE kind NOT IN ('package', 'history') AND kind NOT IN ('account', 'key') AND leaf_index < $1
         ORDER BY leaf_index DESC LIMIT $2")
    .with((before, count))
    .all(tx)
    .await
}

/// Changes of users, grants, tokens and keys, newest first.
pub async fn changes(tx: &mut Tx, before: i64, count: usize) -> Result<Vec<(i64, String)>> {
    sql("SELECT leaf_index, leaf FROM log WHERE kind IN ('account', 'key') AND leaf_index < $1
         ORDER BY leaf_index DESC LIMIT $2")
    .with((before, count))
    .all(tx)
    .await
}

/// Oldest first.
pub async fn rotations(tx: &mut Tx) -> Result<Vec<Leaf>> {
    sql("SELECT leaf FROM log WHERE kind IN ('account', 'key') AND kind = 'key' ORDER BY leaf_index")
        .bodies(tx)
        .await
}

pub async fn leaves_after(tx: &mut Tx, index: i64, count: usize) -> Result<Vec<(i64, String)>> {
    let query =
        sql("SELECT leaf_index, leaf FROM log WHERE leaf_index > $1 ORDER BY leaf_index LIMIT $2");
    query.with((index, count)).all(tx).await
}
