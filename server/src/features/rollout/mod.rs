//! Guarded rollouts. Requests are noted in memory, and each node's guard adds them to the shared
//! counts and acts on those, under the key's lock.

mod guard;
mod outcomes;
mod reports;

use std::sync::Arc;

use engine::select::Signer;

use crate::platform::Clock;
use crate::shared::{Observations, Outbox, Prompts, Snapshots};
use crate::store::Database;

pub use reports::RolloutList;

pub struct Rollouts {
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) signer: Arc<Signer>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) observations: Arc<Observations>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) prompts: Arc<Prompts>,
}
