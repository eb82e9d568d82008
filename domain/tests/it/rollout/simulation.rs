//! A small part of what `cargo bench -p promptgate-domain --bench guard` runs.

use domain::evaluation::Promote;

use super::simulator::{Case, Live};

#[test]
fn equal_arms_are_seldom_stopped() {
    let (equal, busy) = (Case::new(0.02, 0.02), Case::new(0.2, 0.2));
    for case in [equal, busy, equal.among(500), equal.among(50), busy.among(50)] {
        let results = Case { requests: 4000, ..case }.simulate(100);
        assert!(results.part(&results.stopped) <= 0.05, "{case:?}: {results:?}");
    }
}

#[test]
fn a_rise_from_two_to_ten_percent_is_stopped_early() {
    let results = Case::new(0.02, 0.1).simulate(200);
    assert!(results.part(&results.stopped) >= 0.95, "{results:?}");
    assert!(results.median(&results.stopped).unwrap() <= 120, "{results:?}");
}

#[test]
fn a_sound_canary_is_promoted_and_one_beyond_the_margin_is_not() {
    let auto = |case| Case { promote: Promote::Auto, ..case }.simulate(10);
    assert_eq!(auto(Case::new(0.0, 0.0)).promoted.len(), 10);
    assert!(auto(Case::new(0.02, 0.02)).promoted.len() >= 9);
    assert_eq!(auto(Case::new(0.02, 0.04)).promoted.len(), 0);
}

#[test]
fn wrong_answers_are_stopped_by_their_pairs_with_five_users_and_equal_ones_are_not() {
    let results = Case::wrong(0.02, 0.1).among(5).simulate(50);
    assert!(results.part(&results.stopped) >= 0.98, "{results:?}");
    assert!(results.median(&results.stopped).unwrap() <= 200, "{results:?}");

    let equal = Case::wrong(0.1, 0.1).among(50).judged(0.1, Some(2000));
    let results = Case { requests: 2000, ..equal }.simulate(60);
    assert!(results.part(&results.stopped) <= 0.05, "{results:?}");
}

#[test]
fn a_canary_that_fails_everything_is_soon_out_of_traffic_among_few_users() {
    let results = Case { holds: true, ..Case::new(0.02, 1.0).among(50) }.simulate(100);
    assert!(results.part(&results.stopped) >= 0.99, "{results:?}");
    assert!(results.median(&results.stopped).unwrap() <= 25, "{results:?}");
}

#[test]
fn a_steady_live_version_raises_no_alarm_and_one_that_falls_does() {
    let steady = Live { rate: 0.02, falls_to: None, days: 20, requests_a_round: 1 };
    assert_eq!(steady.simulate(5), [0; 5]);
    assert_eq!(Live { falls_to: Some(0.1), days: 2, ..steady }.simulate(5).len(), 5);
}
