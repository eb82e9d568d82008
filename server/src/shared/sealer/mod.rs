//! From a finished call to its package in the signed log.

mod capture;
mod commit;
mod queue;

use std::sync::Arc;

use super::counters::Counters;
use super::log::SignedLog;
use super::snapshot::Snapshots;
use crate::platform::{Clock, Runner, Secret, Settings};
use crate::store::Database;
use capture::Windows;

pub(crate) use capture::{Capture, SealReason, not_sealed};
pub(crate) use queue::{Room, SealingQueue};

pub struct Sealer {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) runner: Runner,
    pub(crate) secret: Arc<Secret>,
    pub(crate) sealing: Arc<SealingQueue>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) counters: Arc<Counters>,
    pub(crate) log: Arc<SignedLog>,
    pub(crate) windows: Windows,
}
