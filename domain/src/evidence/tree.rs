//! The Merkle tree of RFC 6962.

use engine::Hasher;
use serde::{Deserialize, Serialize};

use crate::Digest;

pub fn leaf_hash(leaf: &str) -> Digest {
    Hasher::of([0]).then(leaf).finish()
}

fn parent(left: Digest, right: Digest) -> Digest {
    Hasher::of([1]).then(left.bytes()).then(right.bytes()).finish()
}

/// The root over full subtrees that stand side by side, largest first.
fn fold(subtrees: &[Digest]) -> Option<Digest> {
    subtrees.iter().rev().copied().reduce(|right, left| parent(left, right))
}

/// All that must be remembered of a tree to extend it: the root of each of its full subtrees.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frontier {
    size: u64,
    subtrees: Vec<Digest>,
}

impl Frontier {
    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn root(&self) -> Digest {
        fold(&self.subtrees).unwrap_or_else(|| Digest::of([]))
    }

    /// False of a stored frontier that was folded into fewer hashes with the same root.
    pub fn is_well_formed(&self) -> bool {
        self.subtrees.len() == self.size.count_ones() as usize
    }

    /// Adds a leaf. Returns the nodes that it completes, by level: its own hash is the first.
    pub fn push(&mut self, leaf: &str) -> Vec<Digest> {
        let mut node = leaf_hash(leaf);
        let mut completed = vec![node];
        for left in (0..self.size.trailing_ones()).map_while(|_| self.subtrees.pop()) {
            node = parent(left, node);
            completed.push(node);
        }
        self.subtrees.push(node);
        self.size += 1;
        completed
    }
}

/// The root of a full subtree, named by the leaf that completed it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TreeNode {
    pub last_leaf: u64,
    pub level: usize,
}

/// For each step of a leaf's inclusion proof, from the leaf up, the subtrees that make it.
pub fn inclusion_nodes(index: u64, size: u64) -> Vec<Vec<TreeNode>> {
    let subtrees = |range: std::ops::Range<u64>| {
        let width = range.end - range.start;
        let levels = (0..u64::BITS as usize).rev().filter(move |level| width >> level & 1 == 1);
        let nodes = levels.scan(range.start, |start, level| {
            *start += 1 << level;
            Some(TreeNode { last_leaf: *start - 1, level })
        });
        nodes.collect()
    };
    siblings(index, size).into_iter().map(subtrees).collect()
}

/// Turns the hashes of [`inclusion_nodes`] into the proof.
pub fn inclusion_path(steps: &[Vec<Digest>]) -> Vec<Digest> {
    steps.iter().filter_map(|subtrees| fold(subtrees)).collect()
}

/// The root that a proof leads to, if it has the length that this place in this tree needs.
pub fn root_from_path(leaf: &str, index: u64, size: u64, path: &[Digest]) -> Option<Digest> {
    let siblings = siblings(index, size);
    let climb = |node: Digest, (sibling, hash): (&std::ops::Range<u64>, &Digest)| {
        if sibling.start > index { parent(node, *hash) } else { parent(*hash, node) }
    };
    (index < size && siblings.len() == path.len())
        .then(|| siblings.iter().zip(path).fold(leaf_hash(leaf), climb))
}

/// The ranges of leaves beside the way from a leaf to the root.
fn siblings(index: u64, size: u64) -> Vec<std::ops::Range<u64>> {
    let (mut start, mut end, mut ranges) = (0, size, Vec::new());
    while end - start > 1 {
        let split = start + (1 << (end - start - 1).ilog2());
        if index < split {
            ranges.push(split..end);
            end = split;
        } else {
            ranges.push(start..split);
            start = split;
        }
    }
    ranges.reverse();
    ranges
}
