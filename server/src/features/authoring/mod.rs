//! How a prompt gets in: pushed as a bundle, or written and tried as a draft.

mod drafts;
mod playground;
mod push;

use std::sync::Arc;

use crate::gateway::ModelCalls;
use crate::platform::{Clock, Settings};
use crate::shared::{Prompts, Providers, SignedLog, Snapshots};
use crate::store::Database;

pub use drafts::{DraftCheck, Freeze, NewDraft};
pub use playground::Candidate;

pub struct Authoring {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) providers: Arc<Providers>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) log: Arc<SignedLog>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) calls: Arc<ModelCalls>,
}
