//! A version against its own past: Page's CUSUM on how bad its answers are.
//!
//! Real traffic is never quite steady, so the test is not of the past rate itself. It is of a rate
//! that is clearly worse: half as bad again in odds, above the highest rate that fits the past.

use std::ops::AddAssign;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Timestamp;
use crate::evaluation::ScoreRange;
use crate::language::{Phrase, phrase};

const TOLERATED_ODDS: f64 = 1.5;
/// Added to the tolerated rate, so that a few failures do not alarm after a spotless past.
const TOLERATED_RATE: f64 = 0.01;
const DEVIATIONS: f64 = 3.0;
/// By how much a fall might multiply the tolerated odds.
const FALLS: [f64; 3] = [2.0, 5.0, 30.0];
/// A log-likelihood ratio of a million to one.
const ALARM: f64 = 14.0;
/// A fall that lasts this long is the version's new past.
const SETTLED_AFTER: Duration = Duration::from_hours(7 * 24);

/// Some answers, and how bad they were together: each from 0 to 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Sum {
    pub count: u64,
    pub bad: f64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Baseline {
    past: Sum,
    /// Since the evidence last was nothing. It is kept out of the past until it proves harmless.
    recent: Sum,
    /// For each of `FALLS`.
    evidence: [f64; 3],
    fell_at: Option<Timestamp>,
}

/// A version is doing worse than it did.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Fall {
    pub since: Timestamp,
    pub before: Sum,
    pub now: Sum,
}

impl Sum {
    pub fn one(bad: f64) -> Self {
        Self { count: 1, bad }
    }

    pub fn rate(self) -> f64 {
        (self.bad / self.count.max(1) as f64).min(1.0)
    }

    /// The upper end of Wilson's interval. With no answers it is 1.
    fn highest_rate(self) -> f64 {
        let (count, rate, square) = (self.count as f64, self.rate(), DEVIATIONS * DEVIATIONS);
        let spread = DEVIATIONS * (count * rate * (1.0 - rate) + square / 4.0).sqrt();
        (count * rate + square / 2.0 + spread) / (count + square)
    }
}

impl AddAssign for Sum {
    fn add_assign(&mut self, more: Self) {
        (self.count, self.bad) = (self.count + more.count, self.bad + more.bad);
    }
}

fn with_odds(rate: f64, factor: f64) -> f64 {
    rate * factor / (1.0 - rate + rate * factor)
}

impl Baseline {
    /// Adds the latest answers. Returns whether they raise the alarm.
    pub fn add(&mut self, more: Sum, now: Timestamp) -> bool {
        if self.fell_at.is_some_and(|at| at + SETTLED_AFTER <= now) {
            *self = Self { past: self.recent, ..Self::default() };
        }
        let tolerated = with_odds(self.past.highest_rate(), TOLERATED_ODDS) + TOLERATED_RATE;
        let good = more.count as f64 - more.bad;
        for (evidence, fall) in self.evidence.iter_mut().zip(FALLS).filter(|_| tolerated < 1.0) {
            let fallen = with_odds(tolerated, fall);
            let gain = more.bad * (fallen / tolerated).ln()
                + good * ((1.0 - fallen) / (1.0 - tolerated)).ln();
            // With a ceiling, a recovery shows as soon after a long fall as after a short one.
            *evidence = (*evidence + gain).clamp(0.0, ALARM);
        }
        self.recent += more;
        if self.evidence.iter().all(|evidence| *evidence == 0.0) {
            let recent = std::mem::take(&mut self.recent);
            if self.fell_at.take().is_none() {
                self.past += recent;
            }
        }
        let falls = self.fell_at.is_none() && self.evidence.contains(&ALARM);
        self.fell_at = self.fell_at.or(falls.then_some(now));
        falls
    }

    /// Until the version has recovered, or the fall has become its past.
    pub fn fall(&self, now: Timestamp) -> Option<Fall> {
        let since = self.fell_at.filter(|at| now < *at + SETTLED_AFTER)?;
        Some(Fall { since, before: self.past, now: self.recent })
    }
}

impl Fall {
    /// In words. `score` is None for failures.
    pub fn describe(&self, score: Option<(&str, ScoreRange)>) -> Phrase {
        let (count, [now, before]) = (self.now.count, [self.now, self.before].map(Sum::rate));
        match score {
            None => phrase!(
                "of-its-last-requests-failed",
                now = format!("{:.1}", now * 100.0),
                count,
                before = format!("{:.1}", before * 100.0)
            ),
            Some((name, range)) => phrase!(
                "averages-on-its-last-answers",
                name,
                now = format!("{:.2}", range.value_at(now)),
                count,
                before = format!("{:.2}", range.value_at(before))
            ),
        }
    }
}
