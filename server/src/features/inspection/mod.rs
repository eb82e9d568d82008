//! Runs the inspector over sealed packages, and reads its results back.

mod examine;
mod job;
mod notices;
mod reading;
mod reinspection;
mod verifier;

use std::sync::Arc;

use crate::platform::{Clock, Settings};
use crate::shared::{Outbox, SignedLog};
use crate::store::Database;

pub use reading::{InspectionChanges, InspectionView, Line};

pub struct Inspector {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) log: Arc<SignedLog>,
    pub(crate) outbox: Arc<Outbox>,
}
