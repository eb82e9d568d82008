//! Both arms over time, in a fixed number of points however long a rollout runs.

use std::time::Duration;

use engine::registry::Share;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Observation;
use crate::Timestamp;
use crate::evaluation::GuardPeriod;

const MOST_POINTS: i64 = 48;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Series {
    pub from: Timestamp,
    /// Doubles whenever the points would not reach.
    pub seconds_per_point: u32,
    /// Oldest first. A period with no traffic has no point.
    pub points: Vec<Point>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Point {
    pub at: Timestamp,
    /// The largest in the period.
    pub share: Share,
    pub canary: Traffic,
    pub live: Traffic,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Traffic {
    pub requests: u64,
    pub failed: u64,
}

impl Traffic {
    /// None with no requests.
    pub fn rate(self) -> Option<f64> {
        (self.requests > 0).then(|| (self.failed as f64 / self.requests as f64).min(1.0))
    }

    pub(super) fn add(&mut self, more: Self) {
        self.requests += more.requests;
        self.failed += more.failed;
    }
}

impl Series {
    pub(super) fn new(from: Timestamp) -> Self {
        Self { from, seconds_per_point: 5, points: Vec::new() }
    }

    pub fn period(&self) -> GuardPeriod {
        GuardPeriod(Duration::from_secs(self.seconds_per_point.into()))
    }

    pub(super) fn count(&mut self, observation: &Observation, some: Traffic) {
        let &Observation { at, share, canary, .. } = observation;
        while self.index(at) >= MOST_POINTS {
            self.seconds_per_point *= 2;
            std::mem::take(&mut self.points).into_iter().for_each(|point| self.merge(point));
        }
        let none = Traffic::default();
        let (canary, live) = if canary { (some, none) } else { (none, some) };
        self.merge(Point { at, share, canary, live });
    }

    /// Another node's clock may be behind the one that started the rollout.
    fn index(&self, at: Timestamp) -> i64 {
        (at.micros() - self.from.micros()).max(0) / 1_000_000 / i64::from(self.seconds_per_point)
    }

    fn merge(&mut self, more: Point) {
        let seconds = self.index(more.at).unsigned_abs() * u64::from(self.seconds_per_point);
        let at = self.from + Duration::from_secs(seconds);
        let before = self.points.iter().rposition(|point| point.at <= at);
        match before.map(|index| &mut self.points[index]).filter(|point| point.at == at) {
            Some(point) => {
                point.share = point.share.max(more.share);
                point.canary.add(more.canary);
                point.live.add(more.live);
            }
            None => self.points.insert(before.map_or(0, |index| index + 1), Point { at, ..more }),
        }
    }
}
