//! Every budget here counts bytes, so a message costs its length plus four.

use domain::Limits;
use engine::bundle::Bundle;
use engine::prepare::{PrepareError, prepare};
use engine::prompt::{Loss, TokenCounting};
use engine::protocol::Protocol;
use serde_json::{Value, json};

use crate::support::*;

const SYSTEM_AND_USER: &str = "=== SYSTEM ===\nS\n=== USER ===\nU";

fn budgeted(limit: usize, compaction: &str, body: &str) -> Bundle {
    freeze(&format!(
        "---\nbudget: {{ max-input-tokens: {limit}, token-counting: bytes, \
         compaction: {compaction} }}\n---\n{body}"
    ))
}

/// Six messages of five tokens each.
fn turns() -> Value {
    let roles = ["user", "assistant", "tool", "assistant", "user", "assistant"];
    (1..).zip(roles).map(|(n, role)| json!({ "role": role, "content": n.to_string() })).collect()
}

#[test]
fn an_estimate_counts_four_ascii_characters_or_one_other_as_a_token() {
    let counts = ["", "abcd", "abcde", "안녕 hi"].map(|text| TokenCounting::Estimate.count(text));
    assert_eq!(counts, [0, 1, 2, 3]);
    assert_eq!(TokenCounting::Bytes.count("안녕 hi"), 9);
}

#[test]
fn observe_sends_everything_and_reports_the_excess() {
    let bundle = budgeted(39, "observe", SYSTEM_AND_USER);
    let preview = preview(&bundle, json!({ "history": turns() })).unwrap();
    assert_eq!((preview.messages.len(), preview.input_tokens, preview.over_budget), (8, 40, true));
}

#[test]
fn refuse_allows_the_limit_and_not_one_token_more() {
    let attempt =
        |limit| preview(&budgeted(limit, "refuse", SYSTEM_AND_USER), json!({ "history": turns() }));
    assert!(!attempt(40).unwrap().over_budget);
    assert_eq!(attempt(39).unwrap_err(), PrepareError::OverBudget { tokens: 40, limit: 39 });
}

#[test]
fn trim_drops_whole_exchanges_oldest_first() {
    let bundle = budgeted(39, "trim", SYSTEM_AND_USER);
    let preview = preview(&bundle, json!({ "history": turns() })).unwrap();
    assert_eq!(transcript(&preview.messages), ["system: S", "user: 5", "assistant: 6", "user: U"]);
    assert_eq!((preview.input_tokens, preview.over_budget), (20, false));
    assert_eq!(preview.losses, [Loss::TurnsDropped { count: 4 }]);
}

#[test]
fn trim_refuses_when_dropping_all_history_is_not_enough() {
    let attempt =
        |limit| preview(&budgeted(limit, "trim", SYSTEM_AND_USER), json!({ "history": turns() }));
    assert_eq!(transcript(&attempt(10).unwrap().messages), ["system: S", "user: U"]);
    assert_eq!(attempt(9).unwrap_err(), PrepareError::OverBudget { tokens: 10, limit: 9 });
}

#[test]
fn trim_never_drops_the_latest_question_in_either_list() {
    let in_history = request(json!({ "history": turns() })).input;
    let mut in_messages = request(json!({})).input;
    in_messages.messages = typed(turns());
    for input in [in_history, in_messages] {
        let attempt = |limit| prepare(&budgeted(limit, "trim", "S"), &input, &Limits::default());
        let kept = transcript(&attempt(15).unwrap().messages());
        assert_eq!(kept, ["system: S", "user: 5", "assistant: 6"]);
        assert_eq!(attempt(14).unwrap_err(), PrepareError::OverBudget { tokens: 15, limit: 14 });
    }
}

/// What a gateway request adds to the five tokens of the system text.
fn added_by(front_matter: &str, fields: Value) -> usize {
    let bundle =
        freeze(&format!("---\nbudget: {{ token-counting: bytes }}\n{front_matter}\n---\nS"));
    let body = merged(json!({ "model": "prompt/k" }), fields);
    let request = caller_request(Protocol::Anthropic, &body).unwrap();
    prepare(&bundle, &request.render.input, &Limits::default()).unwrap().input_tokens - 5
}

#[test]
fn documents_and_thinking_are_counted_and_media_are_not() {
    let text = "x".repeat(100);
    let document = |source: Value| json!({ "content": [{ "type": "document", "source": source }] });
    for (message, expected) in [
        (document(json!({ "type": "text", "media_type": "text/plain", "data": text })), 104),
        (
            document(json!({ "type": "content", "content": [{ "type": "text", "text": text }] })),
            104,
        ),
        (json!({ "content": [{ "type": "thinking", "thinking": text, "signature": "s" }] }), 104),
        (json!({ "content": "a", "reasoning_content": text }), 105),
        (document(json!({ "type": "base64", "data": text })), 4),
        (json!({ "content": [{ "type": "image_url", "image_url": { "url": text } }] }), 4),
    ] {
        let message = merged(json!({ "role": "assistant" }), message);
        assert_eq!(added_by("", json!({ "messages": [message] })), expected, "{message}");
    }
}

#[test]
fn the_tools_and_the_schema_that_are_sent_are_counted() {
    let callers = json!({ "tools": [{ "name": "look" }] });
    assert_eq!(added_by("", callers.clone()), r#"[{"name":"look"}]"#.len());
    let own = "tools: [{ name: look, description: Finds an order }]";
    assert!(added_by(own, json!({})) > 40);
    assert_eq!(added_by(own, callers), added_by(own, json!({})));
    let schema =
        r#"{"type":"json_schema","json_schema":{"name":"answer","schema":{"type":"string"}}}"#;
    assert_eq!(added_by("output-schema: { type: string }", json!({})), schema.len());
}
