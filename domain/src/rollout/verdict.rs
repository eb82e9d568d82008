//! What a rollout's counts call for.

use engine::registry::{Assign, Share, State};
use engine::select::Cause;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NeedsPerson, Rollout, Step, evidence_of_harm, rate_bounds};
use crate::Timestamp;
use crate::evaluation::{Guard, Promote};

/// The chance of stopping a sound canary, over a whole rollout. Also that of a wrong bound.
const ALPHA: f64 = 0.05;
/// Each step starts its tests afresh, so evidence this strong must not be left behind.
const SUSPICIOUS: f64 = 10.0;
/// A split is far off when the canary's odds are wrong by this factor, and not by chance.
const SPLIT_FACTOR: f64 = 1.25;
const SPLIT_DEVIATIONS: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GuardVerdict {
    Stop(Alarm),
    Hold(HoldReason),
    /// It still holds, and the step's deadline has passed.
    Overdue(HoldReason),
    Advance(Share),
    /// Every step has passed, and the policy leaves the rest to a person.
    Ready,
    Promote,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum HoldReason {
    Archived,
    NoData,
    /// With the canary's part of the samples.
    Split(f64),
    /// Far more of the canary's requests fail, but from too few requesters to judge it by.
    Inconclusive,
    Suspicious(Alarm),
    Samples,
    Time(Timestamp),
    /// With how far the canary's failure rate may lie above the live one's.
    Bound(f64),
}

/// The figures of one test.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Alarm {
    pub share: Share,
    /// None for the test of all causes together.
    pub cause: Option<Cause>,
    pub canary_failures: u64,
    pub canary_samples: u64,
    pub live_failures: u64,
    pub live_samples: u64,
    /// The e-value, cut off at a billion.
    pub evidence: f64,
}

impl Step {
    /// The canary's part of the samples, if that is far from its share.
    fn skew(&self) -> Option<f64> {
        let (canary, live) = (self.canary.samples as f64, self.live.samples as f64);
        let (share, all) = (self.share.fraction(), canary + live);
        let odds = canary * (1.0 - share) / (live * share);
        let far = !(1.0 / SPLIT_FACTOR..=SPLIT_FACTOR).contains(&odds);
        // The added sample keeps one early draw into a small canary from looking like a fault.
        let deviation = (all * share * (1.0 - share)).sqrt() + 1.0;
        (far && (canary - all * share).abs() > SPLIT_DEVIATIONS * deviation).then(|| canary / all)
    }

    /// The test that speaks most against the canary. None while the canary has not failed.
    pub fn strongest_test(&self) -> Option<Alarm> {
        // A canary with more than its share of the samples has more of the failures too.
        let share = self.skew().unwrap_or(0.0).max(self.share.fraction());
        let test = |cause: Option<Cause>| {
            let (canary, live) = (self.canary.failures(cause), self.live.failures(cause));
            (canary > 0).then(|| Alarm {
                share: self.share,
                cause,
                canary_failures: canary,
                // A report can be counted before the node that served its request has saved that.
                canary_samples: self.canary.samples.max(canary),
                live_failures: live,
                live_samples: self.live.samples.max(live),
                evidence: evidence_of_harm(canary, live, share).exp().min(1e9),
            })
        };
        // Of equals the last wins, so a single cause is named.
        let causes = std::iter::once(None).chain(Cause::all().map(Some));
        causes.filter_map(test).max_by(|a, b| a.evidence.total_cmp(&b.evidence))
    }

    /// The evidence if every request were a sample. One requester can make it as large as they
    /// like, so it stops nothing.
    fn evidence_by_request(&self) -> f64 {
        let (canary, live) = (self.canary.traffic, self.live.traffic);
        let part = canary.requests as f64 / (canary.requests + live.requests).max(1) as f64;
        // With no live request to go by, the share is all that is known.
        let share = if live.requests == 0 { self.share.fraction() } else { part };
        evidence_of_harm(canary.failed, live.failed, share).exp()
    }

