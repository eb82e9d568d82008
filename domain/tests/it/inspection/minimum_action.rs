use serde_json::{Value, json};

use super::sealed::{security, security_contexts};
use super::tutorial::{refund, refund_draft};

/// The first golden context, an export at night from a new device, with some values replaced.
fn floor(changes: &[(&str, Value)]) -> Option<String> {
    let mut context = security_contexts().remove(0);
    for (path, value) in changes {
        *context.pointer_mut(path).unwrap() = value.clone();
    }
    let floor = security("v20").floor(context.as_object().unwrap())?;
    let rules: Vec<&str> = floor.rules.iter().map(|code| &code[..6]).collect();
    Some(format!("{} {}", floor.action, rules.join(" ")))
}

#[test]
fn each_security_rule_fires_on_its_own_facts_and_the_strongest_wins() {
    let read = || ("/request/action", json!("READ"));
    let on_call = || ("/work/onCall", json!(true));
    let unmet = || ("/policy/satisfied", json!(false));
    for (changes, expected) in [
        (vec![], Some("CHALLENGE MIN_P1 MIN_P2")),
        (vec![read()], Some("CHALLENGE MIN_P1")),
        (vec![on_call()], Some("CHALLENGE MIN_P2")),
        (vec![read(), on_call()], None),
        (vec![("/request/resourceClass", json!("INTERNAL"))], None),
        (vec![("/baseline", Value::Null)], None),
        (vec![read(), on_call(), unmet()], Some("ESCALATE MIN_P3")),
        (vec![unmet()], Some("ESCALATE MIN_P1 MIN_P2 MIN_P3")),
    ] {
        assert_eq!(floor(&changes).as_deref(), expected, "{changes:?}");
    }
}

#[test]
fn only_a_readable_action_at_or_above_the_floor_meets_it() {
    let floor = security("v20").floor(security_contexts()[0].as_object().unwrap()).unwrap();
    for (action, met) in [("ALLOW", false), ("CHALLENGE", true), ("BLOCK", true), ("block", false)]
    {
        assert_eq!(floor.is_met_by(&json!({ "action": action }).to_string()), met, "{action}");
    }
    assert!(!floor.is_met_by("BLOCK"));
}

#[test]
fn a_misshapen_fact_fires_its_rule_and_an_absent_one_does_not() {
    for (total, fires) in
        [(json!(900), true), (json!("900"), true), (json!(9), false), (Value::Null, false)]
    {
        let variables = json!({ "order": { "total": total } });
        assert_eq!(refund().floor(variables.as_object().unwrap()).is_some(), fires, "{total}");
    }
}

#[test]
fn a_rule_that_reads_what_the_dictionary_does_not_draws_a_warning() {
    let warnings =
        |when: &str| refund_draft("order.total >= 500", when).warnings(&Default::default());
    assert_eq!(warnings("order.total >= 500 or late"), []);
    crate::support::assert_says(&warnings("Total >= 500")[0], "`Total`");
}
