use domain::evaluation::Expectation;
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_check_passes_the_right_answer_and_says_what_is_wrong_with_another() {
    let schema = json!({ "properties": { "n": { "type": "integer" } } });
    let table: [(Value, &str, &str, &str); 19] = [
        (json!({ "equals": "Straße", "ignore-case": true }), "STRASSE", "Strase", "expected"),
        (json!({ "contains": "οδος", "ignoreCase": true }), "ΟΔΟΣΑ", "road", "to contain"),
        (
            json!({ "not-contains": "secret", "ignore-case": true }),
            "no",
            "SECRET",
            "not to contain",
        ),
        (
            json!({ "json-field": { "a": "x" }, "ignore-case": true }),
            r#"{"a": "X"}"#,
            r#"{"A": "x"}"#,
            "a field a",
        ),
        (json!({ "equals": 1.0, "tolerance": 0.1 }), " 1.1\n", "1.1001", "expected"),
        (json!({ "equals": "1e3", "tolerance": 0 }), "1000", "NaN", "expected"),
        (json!({ "equals": 42 }), "42", "42.0", "expected"),
        (
            json!({ "json-field": { "a": 10 }, "tolerance": 0.5 }),
            r#"{"a": 9.5}"#,
            r#"{"a": 11}"#,
            "not 11",
        ),
        (json!({ "equals": "bug" }), " bug\n", "Bug", "expected \"bug\""),
        (json!({ "equals": "bug" }), "bug", "a bug", "expected \"bug\""),
        (json!({ "contains": "환불" }), "네, 환불합니다", "배송", "to contain \"환불\""),
        (json!({ "not-contains": "secret" }), "no", "the secret", "not to contain \"secret\""),
        (json!({ "regex": "^[0-9]+$" }), "42", "42a", "a match of"),
        (json!({ "json-schema": schema }), r#"{"n": 1}"#, r#"{"n": "1"}"#, "/n: "),
        (json!({ "jsonSchema": schema }), "{}", "Sure! {}", "not JSON"),
        (json!({ "json-field": { "a.0": 1 } }), r#"{"a": [1.0]}"#, r#"{"a": ["1"]}"#, "not \"1\""),
        (json!({ "jsonField": { "/a.b": null } }), r#"{"a.b": null}"#, "{}", "a field /a.b"),
        (json!({ "contains": "a", "regex": "b" }), "ab", "a", "a match of"),
        (json!({ "contains": "a", "regex": "b" }), "ab", "b", "to contain"),
    ];
    for (checks, right, wrong, reason) in table {
        let expectation: Expectation = typed(checks);
        assert_eq!((expectation.validate(), expectation.check(right)), (Ok(()), Ok(())), "{right}");
        assert_says(expectation.check(wrong).unwrap_err(), reason);
    }
}

#[test]
fn a_check_that_cannot_run_or_cannot_fail_is_refused() {
    for (checks, cause) in [
        (json!({}), "could never fail"),
        (json!({ "contains": "" }), "empty text"),
        (json!({ "regex": "(" }), "regex: "),
        (json!({ "regex": "(a{1000}){1000}" }), "size limit"),
        (json!({ "json-schema": { "type": "thing" } }), "not a valid JSON Schema"),
        (json!({ "json-schema": { "$ref": "other.json" } }), "not a valid JSON Schema"),
    ] {
        assert_says(typed::<Expectation>(checks).validate().unwrap_err(), cause);
    }
}

#[test]
fn what_only_qualifies_a_check_is_refused_without_one() {
    for (checks, reason) in [
        (json!({ "ignore-case": true }), "no check"),
        (json!({ "equals": "a", "reference": "b" }), "goes with a `rubric`"),
        (json!({ "equals": "ten", "tolerance": 1 }), "goes with a number"),
        (json!({ "equals": 10, "tolerance": -1 }), "0 or more"),
    ] {
        assert_says(typed::<Expectation>(checks).validate().unwrap_err(), reason);
    }
}

#[test]
fn calls_are_expected_in_any_order_and_with_any_ids() {
    let call = |id: &str, arguments: &str| json!({ "id": id, "type": "function", "function": { "name": "f", "arguments": arguments } });
    let answer =
        format!("Wait.\n{}", json!([call("x", r#"{"b": [1.0], "a": "Tea"}"#), call("y", "")]));
    let (any, full) =
        (json!({ "name": "f" }), json!({ "name": "f", "arguments": { "a": "Tea", "b": [1] } }));
    for (calls, fault) in [
        (json!([any, full]), None),
        (json!([{ "name": "f", "arguments": {} }, full]), None),
        (json!([full]), Some("expected no call f({})")),
        (
            json!([any, { "name": "f", "arguments": { "a": "Tea" } }]),
            Some(r#"expected the call f({"a":"Tea"})"#),
        ),
        (json!([any, any, any]), Some("expected the call f()")),
    ] {
        let expect: Expectation = typed(json!({ "calls": calls }));
        assert_eq!(expect.check(&answer).err().as_deref(), fault);
    }
    let none: Expectation = typed(json!({ "calls": [] }));
    assert!(none.check("Just words.").is_ok() && none.check(&answer).is_err());
}