    /// How far the canary's failure rate may lie above the live one's, at 95% confidence.
    pub fn excess_bound(&self) -> f64 {
        let [canary, live] = [&self.canary, &self.live];
        let (_, highest) = rate_bounds(canary.failed_samples, canary.samples, ALPHA / 2.0);
        let (lowest, _) = rate_bounds(live.failed_samples, live.samples, ALPHA / 2.0);
        // Busy requesters all fail sooner or later, and then only the requests show a difference.
        let [of_canary, of_live] = [canary, live].map(|arm| arm.traffic.rate().unwrap_or(0.0));
        (highest - lowest).max(of_canary - of_live)
    }
}

impl Rollout {
    /// The evidence that stops the canary: α is split over the steps, and in each over the causes
    /// and their sum.
    pub fn threshold(&self) -> f64 {
        (self.steps.len() * (Cause::all().len() + 1)) as f64 / ALPHA
    }

    pub fn verdict(&self, rules: &Guard, now: Timestamp) -> GuardVerdict {
        // Earlier steps too, since reports come late.
        let tests = self.steps.iter().filter(|step| step.canary.failed_samples > 0);
        let mut tests = tests.filter_map(Step::strongest_test);
        let alarm = self.alarm.or_else(|| tests.find(|test| test.evidence >= self.threshold()));
        let began_at = self.step().began_at.unwrap_or(self.plan.started_at);
        let hold = match (alarm, self.hold(rules, began_at, now)) {
            _ if self.archived => return GuardVerdict::Hold(HoldReason::Archived),
            (Some(alarm), _) => return GuardVerdict::Stop(alarm),
            (None, Some(hold)) => hold,
            (None, None) => match (self.steps.get(self.current_step + 1), rules.promote) {
                (Some(next), _) => return GuardVerdict::Advance(next.share),
                (None, Promote::Manual) => return GuardVerdict::Ready,
                (None, Promote::Auto) => match self.step().excess_bound() {
                    excess if excess <= rules.margin => return GuardVerdict::Promote,
                    excess => HoldReason::Bound(excess),
                },
            },
        };
        if now < began_at + rules.deadline.0 {
            GuardVerdict::Hold(hold)
        } else {
            GuardVerdict::Overdue(hold)
        }
    }

    fn hold(&self, rules: &Guard, began_at: Timestamp, now: Timestamp) -> Option<HoldReason> {
        let (step, until) = (self.step(), began_at + rules.min_time.0);
        let too_few = step.canary.samples.min(step.live.samples) < rules.min_samples;
        let sticky = self.plan.assign == Assign::PerRequester;
        if step.canary.samples + step.live.samples == 0 {
            Some(HoldReason::NoData)
        } else if let Some(part) = step.skew() {
            Some(HoldReason::Split(part))
        } else if sticky && too_few && step.evidence_by_request() >= self.threshold() {
            Some(HoldReason::Inconclusive)
        } else if let Some(test) = step.strongest_test().filter(|t| t.evidence >= SUSPICIOUS) {
            Some(HoldReason::Suspicious(test))
        } else if too_few {
            Some(HoldReason::Samples)
        } else {
            (now < until).then_some(HoldReason::Time(until))
        }
    }

    pub fn need(&self, verdict: GuardVerdict) -> Option<NeedsPerson> {
        let blocked = self.blocked.as_ref().map(|blocked| blocked.target);
        match verdict {
            _ if self.ending.is_some() => None,
            GuardVerdict::Overdue(_) => Some(NeedsPerson::Overdue),
            GuardVerdict::Hold(HoldReason::Inconclusive) => Some(NeedsPerson::Inconclusive),
            GuardVerdict::Ready => Some(NeedsPerson::Ready),
            GuardVerdict::Stop(_) => {
                (blocked == Some(State::Deprecated)).then_some(NeedsPerson::CannotStop)
            }
            GuardVerdict::Advance(_) | GuardVerdict::Promote => {
                blocked.and(Some(NeedsPerson::Blocked))
            }
            GuardVerdict::Hold(_) => None,
        }
    }
}
