//! How a prompt gets in: pushed as a bundle, or written and tried as a draft.

mod drafts;
mod playground;
mod push;
mod snippets;

use std::sync::Arc;

use crate::gateway::ModelCalls;
use crate::platform::{Clock, Settings};
use crate::shared::{Prompts, Providers, Snapshots};
use crate::store::Database;

pub use drafts::{DraftCheck, Freeze, NewDraft};
pub use playground::Candidate;
pub use snippets::{Snippet, SnippetUse};

pub struct Authoring {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) providers: Arc<Providers>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) calls: Arc<ModelCalls>,
}
