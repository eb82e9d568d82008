//! A small part of what `cargo bench -p promptgate-domain --bench guard` runs.

use domain::evaluation::Promote;

use super::simulator::Case;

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
