//! Applications' requests in one stretch of time, and whether the latest of them are failing.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::Cost;

/// Fewer failures than this are no sign of anything.
const FEWEST_FAILURES: u64 = 3;
const FAILING_SHARE: f64 = 0.2;

/// Sums, so that nodes and stretches add up.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrafficCounts {
    /// To the gateway and to the render route.
    pub requests: u64,
    /// To a provider, but for those that the caller hung up on.
    pub calls: u64,
    pub failed: u64,
    /// The failed calls since the last that was answered.
    #[serde(skip)]
    pub streak: u64,
    /// Summed over the calls that were answered.
    pub latency_ms: u64,
    /// The calls that the cost covers.
    pub priced: u64,
    pub cost_usd: f64,
}

/// The worst comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum CallHealth {
    /// The latest calls have all failed.
    Down,
    Failing,
    Sound,
}

impl TrafficCounts {
    pub fn of_call(failed: bool, duration: Duration, cost: Option<Cost>) -> Self {
        Self {
            requests: 0,
            calls: 1,
            failed: failed.into(),
            streak: failed.into(),
            latency_ms: if failed { 0 } else { duration.as_millis() as u64 },
            priced: cost.is_some().into(),
            cost_usd: cost.unwrap_or_default().dollars(),
        }
    }

    pub fn add(&mut self, later: &Self) {
        self.streak = later.streak + if later.failed == later.calls { self.streak } else { 0 };
        self.requests += later.requests;
        self.calls += later.calls;
        self.failed += later.failed;
        self.latency_ms += later.latency_ms;
        self.priced += later.priced;
        self.cost_usd += later.cost_usd;
    }

    pub fn failure_rate(&self) -> Option<f64> {
        (self.calls > 0).then(|| self.failed as f64 / self.calls as f64)
    }

    pub fn mean_latency_ms(&self) -> Option<f64> {
        let answered = self.calls - self.failed;
        (answered > 0).then(|| self.latency_ms as f64 / answered as f64)
    }

    pub fn cost(&self) -> Option<f64> {
        (self.priced > 0).then_some(self.cost_usd)
    }

    /// A streak shows an outage at once, however many answers came before it.
    pub fn health(&self) -> CallHealth {
        if self.streak >= FEWEST_FAILURES {
            CallHealth::Down
        } else if self.failed >= FEWEST_FAILURES && self.failure_rate() >= Some(FAILING_SHARE) {
            CallHealth::Failing
        } else {
            CallHealth::Sound
        }
    }
}
