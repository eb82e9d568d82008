use domain::rollout::{evidence_of_harm, rate_bounds};

/// The expected values come from a separate implementation in numpy.
#[test]
fn the_evidence_matches_the_reference_values() {
    for (canary, live, expected) in
        [(2, 0, 10.410507), (3, 0, 43.179751), (5, 9, 14.365334), (10, 90, 0.102707)]
    {
        let evidence = evidence_of_harm(canary, live, 0.1).exp();
        assert!((evidence - expected).abs() < 1e-6, "{canary} to {live} gave {evidence}");
    }
    assert!(evidence_of_harm(1_000_000, 0, 0.1).is_finite());
}

#[test]
fn the_bounds_narrow_with_no_failures_at_all() {
    assert_eq!(rate_bounds(0, 0, 0.025), (0.0, 1.0));
    for samples in [10, 500, 100_000] {
        // Solves (n + 1)(1 − p)ⁿ = α.
        let expected = 1.0 - (0.025 / (samples + 1) as f64).powf(1.0 / samples as f64);
        let (lowest, highest) = rate_bounds(0, samples, 0.025);
        assert!(lowest == 0.0 && (highest - expected).abs() < 1e-6, "{samples} gave {highest}");
    }
}

#[test]
fn the_bounds_lie_around_the_rate_and_bear_more_failures_than_samples() {
    let (lowest, highest) = rate_bounds(200, 1000, 0.025);
    assert!((0.15..0.16).contains(&lowest) && (0.25..0.26).contains(&highest));
    assert_eq!(rate_bounds(9, 5, 0.025), rate_bounds(5, 5, 0.025));
}
