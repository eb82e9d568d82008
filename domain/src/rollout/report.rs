//! A rollout in plain words, for the console, the command line, history and notices.

use engine::registry::{Assign, State};
use engine::select::Cause;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Alarm, Ending, GuardVerdict, HoldReason, NeedsPerson, PairsHold, Rollout, Step, Stretch,
};
use crate::Timestamp;
use crate::evaluation::Guard;
use crate::language::{Phrase, phrase};
use crate::quality::PairSummary;
use crate::release::ACTOR;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(rename = "RolloutStatus")]
pub enum Status {
    /// It keeps its share, and the guard has found nothing.
    Watching,
    Holding,
    Advancing,
    NeedsPerson,
    Paused,
    Stopped,
    Promoted,
    /// By a person, other than by promotion.
    Ended,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RolloutReport {
    pub status: Status,
    pub explanation: Phrase,
    #[serde(flatten)]
    pub rollout: Rollout,
    /// The policy of the day.
    pub rules: Guard,
}

impl Status {
    pub fn label(self) -> Phrase {
        match self {
            Self::Watching => phrase!("watching"),
            Self::Holding => phrase!("holding"),
            Self::Advancing => phrase!("advancing"),
            Self::NeedsPerson => phrase!("needs-a-person"),
            Self::Paused => phrase!("paused"),
            Self::Stopped => phrase!("stopped"),
            Self::Promoted => phrase!("promoted"),
            Self::Ended => phrase!("ended"),
        }
    }
}

impl Rollout {
    pub fn report(self, rules: Guard, now: Timestamp) -> RolloutReport {
        let verdict = self.verdict(&rules, now);
        let (status, explanation) = match &self.ending {
            Some(ending) => ended(ending),
            None => {
                let status = match verdict {
                    GuardVerdict::Pause(_) | GuardVerdict::Hold(HoldReason::Paused) => {
                        Status::Paused
                    }
                    _ if self.need(verdict).is_some() => Status::NeedsPerson,
                    GuardVerdict::Stop(_) | GuardVerdict::Worse(_) => Status::Stopped,
                    GuardVerdict::Hold(HoldReason::Fixed) => Status::Watching,
                    GuardVerdict::Advance(_) | GuardVerdict::Promote => Status::Advancing,
                    _ => Status::Holding,
                };
                (status, self.explain(verdict, &rules))
            }
        };
        RolloutReport { status, explanation, rollout: self, rules }
    }

    /// Why the guard does what it does, and what a person is asked for.
    pub fn explain(&self, verdict: GuardVerdict, rules: &Guard) -> Phrase {
        let request = match self.need(verdict) {
            None => Phrase::default(),
            Some(NeedsPerson::Overdue) => phrase!("promote-it-resize-it-or"),
            Some(NeedsPerson::Inconclusive) => phrase!("roll-it-back-or-assign"),
            Some(NeedsPerson::Paused) => phrase!("roll-it-back-or-move"),
            Some(NeedsPerson::Ready) => phrase!("the-policy-leaves-its-promotion"),
            Some(NeedsPerson::Blocked) => phrase!("but-the-gate-has-not"),
            Some(NeedsPerson::CannotStop) => {
                phrase!("the-rollback-was-refused-so")
            }
        };
        Phrase::list([self.grounds(verdict, rules), request], " ")
    }

    /// The figures behind a verdict.
    pub fn grounds(&self, verdict: GuardVerdict, rules: &Guard) -> Phrase {
        let step = self.step();
        let passed = || self.counts();
        let bounded = || Phrase::list([passed(), bound(step.excess_bound())], " ");
        match verdict {
            GuardVerdict::Stop(alarm) => {
                phrase!("the-canary-failed-more-often", alarm = self.test(alarm))
            }
            GuardVerdict::Worse(monitor) => {
                phrase!("the-canary-answers-worse-than", tally = self.pairs[monitor].tally())
            }
            GuardVerdict::Pause(stretch) => collapsed(stretch),
            GuardVerdict::Hold(hold) => self.holding(hold, rules),
            GuardVerdict::Overdue(hold) => {
                let (why, deadline) = (self.holding(hold, rules), rules.deadline);
                phrase!("the-step-has-held-past", deadline, why)
            }
            GuardVerdict::Advance(next) => {
                phrase!("that-raised-no-alarm-so", passed = passed(), next)
            }
            GuardVerdict::Ready => phrase!("every-step-has-passed", bounded = bounded()),
            GuardVerdict::Promote => {
                phrase!(
                    "that-is-within-the-margin",
                    bounded = bounded(),
                    margin = points(rules.margin)
                )
            }
        }
    }

    /// What the guard draws into an arm, in the plural.
    pub fn samples(&self) -> Phrase {
        match self.plan.assign {
            Assign::PerRequester => phrase!("requesters"),
            Assign::PerSession => phrase!("conversations"),
            Assign::PerRequest => phrase!("requests"),
        }
    }

    /// All that has been measured in this step, and what has not.
    fn counts(&self) -> Phrase {
        let (Step { share, canary, live, .. }, samples) = (self.step(), self.samples());
        let quality = match self.pairs.iter().map(PairSummary::tally).collect::<Vec<_>>() {
            tallies if tallies.is_empty() => phrase!("no-monitor-scores-its-answers"),
            tallies => Phrase::list(tallies, " "),
        };
        phrase!(
            "at-of-the-canarys-had",
            share,
            failed_samples = canary.failed_samples,
            canary_samples = canary.samples,
            samples,
            live_failed_samples = live.failed_samples,
            live_samples = live.samples,
            quality
        )
    }

