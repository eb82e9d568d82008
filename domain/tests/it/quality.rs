use std::time::Duration;

use domain::Digest;
use domain::evaluation::{Policy, TestedVersion};
use domain::quality::PairVerdict::{Better, NoWorse, Undecided, Worse};
use domain::quality::{
    Baseline, Moments, PairScore, PairSummary, PairTest, Preference, ReportedScore,
    ReviewerAgreement, Sum,
};
use proptest::prelude::*;
use serde_json::json;

use crate::support::*;

const POLICY: &str = "
monitors: { short: { regex: '^.{1,9}$' } }
scores: { thumbs: , stars: { min: 1, max: 5 }, escalated: { better: lower } }";

fn policy() -> Policy {
    Policy::from_yaml(POLICY).unwrap()
}

fn test_of(pairs: impl IntoIterator<Item = [f64; 2]>) -> PairTest {
    let side =
        |name: &str| TestedVersion { prompt_version: parse(name), bundle_hash: Digest::of(name) };
    let mut test = PairTest::new(side("v2"), side("v1"), Digest::of("short"));
    pairs.into_iter().for_each(|pair| test.count(pair, true, &Policy::default()));
    test
}

fn summary(test: &PairTest) -> PairSummary {
    test.summary("short", &policy())
}

const LOST: [f64; 2] = [0.0, 1.0];
const WON: [f64; 2] = [1.0, 0.0];
const TIED: [f64; 2] = [1.0, 1.0];

#[test]
fn the_verdict_follows_the_pairs() {
    for (pair, count, verdict) in [
        (LOST, 9, Undecided),
        (LOST, 10, Worse),
        (WON, 10, Better),
        (TIED, 200, Undecided),
        (TIED, 300, NoWorse),
    ] {
        assert_eq!(summary(&test_of(vec![pair; count])).verdict, verdict, "{count} × {pair:?}");
    }
    // The mean of 1 + b over the six bets.
    assert!((summary(&test_of([LOST])).evidence - 8.15 / 6.0).abs() < 1e-12);
}

#[test]
fn worse_stays_however_many_pairs_are_won_afterwards() {
    let test = test_of([vec![LOST; 10], vec![WON; 50]].concat());
    assert_eq!((summary(&test).verdict, summary(&test).evidence < 1.0), (Worse, true));
}

#[test]
fn a_judge_that_fails_only_on_the_candidate_does_not_help_it_to_pass() {
    let mut test = test_of(vec![TIED; 300]);
    (0..10).for_each(|_| test.miss([true, false], "it timed out"));
    assert_eq!(
        (summary(&test).verdict, summary(&test).fault),
        (Undecided, Some("it timed out".into()))
    );

    (0..10).for_each(|_| test.miss([false, true], "it timed out"));
    test.count(TIED, false, &Policy::default());
    assert_eq!(
        (summary(&test).verdict, summary(&test).fault, summary(&test).count),
        (NoWorse, None, 300)
    );
}

#[test]
fn a_monitor_is_defined_by_its_checks_and_only_by_a_judge_that_it_uses() {
    let definitions = |judge: &str| {
        let yaml = format!(
            "judge: {{ model: {judge} }}\nmonitors: {{ a: {{ regex: x }}, b: {{ rubric: Kind }} }}"
        );
        Policy::from_yaml(&yaml)
            .unwrap()
            .monitors()
            .iter()
            .map(|it| it.definition)
            .collect::<Vec<_>>()
    };
    let (one, other) = (definitions("local/big"), definitions("local/bigger"));
    assert_eq!((one[0] == other[0], one[1] == other[1]), (true, false));
}

