//! Shows that a stored package is the one that the signed log commits to.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use domain::Digest;
use domain::evidence::{Checkpoint, Leaf, inclusion_nodes, inclusion_path, root_from_path};
use schemars::JsonSchema;
use serde::Serialize;

use super::database::Tx;
use super::log::{self, Head};
use super::packages::StoredPackage;
use super::query::{from_body, sql};
use crate::platform::Result;

/// An RFC 6962 inclusion proof under the current checkpoint.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proof {
    /// The stored package is the one that the signed log commits to.
    pub verified: bool,
    pub leaf_index: i64,
    pub leaf: String,
    pub salt: String,
    pub path: Vec<Digest>,
    pub tree_size: u64,
    pub checkpoint: String,
}

/// For one transaction. Neighbours in the log share nearly all of their proofs.
pub(crate) struct Prover {
    head: Head,
    signed: Option<Checkpoint>,
    /// By the leaf that completed them.
    subtrees: HashMap<u64, Vec<Digest>>,
    /// Those that were read ahead.
    leaves: HashMap<i64, String>,
}

impl Prover {
    pub async fn new(tx: &mut Tx) -> Result<Self> {
        let head = log::head(tx).await?;
        Ok(Self {
            signed: head.signed(tx)?,
            head,
            subtrees: HashMap::new(),
            leaves: HashMap::new(),
        })
    }

    /// Reads in one query most of what the proofs of these leaves need.
    pub async fn read_ahead(&mut self, tx: &mut Tx, indexes: &[i64]) -> Result<()> {
        let query = sql("SELECT leaf_index, leaf, nodes FROM log WHERE leaf_index IN");
        for (index, leaf, nodes) in
            query.list(indexes.iter().copied()).all::<(i64, String, String)>(tx).await?
        {
            self.leaves.insert(index, leaf);
            self.subtrees
                .extend(from_body(&nodes).ok().map(|nodes| (index.cast_unsigned(), nodes)));
        }
        Ok(())
    }

    pub async fn prove(
        &mut self,
        tx: &mut Tx,
        row: &StoredPackage,
        payload: &str,
    ) -> Result<Proof> {
        let (index, size) = (row.leaf_index.cast_unsigned(), self.head.tree.size());
        let leaf = match self.leaves.remove(&row.leaf_index) {
            Some(leaf) => leaf,
            None => log::leaf(tx, row.leaf_index).await?.unwrap_or_default(),
        };
        let path = self.path(tx, index, size).await?;
        let opens = from_body::<Leaf>(&leaf)
            .is_ok_and(|leaf| leaf.opens_with(&row.salt, payload, row.columns(tx).ok().as_ref()));
        let reached =
            root_from_path(&leaf, index, size, &path).map(|root| Checkpoint { size, root });
        Ok(Proof {
            verified: opens && reached.is_some() && reached == self.signed,
            leaf_index: row.leaf_index,
            leaf,
            salt: row.salt.clone(),
            path,
            tree_size: size,
            checkpoint: self.head.note.clone(),
        })
    }

    /// With a lost node it comes out too short or wrong, and then does not verify.
    async fn path(&mut self, tx: &mut Tx, index: u64, size: u64) -> Result<Vec<Digest>> {
        let mut steps = Vec::new();
        for nodes in inclusion_nodes(index, size) {
            let mut hashes = Vec::new();
            for node in nodes {
                let completed = match self.subtrees.entry(node.last_leaf) {
                    Entry::Occupied(known) => known.into_mut(),
                    Entry::Vacant(new) => {
                        let query = sql("SELECT nodes FROM log WHERE leaf_index = $1");
                        let nodes = query.bind(node.last_leaf.cast_signed()).body(tx).await?;
                        new.insert(nodes.unwrap_or_default())
                    }
                };
                hashes.extend(completed.get(node.level));
            }
            steps.push(hashes);
        }
        Ok(inclusion_path(&steps))
    }
}
