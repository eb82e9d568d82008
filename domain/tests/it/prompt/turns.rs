use serde_json::{Value, json};

use crate::support::*;

const CHAT: &str =
    "=== SYSTEM ===\nSort.\n=== USER 1 ===\nHi {{ name }}\n=== ASSISTANT 1 ===\nother\n";

fn said(file: &str, request: Value) -> Vec<String> {
    transcript(&preview(&freeze(file), request).unwrap().messages)
}

fn request() -> Value {
    json!({
        "variables": { "name": "Ada", "ticket": "Refund", "shots": [{ "role": "user", "content": "{{ name }}" }] },
        "history": [{ "role": "assistant", "content": "Earlier" }],
    })
}

#[test]
fn example_turns_come_before_the_history_unless_the_file_places_it() {
    assert_eq!(
        said(&format!("{CHAT}=== USER ===\n{{{{ ticket }}}}"), request()),
        ["system: Sort.", "user: Hi Ada", "assistant: other", "assistant: Earlier", "user: Refund"]
    );
    let placed = "=== HISTORY ===\n=== MESSAGES ===\nshots\n=== USER ===\n{{ ticket }}\n=== ASSISTANT ===\nKind:";
    assert_eq!(
        said(placed, request()),
        ["assistant: Earlier", "user: {{ name }}", "user: Refund", "assistant: Kind:"]
    );
}

#[test]
fn a_turns_variables_are_required_counted_and_hashed() {
    let bundle = freeze(CHAT);
    assert_eq!(preview(&bundle, json!({})).unwrap_err().to_string(), "missing variable `name`");
    let tokens = |name: &str| {
        let rendered = preview(&bundle, json!({ "variables": { "name": name } })).unwrap();
        assert!(rendered.unused_variables.is_empty());
        rendered.input_tokens
    };
    assert_eq!(tokens(&"x".repeat(401)) - tokens("x"), 100);
    assert_ne!(bundle.hash(), freeze(&CHAT.replace("other", "bug")).hash());
    assert_eq!(freeze(&bundle.prompt_file().unwrap()).hash(), bundle.hash());
    assert!(draft(CHAT).file.warnings.is_empty());
}

#[test]
fn a_list_of_messages_may_be_absent_but_not_odd_or_a_system_message() {
    let bundle = freeze("=== MESSAGES ===\nshots\n=== USER ===\nGo");
    assert_eq!(preview(&bundle, json!({})).unwrap().messages.len(), 1);
    for odd in
        [json!("text"), json!([{ "content": "x" }]), json!([{ "role": "system", "content": "x" }])]
    {
        let error = preview(&bundle, json!({ "variables": { "shots": odd } })).unwrap_err();
        assert!(error.to_string().starts_with("the variable `shots` must be a list"), "{error}");
    }
}

#[test]
fn a_misplaced_or_filled_marker_is_refused_at_its_line() {
    for (file, fault) in [
        ("=== USER ===\nGo\n=== HISTORY ===\n", "HISTORY stands above USER"),
        (
            "=== HISTORY ===\nWe met in May.\n=== USER ===\nGo",
            ".md:2: a HISTORY section holds only a name",
        ),
        ("=== MESSAGES ===\n=== USER ===\nGo", "a MESSAGES section holds only a name"),
    ] {
        let error = try_freeze(file).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}
