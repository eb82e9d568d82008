//! Transitions, rollbacks, the approval queue, and the views of the registry.

mod briefing;
mod commands;
mod health;
mod overview;
mod queue;
mod reports;

use std::sync::Arc;

use crate::gateway::Shadows;
use crate::platform::{Clock, Settings};
use crate::shared::{Outbox, Prompts, Snapshots};
use crate::store::Database;

pub use briefing::Briefing;
pub use commands::{ArchiveRequest, Archived};
pub use health::Health;
pub use overview::PromptOverview;
pub use queue::{Reviewed, Waiting};
pub use reports::{Board, BoardQuery, HistoryPage, LiveQuery};

pub struct Releases {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) shadows: Arc<Shadows>,
}
