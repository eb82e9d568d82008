//! Guarded rollouts: a canary that grows in steps, and is stopped when it fails more than the
//! live version does.
//!
//! A [`Plan`] travels with the canary. A [`Rollout`] counts [`Observation`]s, its [`Standing`]
//! says what they call for, and each [`Move`] is an ordinary transition or rollback.

mod moves;
mod observation;
mod plan;
mod policy;
mod record;
mod report;
mod series;
mod standing;
mod statistics;

pub use moves::Move;
pub use observation::{Cause, Mark, Observation, Seen};
pub use plan::{Plan, PlanError};
pub use policy::{Assign, Guard, Period, Promote};
pub use record::{Arm, Blocked, Ending, Need, Rollout, Step};
pub use report::{RolloutReport, Status};
pub use series::{Point, Series, Traffic};
pub use standing::{Alarm, Hold, Standing};
pub use statistics::{evidence_of_harm, rate_bounds};

/// The guard's name in history. No account can have it, because of the space.
pub const ACTOR: &str = "the guard";