#[test]
fn a_policy_that_could_not_work_is_refused_by_name() {
    for (yaml, reason) in [
        ("monitors: { kind: { rubric: Kind } }", "monitors.kind: a rubric needs `judge"),
        ("monitors: { none: {} }", "monitors.none: give it a check"),
        ("monitors: { open: { regex: '(' } }", "monitors.open: regex"),
        ("monitors: { a: { regex: x } }\nscores: { A: {} }", "two monitors or scores"),
        ("scores: { stars: { min: 5, max: 1 } }", "scores.stars: `min` must be below"),
        ("scores: { '<b>': {} }", "is no name"),
        ("traffic: { sample-percent: 101 }", "percentage"),
    ] {
        assert_says(Policy::from_yaml(yaml).unwrap_err(), reason);
    }
}

#[test]
fn a_score_is_low_in_the_bad_half_of_its_declared_range() {
    for (name, value, is_low) in [
        ("thumbs", json!(false), true),
        (" Thumbs", json!(0.4), true),
        ("thumbs", json!(true), false),
        ("stars", json!(2), true),
        ("stars", json!(3), false),
        ("escalated", json!(1), true),
        ("escalated", json!(0), false),
        ("undeclared", json!(-7), false),
    ] {
        assert_eq!(
            ReportedScore::check(&policy(), name, &value, None).unwrap().is_low(),
            is_low,
            "{name} {value}"
        );
    }
}

#[test]
fn a_monitor_agrees_only_where_it_says_what_the_reviewer_says() {
    let mut agreement = ReviewerAgreement::default();
    for (preference, [candidate, base]) in [
        (Preference::Base, LOST),
        (Preference::Both, TIED),
        (Preference::Candidate, LOST),
        (Preference::Candidate, TIED),
        (Preference::Neither, TIED),
    ] {
        agreement.count(
            preference,
            &PairScore { name: "a".into(), definition: Digest::of("a"), candidate, base },
        );
    }
    assert_eq!(agreement, ReviewerAgreement { reviewed: 5, agreed: 2, opposed: 1 });
}

#[test]
fn a_fall_is_told_once_ends_with_a_recovery_and_in_a_week_becomes_the_past() {
    let (mut baseline, day) = (Baseline::default(), Duration::from_hours(24));
    let (good, bad) = (Sum { count: 500, bad: 5.0 }, Sum { count: 20, bad: 10.0 });
    assert!(!baseline.add(good, noon()));

    assert_eq!([bad; 3].map(|more| baseline.add(more, noon())), [false, true, false]);
    assert_eq!(
        baseline.fall(noon()).unwrap().describe(None),
        "50.0% of its last 60 requests failed, against 1.0% before."
    );
    assert!(!baseline.add(good, noon()) && baseline.fall(noon()).is_none());

    assert!(baseline.add(Sum { count: 200, bad: 100.0 }, noon()));
    assert!(baseline.fall(noon() + 6 * day).is_some());
    assert!(!baseline.add(bad, noon() + 7 * day) && baseline.fall(noon() + 7 * day).is_none());
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(14), failure_persistence: None, ..Default::default() })]

    #[test]
    fn the_sides_of_the_test_mirror_each_other(pairs in prop::collection::vec([0.0..=1.0, 0.0..=1.0], 0..80)) {
        let [ours, theirs] = [false, true].map(|swap| summary(&test_of(pairs.iter().map(|&[a, b]| if swap { [b, a] } else { [a, b] }))));
        prop_assert_eq!((ours.count, ours.won, ours.lost), (pairs.len() as u64, theirs.lost, theirs.won));
        prop_assert!(ours.verdict != Better || theirs.verdict == Worse);
    }

    #[test]
    fn an_interval_holds_its_mean_and_stays_in_the_range(stars in prop::collection::vec(1.0..=5.0_f64, 1..50)) {
        let each = stars.iter().map(|&it| Moments { count: 1, sum: it, squares: it * it, least: it, most: it });
        let mean = each.reduce(Moments::and).unwrap().mean(Some(policy().scores["stars"]));
        let [low, high] = mean.interval.unwrap();
        prop_assert!(1.0 <= low && low < mean.mean && mean.mean < high && high <= 5.0);
    }
}
