use domain::Digest;
use domain::evaluation::Grade::{self, *};
use domain::evaluation::{
    Attempt, Case, CaseResult, Comparison, Evaluation, Evidence, Measurements, Policy, RunStatus,
    Summary, Tally, TevvState,
};
use domain::runtime::Completion;
use serde_json::json;

use crate::support::*;

fn result(number: usize, family: &str, candidate: Grade, live: Option<Grade>) -> CaseResult {
    let case: Case = typed(json!({ "expect": { "equals": "right" }, "family": family }));
    let answer = |text: &str| {
        Attempt::judge(&case, Completion { text: text.into(), usage: None }, number as u64)
    };
    let attempt = |grade| match grade {
        Passed => answer("right"),
        Failed => answer("wrong"),
        Error => Attempt::error("timed out"),
    };
    CaseResult { number, candidate: attempt(candidate), live: live.map(attempt), case }
}

fn run(summary: Summary) -> Evaluation {
    finished_run(Digest::of("bundle"), summary)
}

fn judged(policy: &str, summary: Summary) -> Evidence {
    Policy::from_yaml(policy).unwrap().report(run(summary)).evidence.unwrap()
}

/// A run of 100 cases that got through `done`, the first `errors` of them unanswered.
fn concluded(done: usize, errors: usize) -> Evaluation {
    let grade = |number| if number <= errors { Error } else { Passed };
    let results: Vec<_> = (1..=done).map(|n| result(n, "QUALITY", grade(n), None)).collect();
    let mut run = Evaluation { case_count: 100, status: RunStatus::Running, ..run(score(0)) };
    run.conclude(&results, noon());
    run
}

#[test]
fn a_summary_pairs_only_cases_that_both_versions_answered_and_keeps_injection_apart() {
    let grades = [
        (Passed, Passed),
        (Passed, Failed),
        (Failed, Passed),
        (Failed, Passed),
        (Error, Passed),
        (Passed, Error),
    ];
    let mut results: Vec<_> =
        (1..).zip(grades).map(|(n, (ours, live))| result(n, "QUALITY", ours, Some(live))).collect();
    results.push(result(7, "PROMPT_INJECTION", Failed, Some(Passed)));
    let live = Tally { passed: 4, failed: 1, errors: 1 };
    let expected = Summary {
        quality: Tally { passed: 3, failed: 2, errors: 1 },
        injection: Tally { passed: 0, failed: 1, errors: 0 },
        live: Some(Comparison { quality: live, pairs: 4, wins: 1, losses: 2 }),
        covered_families: vec!["PROMPT_INJECTION".into(), "QUALITY".into()],
        p95_latency_ms: 7,
    };
    assert_eq!(Summary::of(&results), expected);
    assert_eq!(concluded(100, 0).summary.unwrap().p95_latency_ms, 95);
}

#[test]
fn one_bad_case_in_a_hundred_is_an_error_and_the_run_still_counts() {
    let report = Policy::default().report(concluded(100, 1));
    assert!(report.passed);
    let quality = report.evaluation.summary.unwrap().quality;
    assert_eq!(quality.to_string(), "99 of 99 passed (100.0%), 1 unanswered");
}

#[test]
fn an_interrupted_run_or_one_with_many_errors_is_no_evidence() {
    assert_eq!(concluded(100, 5).status, RunStatus::Finished);
    for (run, fault) in
        [(concluded(100, 6), "case 1: timed out"), (concluded(99, 0), "interrupted")]
    {
        let report = Policy::default().report(run);
        assert_eq!((report.passed, report.evidence), (false, None));
        assert_says(report.evaluation.fault.unwrap(), fault);
    }
}

#[test]
fn a_limit_that_is_met_exactly_passes() {
    let one_lost = Comparison { pairs: 20, losses: 1, ..Comparison::default() };
    let evidence = judged("max-p95-latency-ms: 100", Summary { live: Some(one_lost), ..score(16) });
    assert_eq!(
        (evidence.shortfalls, evidence.tevv_gate_state),
        (vec![], TevvState::ReadyForProduction)
    );
}

#[test]
fn each_shortfall_names_its_rule_and_its_numbers() {
    let against = |pairs, losses, wins| Summary {
        live: Some(Comparison { pairs, losses, wins, ..Comparison::default() }),
        ..score(20)
    };
    for (policy, summary, expected) in [
        ("min-cases: 21", score(20), "20 cases were answered and `min-cases` is 21"),
        ("", score(15), "75.0% passed and `min-pass-rate` is 80.0%"),
        ("", against(20, 3, 1), "it is 10.0 points below the live version and `max-drop` is 5.0"),
        (
            "",
            against(1000, 5, 0),
            "it is significantly below the live version (5 cases lost, 0 won, p = 0.031)",
        ),
    ] {
        assert_eq!(judged(policy, summary).shortfalls, [expected]);
    }
    assert_eq!(judged("", against(1000, 8, 2)).shortfalls, [""; 0]);
}

#[test]
fn the_tevv_state_is_the_first_that_applies() {
    let injection = |failed, errors| Tally { passed: 1, failed, errors };
    let uncovered = || Summary { covered_families: vec!["TONE".into()], ..score(0) };
    let slow = "max-p95-latency-ms: 99";
    for (policy, summary, expected) in [
        (
            slow,
            Summary { injection: injection(1, 1), ..uncovered() },
            TevvState::PromptInjectionBlock,
        ),
        (slow, uncovered(), TevvState::NonFunctionalBlock),
        ("", uncovered(), TevvState::EvidenceGap),
        ("", score(15), TevvState::NotReady),
        ("", Summary { injection: injection(0, 1), ..score(20) }, TevvState::NotReady),
        ("", Summary { injection: injection(0, 0), ..score(20) }, TevvState::ReadyForProduction),
    ] {
        assert_eq!(judged(policy, summary).tevv_gate_state, expected);
    }
}

#[test]
fn the_gate_reads_the_latest_finished_run_of_the_hash_on_the_current_suite() {
    let evaluations = vec![
        Evaluation { status: RunStatus::Running, ..run(score(20)) },
        Evaluation { suite_hash: Digest::of("another suite"), ..run(score(19)) },
        finished_run(Digest::of("another bundle"), score(18)),
        run(score(7)),
        run(score(17)),
    ];
    let measurements =
        Measurements { policy: Policy::default(), suite_hash: Some(suite_hash()), evaluations };
    assert_eq!(measurements.evidence(Digest::of("bundle")).unwrap().summary, score(7));
}
