use std::collections::HashSet;
use std::time::Duration;

use domain::Timestamp;
use domain::evaluation::{Guard, Policy, Promote};
use domain::rollout::{
    GuardMove, GuardVerdict, HoldReason, Mark, NeedsPerson, Observation, Rollout, Status,
};
use engine::registry::{Share, State};
use engine::select::{Cause, Counted};

use super::simulator::{name, start};
use crate::support::*;

const CANARY: bool = true;
const LIVE: bool = false;

struct Run {
    rollout: Rollout,
    rules: Guard,
    marks: HashSet<Mark>,
    now: Timestamp,
    /// The step that requests were drawn in.
    share: Share,
    requests: u64,
}

impl Run {
    fn new(policy: &str) -> Self {
        let rules = Policy::from_yaml(policy).unwrap().guard;
        let (rollout, share, now) = (start(&rules), rules.steps[0], Timestamp::from_micros(0));
        Self { rollout, rules, marks: HashSet::new(), now, share, requests: 0 }
    }

    fn request(&mut self, canary: bool, who: u64, failures: &[Cause]) {
        self.requests += 1;
        let visit = Observation {
            rollout: self.rollout.plan.rollout_id,
            share: self.share,
            canary,
            unit: name(who),
            request: name(self.requests),
            at: self.now,
            seen: Counted::Visit,
        };
        // A report may be saved ahead of its request, by another node.
        let mut all: Vec<Counted> = failures.iter().map(|&cause| Counted::Failure(cause)).collect();
        all.insert(usize::from(failures.first() == Some(&Cause::Reported)), Counted::Visit);
        for seen in all {
            self.rollout.count(&Observation { seen, ..visit }, |mark| self.marks.insert(mark));
        }
    }

    /// One request from each of so many new requesters.
    fn crowd(&mut self, canary: bool, size: u64, failures: &[Cause]) {
        (0..size).for_each(|_| self.request(canary, 1000 + self.requests, failures));
    }

    fn wait(&mut self, minutes: u64) {
        self.now = self.now + Duration::from_mins(minutes);
    }

    fn verdict(&self) -> GuardVerdict {
        self.rollout.verdict(&self.rules, self.now)
    }

    fn next_move(&self) -> Option<GuardMove> {
        self.rollout.next_move(&self.rules, self.now)
    }

    fn words(&self) -> (Status, String) {
        let report = self.rollout.clone().report(self.rules.clone(), self.now);
        (report.status, report.explanation.into())
    }
}

#[test]
fn a_step_needs_samples_in_both_arms_and_time_and_the_next_needs_its_own() {
    let mut run = Run::new("guard: { steps: [25, 50], min-samples: 10 }");
    run.crowd(LIVE, 30, &[]);
    run.crowd(CANARY, 9, &[]);
    assert_eq!(run.verdict(), GuardVerdict::Hold(HoldReason::Samples));
    run.crowd(CANARY, 1, &[]);
    assert!(matches!(run.verdict(), GuardVerdict::Hold(HoldReason::Time(_))));
    run.wait(10);
    assert_eq!(run.verdict(), GuardVerdict::Advance(Share::HALF));

    run.rollout.enter(Share::HALF, run.now);
    run.crowd(CANARY, 10, &[]);
    run.wait(10);
    assert_eq!(run.verdict(), GuardVerdict::Hold(HoldReason::NoData), "those were drawn at 25%");
}

#[test]
fn silence_never_passes_and_a_person_is_asked_once_after_the_deadline() {
    let mut run = Run::new("guard: { promote: auto, deadline: 1h }");
    run.wait(59);
    assert!(run.next_move().is_none());
    run.wait(1);
    assert!(matches!(run.next_move(), Some(GuardMove::Ask(NeedsPerson::Overdue, _))));
    assert_eq!(run.words().0, Status::NeedsPerson);
    assert_says(run.words().1, "deadline of 1h");
    run.rollout.asked.push(NeedsPerson::Overdue);
    assert!(run.next_move().is_none());
}

#[test]
fn one_unlucky_requester_stops_nothing_but_a_person_is_asked() {
    let mut run = Run::new("");
    run.crowd(LIVE, 100, &[]);
    for _ in 0..500 {
        run.request(CANARY, 7, &[Cause::ProviderError, Cause::Reported]);
        run.request(CANARY, 7, &[]);
    }
    let arm = &run.rollout.step().canary;
    assert_eq!((arm.samples, arm.failed_samples, arm.traffic.failed), (1, 1, 500));
    assert!(matches!(run.next_move(), Some(GuardMove::Ask(NeedsPerson::Inconclusive, _))));
    assert_says(run.words().1, "500 of the canary's 1000 requests failed");
}

