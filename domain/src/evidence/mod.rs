//! Sealed evidence: packages, the signed Merkle log that holds them, and its verifier.

mod checkpoint;
mod decision;
mod export;
mod fold;
mod leaf;
mod mask;
mod masked;
mod package;
mod passages;
mod tree;
mod verify;

pub use checkpoint::{Checkpoint, LogKey, PublicKey};
pub use decision::Agreement;
pub use export::{ExportLine, Selection};
pub use leaf::{AccessKind, Deletion, Fact, Leaf, commitment};
pub use mask::Masks;
pub use masked::{Masked, search_key};
pub use package::{
    CallOutcome, Columns, Content, FailedAttempt, Hashes, Package, Provenance, Replayed, Retry,
    SealedRequest, Stage,
};
pub use tree::{Frontier, TreeNode, inclusion_nodes, inclusion_path, leaf_hash, root_from_path};
pub use verify::{EntryFinding, EntryStatus, Verification, Verifier};

/// The version of packages and leaves.
pub const FORMAT: u32 = 1;
