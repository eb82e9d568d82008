//! What a rollout's counts call for.

use engine::registry::{Assign, Share, State};
use engine::select::Cause;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NeedsPerson, Rollout, Step, Stretch, evidence_of_harm, rate_bounds};
use crate::Timestamp;
use crate::evaluation::{Guard, Promote};
use crate::quality::{PairSummary, PairVerdict};

/// The chance of stopping a sound canary, over a whole rollout. Also that of a wrong bound.
const ALPHA: f64 = 0.05;
/// Each step starts its tests afresh, so evidence this strong must not be left behind.
const SUSPICIOUS: f64 = PairSummary::SUSPICIOUS;
/// A split is far off when the canary's odds are wrong by this factor, and not by chance.
const SPLIT_FACTOR: f64 = 1.25;
const SPLIT_DEVIATIONS: f64 = 4.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum GuardVerdict {
    Stop(Alarm),
    /// By the monitor at this place in [`Rollout::pairs`]. That stops the canary too.
    Worse(usize),
    Pause(Stretch),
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
    Paused,
    /// The canary is only watched.
    Fixed,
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
    /// With the monitor's place in [`Rollout::pairs`].
    Monitor(usize, PairsHold),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum PairsHold {
    JudgeFails,
    Suspicious,
    TooFew,
    Undecided,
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

impl HoldReason {
    /// Whether it says that something is amiss, and not just that it is too soon to tell.
    fn is_a_warning(self) -> bool {
        matches!(
            self,
            Self::Split(_)
                | Self::Inconclusive
                | Self::Suspicious(_)
                | Self::Monitor(_, PairsHold::JudgeFails | PairsHold::Suspicious)
        )
    }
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
        let is_worse = |it: &PairSummary| {
            it.verdict == PairVerdict::Worse && !self.plan.waived_monitors.contains(&it.name)
        };
        if self.archived {
            return GuardVerdict::Hold(HoldReason::Archived);
        } else if let Some(alarm) = alarm {
            return GuardVerdict::Stop(alarm);
        } else if let Some(monitor) = self.pairs.iter().position(is_worse) {
            return GuardVerdict::Worse(monitor);
        } else if self.paused {
            return GuardVerdict::Hold(HoldReason::Paused);
        } else if let Some(stretch) = self.collapse() {
            return GuardVerdict::Pause(stretch);
        }
        let began_at = self.step().began_at.unwrap_or(self.plan.started_at);
        let hold = self.hold(rules, began_at, now);
        if self.plan.holds {
            return GuardVerdict::Hold(
                hold.filter(|hold| hold.is_a_warning()).unwrap_or(HoldReason::Fixed),
            );
        }
        let hold = match (hold, self.steps.get(self.current_step + 1), rules.promote) {
            (Some(hold), ..) => hold,
            (None, Some(next), _) => return GuardVerdict::Advance(next.share),
            (None, None, Promote::Manual) => return GuardVerdict::Ready,
            (None, None, Promote::Auto) => match self.doubt(rules) {
                Some(hold) => hold,
                None => return GuardVerdict::Promote,
            },
        };
        if now < began_at + rules.deadline.0 {
            GuardVerdict::Hold(hold)
        } else {
            GuardVerdict::Overdue(hold)
        }
    }

    /// The whole step too, since reports may come too late for the latest stretch.
    pub(super) fn collapse(&self) -> Option<Stretch> {
        let Step { began_at, canary, live, .. } = self.step();
        let whole = Stretch { since: *began_at, canary: canary.traffic, live: live.traffic };
        [self.stretch, whole]
            .into_iter()
            .find(|it| it.is_collapse(canary.traffic, canary.failed_samples))
    }

    /// What has yet to be shown before the guard may promote the canary.
    fn doubt(&self, rules: &Guard) -> Option<HoldReason> {
        let excess = self.step().excess_bound();
        let is_open =
            |it: &PairSummary| matches!(it.verdict, PairVerdict::Undecided | PairVerdict::Worse);
        let open = self
            .pairs
            .iter()
            .position(is_open)
            .map(|it| HoldReason::Monitor(it, PairsHold::Undecided));
        (excess > rules.margin).then_some(HoldReason::Bound(excess)).or(open)
    }

    fn pairs_hold(&self) -> Option<HoldReason> {
        let first = |hold: PairsHold, applies: &dyn Fn(&PairSummary) -> bool| {
            self.pairs.iter().position(applies).map(|monitor| HoldReason::Monitor(monitor, hold))
        };
        let leans = |it: &PairSummary| {
            it.evidence >= SUSPICIOUS && !self.plan.waived_monitors.contains(&it.name)
        };
        first(PairsHold::JudgeFails, &|it| it.fault.is_some())
            .or_else(|| first(PairsHold::Suspicious, &leans))
            .or_else(|| first(PairsHold::TooFew, &|it| it.count < it.min_pairs))
    }

    fn hold(&self, rules: &Guard, began_at: Timestamp, now: Timestamp) -> Option<HoldReason> {
        let (step, until) = (self.step(), began_at + rules.min_time.0);
        let too_few = step.canary.samples.min(step.live.samples) < rules.min_samples;
        let sticky = self.plan.assign != Assign::PerRequest;
        if step.canary.samples + step.live.samples == 0 {
            Some(HoldReason::NoData)
        } else if let Some(part) = step.skew() {
            Some(HoldReason::Split(part))
        } else if sticky && too_few && step.evidence_by_request() >= self.threshold() {
            Some(HoldReason::Inconclusive)
        } else if let Some(test) = step.strongest_test().filter(|t| t.evidence >= SUSPICIOUS) {
            Some(HoldReason::Suspicious(test))
        } else if let Some(hold) = self.pairs_hold() {
            Some(hold)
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
            GuardVerdict::Hold(HoldReason::Paused) => Some(NeedsPerson::Paused),
            GuardVerdict::Stop(_) | GuardVerdict::Worse(_) => {
                (blocked == Some(State::Deprecated)).then_some(NeedsPerson::CannotStop)
            }
            GuardVerdict::Advance(_) | GuardVerdict::Promote => {
                blocked.and(Some(NeedsPerson::Blocked))
            }
            GuardVerdict::Hold(_) | GuardVerdict::Pause(_) => None,
        }
    }
}
