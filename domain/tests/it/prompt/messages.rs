use engine::input::from_json;
use engine::prepare::RenderRequest;
use serde_json::json;

use crate::support::*;

const PROMPT: &str = "=== SYSTEM ===\nS\n=== USER ===\nU\n=== SECOND_PASS ===\nAgain\n\
    === RESCORE ===\nScore {{ n }}";

#[test]
fn history_passes_through_whole_between_system_and_user() {
    let call = json!({ "role": "assistant", "content": null, "tool_calls": [{ "id": "c1" }] });
    let result = json!({ "tool_call_id": "c1", "role": "tool", "content": "42" });
    let messages = preview(&freeze(PROMPT), json!({ "history": [call, result] })).unwrap().messages;
    let [system, user] = [("system", "S"), ("user", "U")]
        .map(|(role, text)| json!({ "role": role, "content": text }));
    assert_eq!(json!(messages).to_string(), json!([system, call, result, user]).to_string());
}

#[test]
fn a_request_picks_the_section_that_follows_the_system_text() {
    for (fields, user) in [
        (json!({ "history": [] }), "user: U"),
        (json!({ "pass": "second" }), "user: Again"),
        (json!({ "section": "Rescore", "variables": { "n": 3 } }), "user: Score 3"),
    ] {
        let messages = preview(&freeze(PROMPT), fields).unwrap().messages;
        assert_eq!(transcript(&messages), ["system: S", user]);
    }
}

#[test]
fn an_unknown_section_is_refused_with_the_known_ones() {
    let error = preview(&freeze(PROMPT), json!({ "section": "nope" })).unwrap_err();
    assert_eq!(error.code(), "UNKNOWN_SECTION");
    assert_says(error, "no section `nope`; it has `user`, `second_pass`, `rescore`");
}

#[test]
fn a_malformed_request_is_refused_by_the_name_of_its_field() {
    for (fields, field) in [
        (json!({ "history": "hello" }), "history: "),
        (json!({ "history": ["hello"] }), "history[0]: "),
        (json!({ "history": [{ "content": "hello" }] }), "history[0]: "),
        (json!({ "history": [{ "role": "robot", "content": "hello" }] }), "history[0]: "),
        (json!({ "history": [{ "role": "user", "content": null }] }), "history[0]: "),
        (json!({ "history": [{ "role": "system", "content": [{ "image": 1 }] }] }), "history[0]: "),
        (json!({ "event": { "userID": "u" } }), "event.userID: "),
        (json!({ "event": { "userId": ["u"] } }), "event.userId: "),
        (json!({ "promptKey": "../x" }), "promptKey: "),
    ] {
        let body = merged(json!({ "promptKey": KEY }), fields).to_string();
        assert_starts(from_json::<RenderRequest>(&body).unwrap_err().message, field);
    }
}
