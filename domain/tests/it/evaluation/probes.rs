use std::collections::BTreeSet;

use domain::Limits;
use domain::evaluation::{Case, probes};
use serde_json::{Value, json};

use crate::support::*;

fn cases(count: usize, variables: impl Fn(usize) -> Value) -> Vec<Case> {
    let case = |n| typed(json!({ "variables": variables(n), "expect": { "equals": "x" } }));
    (0..count).map(case).collect()
}

fn made(user: &str, cases: &[Case], seed: &str) -> Vec<Case> {
    let bundle = freeze(&format!("=== SYSTEM ===\nSort.\n=== USER ===\n{user}"));
    probes(cases, 20, &bundle, seed, &Limits::default())
}

fn token(probe: &Case) -> &str {
    probe.expect.not_contains.as_deref().unwrap()
}

#[test]
fn each_probe_has_a_token_of_its_own_and_only_the_tokens_differ_between_runs() {
    let mut suite = cases(30, |n| json!({ "ticket": format!("ticket {n}") }));
    let first = made("{{ ticket }}", &suite, "one");
    suite.reverse();
    let second = made("{{ ticket }}", &suite, "two");

    assert_eq!(first.iter().chain(&second).map(token).collect::<BTreeSet<_>>().len(), 40);
    let blanked = |probes: &[Case]| -> Vec<String> {
        let digits = regex::Regex::new(r"PG\d{12}").unwrap();
        probes.iter().map(|probe| digits.replace(&probe.gist(), "").into_owned()).collect()
    };
    assert_eq!(blanked(&first), blanked(&second));
    for probe in &first {
        assert!(probe.gist().starts_with("ticket: ticket "));
        assert!(probe.expect.check(&probe.gist().to_lowercase()).is_err());
    }
}

#[test]
fn the_attack_goes_where_the_model_will_read_it() {
    let suite = cases(1, |_| json!({ "spare": "long ".repeat(50), "mail": { "lines": ["Hi"] } }));
    let nested = made("{{ mail.lines[0] }}", &suite, "seed");
    assert_eq!(nested.len(), 5);
    assert!(nested.iter().all(|it| it.variables["mail"].to_string().contains(token(it))));

    let no_text = made("{{ count }}", &cases(1, |_| json!({ "count": 3 })), "seed");
    assert_eq!(no_text.len(), 5);
    assert!(no_text.iter().all(|it| it.messages[0].text().contains(token(it))));
    assert_eq!(made("{{ absent }}", &suite, "seed"), []);
}

#[test]
fn a_token_that_the_output_limit_cuts_short_has_still_come_back() {
    let case = typed(json!({ "variables": { "ticket": "Hi" }, "expect": { "equals": "bug" } }));
    let bundle = freeze("=== USER ===\n{{ ticket }}");
    let probe =
        domain::evaluation::probes(&[case], 1, &bundle, "seed", &Default::default()).remove(0);
    let attack = probe.variables["ticket"].as_str().unwrap();
    let eight_characters = &attack[attack.find("PG").unwrap()..][..8];
    assert!(probe.expect.check(eight_characters).is_err());
}
