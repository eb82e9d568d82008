use domain::evaluation::{Policy, chance_of_this_many_losses};

use crate::support::*;

#[test]
fn an_empty_policy_has_the_documented_defaults() {
    let documented = "{ min-cases: 20, min-pass-rate: 0.8, max-drop: 0.05, columns: {}, \
        second-approver: false, guard: { steps: [5, 25, 50], promote: manual } }";
    for text in [documented, "", "# nothing yet\n", "columns:\nguard:\n"] {
        assert_eq!(Policy::from_yaml(text), Ok(Policy::default()), "{text:?}");
    }
}

#[test]
fn a_rule_that_is_misspelt_or_cannot_hold_is_refused_by_name() {
    for (text, name) in [
        ("min-passrate: 0.9", "min-passrate"),
        ("min-pass-rate: 80", "min-pass-rate"),
        ("max-drop: -0.1", "max-drop"),
        ("min-cases: 0", "min-cases"),
        ("repeats: 0", "1 to 20 repeats"),
        ("probes: 201", "probes"),
        ("max-cost-per-call: -1", "max-cost-per-call"),
        ("judge: { model: a/b, parameters: { stream: true } }", "judge: "),
        ("second-aprover: true", "second-aprover"),
    ] {
        assert_says(Policy::from_yaml(text).unwrap_err(), name);
    }
}

#[test]
fn a_policy_change_lists_its_rules_but_not_its_column_names() {
    let later = Policy::from_yaml("min-pass-rate: 0.5\ncolumns: { a: b }").unwrap();
    assert_eq!(later.changes_from(&Policy::default()), ["min-pass-rate: 0.8 → 0.5"]);
}

/// The expected values are exact binomial sums, computed with whole numbers.
#[test]
fn the_sign_test_gives_the_binomial_tail() {
    for (losses, wins, expected) in [
        (0, 0, 1.0),
        (0, 5, 1.0),
        (5, 0, 0.03125),
        (8, 2, 0.0546875),
        (60, 40, 0.028443966820),
        (1050, 950, 0.013412073120),
    ] {
        let chance = chance_of_this_many_losses(losses, wins);
        assert!((chance - expected).abs() < 1e-9, "{losses} to {wins} gave {chance}");
    }
}
