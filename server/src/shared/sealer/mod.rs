//! From a finished call to its package in the signed log.

mod capture;
mod commit;
mod queue;

use std::sync::Arc;

use super::counters::Counters;
use super::snapshot::Snapshots;
use crate::platform::{Clock, Keyring, Runner, Settings};
use crate::store::Database;
use capture::Windows;

pub(crate) use capture::{Capture, SealReason, not_sealed};
pub(crate) use queue::{Room, SealingQueue};

pub struct Sealer {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) runner: Runner,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) sealing: Arc<SealingQueue>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) counters: Arc<Counters>,
    pub(crate) windows: Windows,
}
