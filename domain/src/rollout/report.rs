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
    pub explanation: String,
    #[serde(flatten)]
    pub rollout: Rollout,
    /// The policy of the day.
    pub rules: Guard,
}

impl Status {
    pub fn label(self) -> &'static str {
        match self {
            Self::Watching => "Watching",
            Self::Holding => "Holding",
            Self::Advancing => "Advancing",
            Self::NeedsPerson => "Needs a person",
            Self::Paused => "Paused",
            Self::Stopped => "Stopped",
            Self::Promoted => "Promoted",
            Self::Ended => "Ended",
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
    pub fn explain(&self, verdict: GuardVerdict, rules: &Guard) -> String {
        let request = match self.need(verdict) {
            None => "",
            Some(NeedsPerson::Overdue) => " Promote it, resize it or roll it back.",
            Some(NeedsPerson::Inconclusive) => " Roll it back, or assign per request.",
            Some(NeedsPerson::Paused) => " Roll it back, or move it to CANARY again to resume it.",
            Some(NeedsPerson::Ready) => " The policy leaves its promotion to a person.",
            Some(NeedsPerson::Blocked) => " But the gate has not let it move on.",
            Some(NeedsPerson::CannotStop) => {
                " The rollback was refused, so the canary still serves."
            }
        };
        self.grounds(verdict, rules) + request
    }

    /// The figures behind a verdict.
    pub fn grounds(&self, verdict: GuardVerdict, rules: &Guard) -> String {
        let step = self.step();
        let passed = || self.counts();
        let bounded = || format!("{} {}", passed(), bound(step.excess_bound()));
        match verdict {
            GuardVerdict::Stop(alarm) => {
                format!("The canary failed more often than chance explains. {}", self.test(alarm))
            }
            GuardVerdict::Worse(monitor) => {
                format!(
                    "The canary answers worse than chance explains. {}",
                    self.pairs[monitor].tally()
                )
            }
            GuardVerdict::Pause(stretch) => collapsed(stretch),
            GuardVerdict::Hold(hold) => self.holding(hold, rules),
            GuardVerdict::Overdue(hold) => {
                let (why, deadline) = (self.holding(hold, rules), rules.deadline);
                format!("The step has held past its deadline of {deadline}. {why}")
            }
            GuardVerdict::Advance(next) => {
                format!("{} That raised no alarm, so the next step is {next}.", passed())
            }
            GuardVerdict::Ready => format!("Every step has passed. {}", bounded()),
            GuardVerdict::Promote => {
                format!("{} That is within the margin of {}.", bounded(), points(rules.margin))
            }
        }
    }

    /// All that has been measured in this step, and what has not.
    fn counts(&self) -> String {
        let (Step { share, canary, live, .. }, samples) = (self.step(), self.plan.assign.samples());
        let quality = match self.pairs.iter().map(PairSummary::tally).collect::<Vec<_>>() {
            tallies if tallies.is_empty() => "No monitor scores its answers.".to_owned(),
            tallies => tallies.join(" "),
        };
        format!(
            "At {share}, {} of the canary's {} {samples} had a failure, and {} of the live version's {}. {quality}",
            canary.failed_samples, canary.samples, live.failed_samples, live.samples
        )
    }

    fn holding(&self, hold: HoldReason, rules: &Guard) -> String {
        let (step, samples) = (self.step(), self.plan.assign.samples());
        match hold {
            HoldReason::Archived => "The prompt is archived, so nothing moves.".to_owned(),
            HoldReason::Paused => {
                format!(
                    "{} Its requests go to the live version.",
                    collapsed(self.collapse().unwrap_or(self.stretch))
                )
            }
            HoldReason::Fixed => {
                format!("It keeps its share, and has raised no alarm. {}", self.counts())
            }
            HoldReason::Monitor(monitor, hold) => waiting_for(&self.pairs[monitor], hold),
            HoldReason::NoData => {
                format!("Not enough data: no request has come at {}.", step.share)
            }
            HoldReason::Split(part) => format!(
                "The canary has {:.1}% of the {samples}, far from its share of {}, so the arms \
                 cannot be compared. One version may be refusing requests that the other takes.",
                part * 100.0,
                step.share
            ),
            HoldReason::Inconclusive => format!(
                "{} of the canary's {} requests failed, against {} of the live version's {}. But \
                 they come from too few requesters to tell a bad version from an unlucky user.",
                step.canary.traffic.failed,
                step.canary.traffic.requests,
                step.live.traffic.failed,
                step.live.traffic.requests
            ),
            HoldReason::Suspicious(test) => {
                format!("The canary looks worse, but it may still be chance. {}", self.test(test))
            }
            HoldReason::Samples => {
                let requests = step.canary.traffic.requests.min(step.live.traffic.requests);
                let few = self.plan.assign != Assign::PerRequest && requests >= rules.min_samples;
                format!(
                    "Not enough data: each arm needs {} {samples} at {}. The canary has had {}, \
                     and the live version {}.{}",
                    rules.min_samples,
                    step.share,
                    step.canary.samples,
                    step.live.samples,
                    if few { " With few requesters, assign per request." } else { "" }
                )
            }
            HoldReason::Time(until) => format!(
                "There is enough data and no alarm. The step lasts until {}.",
                until.readable()
            ),
            HoldReason::Bound(excess) => format!(
                "{} Promotion waits for that to come within the margin of {}.",
                bound(excess),
                points(rules.margin)
            ),
        }
    }

    fn test(&self, test: Alarm) -> String {
        format!(
            "At {}, {} of its {} {} had {}, against {} of the live version's {}. The evidence \
             against it is {:.0}, and {:.0} raises the alarm.",
            test.share,
            test.canary_failures,
            test.canary_samples,
            self.plan.assign.samples(),
            test.cause.map_or("failures", Cause::plural),
            test.live_failures,
            test.live_samples,
            test.evidence,
            self.threshold()
        )
    }
}

fn ended(Ending { state, actor, reason, .. }: &Ending) -> (Status, String) {
    let (status, what) = match state {
        State::Active => (Status::Promoted, "Made ACTIVE".to_owned()),
        State::Deprecated if actor == ACTOR => (Status::Stopped, "Rolled back".to_owned()),
        State::Canary => (Status::Ended, "Given other canary settings".to_owned()),
        state => (Status::Ended, format!("Moved to {state}")),
    };
    (status, format!("{what} by {actor}. {reason}").trim_end().to_owned())
}

fn collapsed(Stretch { canary, live, .. }: Stretch) -> String {
    format!(
        "{} of the canary's last {} requests failed, against {} of the live version's {}.",
        canary.failed.min(canary.requests),
        canary.requests,
        live.failed,
        live.requests
    )
}

fn waiting_for(pairs: &PairSummary, hold: PairsHold) -> String {
    let (PairSummary { name, count, min_pairs, unscored, .. }, tally) = (pairs, pairs.tally());
    match hold {
        PairsHold::JudgeFails => format!(
            "`{name}` gives no score, because {}. It has {count} pairs, and has missed {unscored}.",
            pairs.fault.as_deref().unwrap_or_default()
        ),
        PairsHold::Suspicious => {
            format!("The canary looks worse, but it may still be chance. {tally}")
        }
        PairsHold::TooFew => {
            format!("Not enough data: `{name}` needs {min_pairs} pairs, and has {count}.")
        }
        PairsHold::Undecided => format!("{tally} Promotion waits for that to show it no worse."),
    }
}

fn bound(excess: f64) -> String {
    let excess = points(excess.max(0.0));
    format!("With 95% confidence the canary's failure rate is at most {excess} above the live one.")
}

fn points(fraction: f64) -> String {
    format!("{:.2} points", fraction * 100.0)
}
