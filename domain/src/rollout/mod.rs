//! Rollouts: a guard watches each canary, stops or pauses it when it does worse than the live
//! version, and grows it in steps if it was asked to.
//!
//! A [`Plan`] travels with the canary. A [`Rollout`] counts [`Observation`]s, its [`GuardVerdict`]
//! says what they call for, and each [`GuardMove`] is an ordinary transition or rollback.

mod collapse;
mod moves;
mod observation;
mod record;
mod report;
mod series;
mod statistics;
mod verdict;

pub use collapse::Stretch;
pub use moves::GuardMove;
pub use observation::{Mark, Observation};
pub use record::{Arm, Blocked, Ending, NeedsPerson, Rollout, Step};
pub use report::{RolloutReport, Status, failures_of, strength};
pub use series::{Point, Series, Traffic};
pub use statistics::{evidence_of_harm, rate_bounds};
pub use verdict::{Alarm, GuardVerdict, HoldReason, PairsHold};
