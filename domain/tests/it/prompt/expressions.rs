use engine::prompt::{Expression, Facts, NoValue};
use serde_json::json;

fn expression(source: &str) -> Expression {
    source.to_owned().try_into().unwrap()
}

#[test]
fn values_computed_ahead_are_the_usual_ones_and_go_when_a_fact_changes() {
    let all = ["rows * 2", "absent.field", "name > 3"].map(expression);
    let variables = json!({ "rows": 21, "name": "export" });
    let plain = Facts::new(variables.as_object().unwrap(), &Default::default());
    let ahead = plain.clone().computing(all.iter());
    let mut changed = ahead.clone();
    changed.set("rows", &json!(5));

    let values = |facts| all.each_ref().map(|it| it.value(facts));
    assert_eq!(values(&plain), [Ok(json!(42)), Err(NoValue::Missing), Err(NoValue::Invalid)]);
    assert_eq!(values(&ahead), values(&plain));
    assert_eq!(values(&changed)[0], Ok(json!(10)));
    assert_eq!(expression("rows + 1").value(&ahead), Ok(json!(22)));
}

#[test]
fn long_texts_and_lists_are_not_kept() {
    let all = ["'ab' * 2", "'cd' * 600", "['e'] * 3"].map(expression);
    let ahead = Facts::default().computing(all.iter());
    let held = format!("{ahead:?}");
    assert!(held.contains("abab") && !held.contains("cd") && !held.contains("'e'"), "{held}");
    assert_eq!(all[1].value(&ahead), Ok(json!("cd".repeat(600))));
}
