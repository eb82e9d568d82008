//! Suites, policies, and running one against a provider.

mod edits;
mod import;
mod jobs;

mod replay;
mod replayer;
mod reports;
mod runner;
mod start;
mod working_tree;

use std::sync::Arc;

use engine::select::Signer;

use crate::gateway::{ModelCalls, Monitors};
use crate::platform::{Clock, Runner, Settings};
use crate::shared::{Outbox, Prompts, Providers, SignedLog, Snapshots};
use crate::store::Database;

pub use edits::{CaseFromPackage, ChangesQuery, SuiteEdit};

pub use replay::{DEFAULT_REPLAYED, MOST_REPLAYED, ReplayRequest};
pub use reports::{CasePage, CasesQuery, ExportQuery, LISTED_RUNS};

pub struct Evaluations {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) runner: Runner,
    pub(crate) providers: Arc<Providers>,
    pub(crate) signer: Arc<Signer>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) log: Arc<SignedLog>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) calls: Arc<ModelCalls>,
    pub(crate) monitors: Arc<Monitors>,
}
