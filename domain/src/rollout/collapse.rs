//! A canary that fails nearly every request. With few users no test can tell that from one unlucky
//! user, but nobody should be left on it meanwhile, so it is paused.

use engine::select::{Cause, Counted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Observation, Traffic};
use crate::Timestamp;

/// Of this many requests, one may succeed.
const ONE_IN: u64 = 15;
/// Where the live version seldom fails. The more it does, the more are needed.
const FEWEST_REQUESTS: f64 = 10.0;
const MOST_REQUESTS: f64 = 24.0;
/// A user whose requests often fail has long runs of failures. One must be less likely than this.
const CHANCE_OF_A_RUN: f64 = 1e-8;

/// Both arms' requests over some time.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Stretch {
    pub since: Option<Timestamp>,
    pub canary: Traffic,
    pub live: Traffic,
}

impl Stretch {
    /// Keeps the stretch since the canary last did well.
    pub(super) fn count(&mut self, observation: &Observation, traffic: Traffic) {
        let is_request = !matches!(observation.seen, Counted::Failure(_));
        if observation.canary && is_request && !self.nearly_all_fail() {
            *self = Self { since: Some(observation.at), ..Self::default() };
        }
        // A late report may be of a request that an earlier stretch counted.
        let is_reported =
            matches!(observation.seen, Counted::Failure(Cause::Reported | Cause::LowScore));
        if !is_reported || self.since <= Some(observation.at) {
            if observation.canary { &mut self.canary } else { &mut self.live }.add(traffic);
        }
    }

    fn nearly_all_fail(&self) -> bool {
        let Traffic { requests, failed } = self.canary;
        requests.saturating_sub(failed) <= requests / ONE_IN
    }

    /// `step` has the canary's requests in the whole step, and `failed_samples` its samples that
    /// failed. Where each failure is evidence, the guard's test is about to stop the canary, which
    /// says more than a pause. So it gets a few more requests to do that.
    pub(super) fn is_collapse(&self, step: Traffic, failed_samples: u64) -> bool {
        let requests = step.requests.saturating_sub(self.canary.requests);
        let before = Traffic { requests, failed: step.failed.saturating_sub(self.canary.failed) };
        let chance = before.rate().unwrap_or(0.0).powf(self.canary.failed as f64);
        let live = self.live.rate().unwrap_or(0.0);
        let needed = match 2 * failed_samples > self.canary.failed {
            true => MOST_REQUESTS,
            false => (FEWEST_REQUESTS * (1.0 + 5.0 * live)).min(MOST_REQUESTS),
        };
        let is_long = self.canary.requests as f64 >= needed.floor() && chance < CHANCE_OF_A_RUN;
        is_long && self.nearly_all_fail() && live < 0.5
    }
}
