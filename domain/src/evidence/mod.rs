//! Sealed evidence: packages, the signed Merkle log that holds them, and its verifier.

mod checkpoint;
mod decision;
mod export;
mod leaf;
mod package;
mod tree;
mod verify;

pub use checkpoint::{Checkpoint, LogKey, PublicKey};
pub use decision::Agreement;
pub use export::{ExportLine, Selection};
pub use leaf::{Access, Deletion, Fact, Leaf, commitment};
pub use package::{
    Columns, Content, Hashes, Outcome, Package, Provenance, Replayed, Retry, Stage, Subject,
    search_key,
};
pub use tree::{Frontier, Node, inclusion_nodes, inclusion_path, leaf_hash, root_from_path};
pub use verify::{Finding, Standing, Verification, Verifier};

/// The version of packages, leaves and exports.
pub const FORMAT: u32 = 1;
