use domain::Limits;
use domain::evaluation::Expectation;
use domain::input::{from_embedded_json, from_json, holds_more_values};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn json_depth_counts_brackets_outside_strings_only() {
    let limits = Limits { json_depth: 2, ..Limits::default() };
    assert!(!limits.json_is_too_deep(br#"[{"a": "\"[[[{{{"}, [], []]"#));
    assert!(limits.json_is_too_deep(br#"["\\", {"a": []}]"#));
}

#[test]
fn json_values_are_counted_in_strings_too_however_they_are_spelt() {
    for (json, count) in [
        ("[1, 2, 3]", 3),
        ("[[[]]]", 3),
        (r#"{"arguments": "{\"a\": [1, 2]}"}"#, 4),
        (r#""\u005B\u007b}\u002c caf\u00e9]""#, 3),
    ] {
        assert!(!holds_more_values(json, count), "{json}");
        assert!(holds_more_values(json, count - 1), "{json}");
    }
}

#[test]
fn the_key_that_has_a_string_parsed_again_is_refused_but_may_be_talked_about() {
    const KEY: &str = "$serde_json::private::RawValue";
    for key in [KEY, r"\u0024serde_json\u003A\u003aprivate::RawValu\u0065"] {
        let json = format!(r#"{{"{key}" : "[1]"}}"#);
        assert_eq!(serde_json::from_str::<Value>(&json).unwrap(), json!([1]));
        assert_says(from_json::<Value>(&json).unwrap_err(), "cannot be a key");
        assert_says(from_embedded_json::<Value>(&json).unwrap_err(), "cannot be a key");
    }
    let mention = json!({ "a": KEY, "b": json!({ KEY: 1 }).to_string() });
    assert_eq!(from_json::<Value>(&mention.to_string()), Ok(mention));
}

#[test]
fn an_answer_of_too_many_values_is_not_read_as_json() {
    let expect: Expectation = typed(json!({ "json-field": { "0": 7 } }));
    let sevens = |count| json!(vec![7; count]).to_string();
    assert_eq!(expect.check(&sevens(200_000)), Ok(()));
    assert_says(expect.check(&sevens(200_001)).unwrap_err(), "over 200000 values");
}