#[test]
fn a_new_cause_is_caught_among_many_failures_that_both_arms_share() {
    let mut run = Run::new("guard: { steps: [10] }");
    run.crowd(LIVE, 900, &[Cause::Reported]);
    run.crowd(CANARY, 96, &[Cause::Reported]);
    run.crowd(CANARY, 3, &[Cause::OutputContract]);
    assert!(matches!(run.verdict(), GuardVerdict::Hold(HoldReason::Suspicious(_))));
    run.crowd(CANARY, 1, &[Cause::OutputContract]);
    let Some(GuardMove::Stop(GuardVerdict::Stop(alarm), stop)) = run.next_move() else {
        panic!("{:?}", run.verdict())
    };
    assert_eq!((alarm.cause, stop.emergency), (Some(Cause::OutputContract), true));
    assert_says(stop.reason.as_str(), "4 of its 100 requesters");
}

#[test]
fn late_reports_from_an_earlier_step_still_stop_it() {
    let mut run = Run::new("");
    run.crowd(LIVE, 190, &[]);
    run.rollout.enter(Share::HALF, run.now);
    run.crowd(CANARY, 10, &[Cause::Reported]);
    assert!(matches!(run.verdict(), GuardVerdict::Stop(alarm) if alarm.share == run.share));
}

#[test]
fn a_split_far_from_the_share_holds_and_raises_no_false_alarm() {
    let mut run = Run::new("guard: { steps: [10], min-time: 0s }");
    for arm in [LIVE, CANARY] {
        run.crowd(arm, 50, &[Cause::Reported]);
        run.crowd(arm, 450, &[]);
    }
    assert_eq!(run.verdict(), GuardVerdict::Hold(HoldReason::Split(0.5)));
    assert_says(run.words().1, "50.0% of the requesters, far from its share of 10%");
}

#[test]
fn promotion_waits_for_the_bound_even_with_no_failures() {
    let guard = "guard: { steps: [50], min-time: 0s, promote: auto }";
    let mut run = Run::new(guard);
    [LIVE, CANARY].into_iter().for_each(|arm| run.crowd(arm, 480, &[]));
    assert!(
        matches!(run.verdict(), GuardVerdict::Hold(HoldReason::Bound(excess)) if excess > 0.02)
    );
    [LIVE, CANARY].into_iter().for_each(|arm| run.crowd(arm, 20, &[]));
    assert_eq!(run.verdict(), GuardVerdict::Promote);

    run.rules.promote = Promote::Manual;
    assert_eq!(run.verdict(), GuardVerdict::Ready);
}

#[test]
fn a_refused_move_waits_but_an_alarm_does_not() {
    let mut run = Run::new("guard: { steps: [25, 50], min-time: 0s, min-samples: 5 }");
    run.crowd(LIVE, 45, &[]);
    run.crowd(CANARY, 5, &[]);
    assert!(run.rollout.block(State::Canary, vec!["SHUT for now".into()], run.now));
    assert!(!run.rollout.block(State::Canary, vec!["SHUT still".into()], run.now));
    assert!(matches!(run.next_move(), Some(GuardMove::Ask(NeedsPerson::Blocked, _))));
    run.rollout.asked.push(NeedsPerson::Blocked);
    assert!(run.next_move().is_none());
    run.crowd(CANARY, 10, &[Cause::Latency]);
    assert!(matches!(run.next_move(), Some(GuardMove::Stop(..))));
}

#[test]
fn the_series_stays_small_and_loses_nothing() {
    let mut run = Run::new("");
    for _ in 0..1000 {
        run.crowd(CANARY, 1, &[Cause::Latency]);
        run.crowd(LIVE, 2, &[]);
        run.wait(7);
    }
    let points = &run.rollout.series.points;
    assert!((24..=48).contains(&points.len()), "{}", points.len());
    assert_eq!(points.iter().map(|point| point.canary.failed).sum::<u64>(), 1000);
    assert_eq!(points.iter().map(|point| point.live.requests).sum::<u64>(), 2000);
}

#[test]
fn an_empty_or_filtered_answer_is_a_failure_without_any_schema() {
    use engine::protocol::{Answer, Protocol};
    for (content, finish, fails) in
        [("", "stop", true), ("No", "content_filter", true), ("Ok", "length", false)]
    {
        let body = serde_json::json!({ "choices": [{ "message": { "content": content }, "finish_reason": finish }] });
        let answer = Answer::read(Protocol::OpenAi, &body.to_string()).unwrap();
        assert_eq!(engine::select::Cause::of_answer(&answer, None).is_some(), fails, "{body}");
    }
}

#[test]
fn a_canary_that_begins_to_fail_its_one_requester_is_paused_however_well_it_did_before() {
    let mut run = Run::new("");
    run.crowd(LIVE, 100, &[]);
    (0..500).for_each(|_| run.request(CANARY, 7, &[]));
    (0..9).for_each(|_| run.request(CANARY, 7, &[Cause::ProviderError]));
    assert!(matches!(run.verdict(), GuardVerdict::Hold(_)));
    run.request(CANARY, 7, &[Cause::ProviderError]);
    assert!(matches!(run.next_move(), Some(GuardMove::Pause(_))));
}
