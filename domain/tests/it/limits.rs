use domain::Limits;
use domain::evaluation::{Expectation, Policy, Suite};
use engine::input::{JsonShape, count_values, from_embedded_json, from_json, holds_more_values};
use serde_json::{Value, json};

use crate::support::*;

#[test]
fn json_depth_counts_brackets_outside_strings_only() {
    assert_eq!(JsonShape::of(br#"[{"a": "\"[[[{{{"}, [], []]"#).depth, 2);
    assert_eq!(JsonShape::of(br#"["\\", {"a": []}]"#).depth, 3);
}

#[test]
fn json_values_are_counted_outside_strings_and_in_the_arguments_of_a_tool_call() {
    for (json, count) in [
        ("[1, 2, 3]", 3),
        ("\u{feff} [[[]]]", 3),
        (r#"{"csv": "1,2,3", "code": "{[\",[", "path": "C:\\", "json": "[1,2]"}"#, 4),
        (r#"["arguments", "[1,2]"]"#, 2),
        (r#"{"arguments": "1,2,3", "b": {"arguments": ["[1,2]"]}}"#, 4),
        (r#"{"arguments": "{\"a\": [1, \"2,3\"]}"}"#, 4),
        (r#"{"\u0061rguments" : "\u005B1\u002c2]"}"#, 3),
        (r#"["cut, off\"#, 1),
    ] {
        assert!(!holds_more_values(json, count), "{json}");
        assert!(holds_more_values(json, count - 1), "{json}");
    }
    assert!(!holds_more_values("text, with [commas], {and} brackets", 0));
}

#[test]
fn no_text_in_a_string_changes_the_count_of_values() {
    const PIECES: [&str; 7] = ["\"", "\\", ",", "[", "{", ":", "é"];
    for number in 0..PIECES.len().pow(4) {
        let piece = |place| PIECES[number / PIECES.len().pow(place) % PIECES.len()];
        let text: String = (0..4).map(piece).collect();
        let json = json!([{ &text: text }, text, 1]).to_string();
        assert_eq!(count_values(json.as_bytes()), 4, "{json}");
    }
}

#[test]
fn what_one_default_limit_lets_in_the_next_lets_through() {
    const MB: usize = 1_000_000;
    let limits = Limits::default();
    let Limits { request_bytes: request, rendered_bytes: rendered, answer_bytes: answer, .. } =
        limits;
    let (file, cases, bulk) =
        (limits.prompt_file_bytes, limits.suite_cases, limits.bulk_request_bytes());
    let step_bytes = usize::try_from(limits.template_steps).unwrap() * 64;
    let package = usize::try_from(Limits::PACKAGE_BYTES).unwrap();
    let sent = rendered + request;

    for (what, needed, allowed) in [
        ("a file of 40 MB in base64", 40 * MB * 4 / 3, request),
        ("a prompt of a million tokens", 5 * MB, file),
        ("a million tokens of numbers", 500_000, limits.json_values),
        ("a stream of 128,000 events", 128_000 * 400, answer),
        ("the largest file in a form", 3 * file, request),
        ("the largest variable in the largest file", request + file, rendered),
        ("the largest variable, filtered and printed", 3 * rendered, step_bytes),
        ("a million tokens through tojson", 17 * 5 * MB, step_bytes),
        ("an answer as the next request's history", answer, request),
        ("a report of the largest call", request + sent + answer, bulk),
        ("its values", 3 * limits.json_values, limits.bulk_json_values()),
        ("a full suite of 3 KB cases", cases * 3000, bulk),
        ("a full suite of 40 columns", cases * 45, limits.bulk_json_values()),
        // Escaped twice, a control character takes seven bytes.
        ("the largest call, with a retry", request + 2 * 7 * sent + 3 * 7 * answer, package),
    ] {
        assert!(needed <= allowed, "{what}: {needed} is over {allowed}");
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
    assert_eq!(expect.check(&sevens(1_000_000)), Ok(()));
    assert_says(expect.check(&sevens(1_000_001)).unwrap_err(), "over 1000000 values");
}

#[test]
fn a_table_of_too_many_cells_is_refused_before_all_are_built() {
    let table = format!("ticket,expected\n{}", format!("a,b{}\n", ",".repeat(9999)).repeat(1000));
    let read = Suite::from_file("a.csv", table.as_bytes(), &Policy::default(), &Limits::default());
    assert_says(read.unwrap_err(), "over 10000000 cells");
}
