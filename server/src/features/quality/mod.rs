//! Quality on real traffic: applications' scores, the report, reviews, and the watch on live versions.

mod intake;
mod report;
mod review;
mod watch;

use std::sync::Arc;

use engine::select::Signer;

use crate::platform::{Clock, Keyring, Settings};
use crate::shared::{Counters, Observations, Outbox, Prompts, Scores, SignedLog, Snapshots};
use crate::store::Database;

pub use intake::{ScoreReceipt, ScoreReport};
pub use report::{Copies, MonitorReport, QualityReport, ScorePoint, ScoreSeries, VersionQuality};
pub use review::{BlindPair, Review, ReviewChoice, ReviewQuery, ReviewQueue, ReviewReceipt};
pub use watch::{QualityAlarm, QualityAlarmKind};

pub struct Quality {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) signer: Arc<Signer>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) counters: Arc<Counters>,
    pub(crate) observations: Arc<Observations>,
    pub(crate) log: Arc<SignedLog>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) prompts: Arc<Prompts>,
    pub(crate) scores: Arc<Scores>,
}