    fn holding(&self, hold: HoldReason, rules: &Guard) -> Phrase {
        let (step, samples) = (self.step(), self.samples());
        match hold {
            HoldReason::Archived => phrase!("the-prompt-is-archived-so"),
            HoldReason::Paused => {
                phrase!(
                    "its-requests-go-to-the",
                    stretch = collapsed(self.collapse().unwrap_or(self.stretch))
                )
            }
            HoldReason::Fixed => {
                phrase!("it-keeps-its-share-and", counts = self.counts())
            }
            HoldReason::Monitor(monitor, hold) => waiting_for(&self.pairs[monitor], hold),
            HoldReason::NoData => {
                phrase!("not-enough-data-no-request", share = step.share)
            }
            HoldReason::Split(part) => phrase!(
                "the-canary-has-of-the",
                part = format!("{:.1}", part * 100.0),
                samples,
                share = step.share
            ),
            HoldReason::Inconclusive => phrase!(
                "of-the-canarys-requests-failed",
                failed = step.canary.traffic.failed,
                requests = step.canary.traffic.requests,
                traffic_failed = step.live.traffic.failed,
                traffic_requests = step.live.traffic.requests
            ),
            HoldReason::Suspicious(test) => {
                phrase!("the-canary-looks-worse-but-it", test = self.test(test))
            }
            HoldReason::Samples => {
                let requests = step.canary.traffic.requests.min(step.live.traffic.requests);
                let few = self.plan.assign != Assign::PerRequest && requests >= rules.min_samples;
                phrase!(
                    "not-enough-data-each-arm",
                    min_samples = rules.min_samples,
                    samples,
                    share = step.share,
                    canary_samples = step.canary.samples,
                    live_samples = step.live.samples,
                    few = if few {
                        phrase!("with-few-requesters-assign-per")
                    } else {
                        Phrase::default()
                    }
                )
            }
            HoldReason::Time(until) => {
                phrase!("there-is-enough-data-and", until = until.readable())
            }
            HoldReason::Bound(excess) => phrase!(
                "promotion-waits-for-that-to-come",
                excess = bound(excess),
                margin = points(rules.margin)
            ),
        }
    }

    fn test(&self, test: Alarm) -> Phrase {
        phrase!(
            "at-of-its-had-against",
            share = test.share,
            canary_failures = test.canary_failures,
            canary_samples = test.canary_samples,
            samples = self.samples(),
            cause = failures_of(test.cause),
            live_failures = test.live_failures,
            live_samples = test.live_samples,
            evidence = strength(test.evidence),
            threshold = format!("{:.0}", self.threshold())
        )
    }
}

/// In the plural. None is every cause together.
pub fn failures_of(cause: Option<Cause>) -> Phrase {
    match cause {
        None => phrase!("failures"),
        Some(Cause::ProviderError) => phrase!("provider-errors"),
        Some(Cause::RenderFailure) => phrase!("render-failures"),
        Some(Cause::OutputContract) => phrase!("answers-that-break-the-output"),
        Some(Cause::Latency) => phrase!("answers-over-the-latency-limit"),
        Some(Cause::Reported) => phrase!("reported-failures"),
        Some(Cause::LowScore) => phrase!("low-scores"),
    }
}

/// Far beyond any threshold, the digits of the evidence tell a reader nothing.
pub fn strength(evidence: f64) -> Phrase {
    if evidence > 10_000.0 { phrase!("over-10-000") } else { format!("{evidence:.0}").into() }
}

fn ended(Ending { state, actor, reason, .. }: &Ending) -> (Status, Phrase) {
    let (status, what) = match state {
        State::Active => (Status::Promoted, phrase!("made-active")),
        State::Deprecated if actor == ACTOR => (Status::Stopped, phrase!("rolled-back")),
        State::Canary => (Status::Ended, phrase!("given-other-canary-settings")),
        state => (Status::Ended, phrase!("moved-to-state", state)),
    };
    (status, Phrase::list([phrase!("what-by-actor", what, actor), reason.as_str().into()], " "))
}

fn collapsed(Stretch { canary, live, .. }: Stretch) -> Phrase {
    phrase!(
        "of-the-canarys-last-requests",
        requests = canary.failed.min(canary.requests),
        canary_requests = canary.requests,
        failed = live.failed,
        live_requests = live.requests
    )
}

fn waiting_for(pairs: &PairSummary, hold: PairsHold) -> Phrase {
    let (PairSummary { name, count, min_pairs, unscored, .. }, tally) = (pairs, pairs.tally());
    match hold {
        PairsHold::JudgeFails => phrase!(
            "gives-no-score-because-it",
            name,
            fault = pairs.fault.as_deref().unwrap_or_default(),
            count,
            unscored
        ),
        PairsHold::Suspicious => {
            phrase!("the-canary-looks-worse-but", tally)
        }
        PairsHold::TooFew => {
            phrase!("not-enough-data-needs-pairs", name, min_pairs, count)
        }
        PairsHold::Undecided => phrase!("promotion-waits-for-that-to", tally),
    }
}

fn bound(excess: f64) -> Phrase {
    let excess = points(excess.max(0.0));
    phrase!("with-95-confidence-the-canarys", excess)
}

fn points(fraction: f64) -> Phrase {
    phrase!("fraction-points", fraction = format!("{:.2}", fraction * 100.0))
}
