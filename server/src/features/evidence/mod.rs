//! Searching, exporting, holding and deleting sealed packages.

mod cases;
mod comparison;
mod erasures;
mod export;
mod holds;
mod reading;
mod report;
mod retention;

use std::sync::Arc;

use engine::select::Signer;

use crate::gateway::Shadows;
use crate::platform::{Clock, Keyring, Settings};
use crate::shared::{Counters, Prompts, Sealer, SignedLog, Snapshots};
use crate::store::Database;

pub use comparison::Comparison;
pub use erasures::{Erased, ErasureRequest};
pub use reading::{EvidenceStatus, PackagePage};
pub(crate) use report::EvidenceReport;

pub struct SealedEvidence {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) signer: Arc<Signer>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) counters: Arc<Counters>,
    pub(crate) log: Arc<SignedLog>,
    pub(crate) sealer: Arc<Sealer>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) shadows: Arc<Shadows>,
}

/// What to say when an id finds nothing.
pub const NO_SUCH_ID: &str =
    "Ids are compared exactly: give them in full, and in the same letter case as the application.";
