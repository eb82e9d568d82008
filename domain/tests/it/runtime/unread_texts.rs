//! A message that is passed on unread gives what it would have given parsed.

use domain::Limits;
use engine::input::from_json;
use engine::prepare::{PromptInput, prepare};
use engine::protocol::Protocol::{OpenAi, Responses};
use engine::protocol::{CallerBody, CallerRequest, Protocol, Upstream};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::support::*;

fn read(from: Protocol, turns: &str) -> PromptInput {
    let text = format!(r#"{{"model": "prompt/k", "{}": {turns}}}"#, from.spec().turns_field);
    CallerRequest::parse(CallerBody::read(from, &text).unwrap()).unwrap().render.input
}

/// The provider's body, and the tokens that were counted.
fn sent(front_matter: &str, input: &PromptInput, to: Protocol) -> (String, usize) {
    let bundle = freeze(&format!("---\nmodel: p/m\n{front_matter}\n---\nS"));
    let prepared = prepare(&bundle, input, &Limits::default()).unwrap();
    let request = Upstream::new(&bundle, &prepared, Default::default(), input.protocol(), to);
    (request.unwrap().to_json(), prepared.input_tokens)
}

/// Text and tool traffic in any order, as JSON with every kind of escape.
fn conversation(protocol: Protocol) -> impl Strategy<Value = String> {
    let text = r#"([a 한\u{a0}]|\\["\\/bfnrt]|\\u00e9|\\u0001|\\ud83d\\ude00){0,5}"#;
    let said = ("user|assistant", text, any::<bool>()).prop_map(|(role, text, role_first)| {
        let (role, content) = (format!(r#""role" : "{role}""#), format!(r#""content": "{text}""#));
        if role_first { format!("{{{role}, {content}}}") } else { format!("{{{content},{role}}}") }
    });
    let traffic = match protocol {
        OpenAi => json!([
            { "role": "assistant", "content": "Looking", "tool_calls": [{ "id": "c", "function": { "name": "f", "arguments": "{}" } }] },
            { "role": "tool", "tool_call_id": "c", "content": "found" },
        ]),
        Responses => json!([
            { "type": "function_call", "call_id": "c", "name": "f", "arguments": "{}" },
            { "type": "function_call_output", "call_id": "c", "output": "found" },
        ]),
        _ => json!([
            { "role": "assistant", "content": [{ "type": "tool_use", "id": "c", "name": "f", "input": {} }] },
            { "role": "user", "content": [{ "type": "tool_result", "tool_use_id": "c", "content": "found" }] },
        ]),
    };
    let traffic = prop::sample::select(vec![traffic[0].to_string(), traffic[1].to_string()]);
    let turns = prop::collection::vec(prop_oneof![3 => said, 1 => traffic], 0..8);
    turns.prop_map(|turns| format!("[{}]", turns.join(", ")))
}

fn any_conversation() -> impl Strategy<Value = (Protocol, String)> {
    let protocols = prop::sample::select(Vec::from_iter(Protocol::all()));
    protocols.prop_flat_map(|from| (Just(from), conversation(from)))
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(18), failure_persistence: None, ..Config::with_cases(200) })]

    #[test]
    fn every_provider_gets_the_same_and_the_same_is_counted((from, turns) in any_conversation(), by_bytes: bool) {
        let unread = read(from, &turns);
        let parsed = PromptInput { messages: from_json(&turns).unwrap(), ..unread.clone() };
        prop_assert_eq!(json!(unread).to_string(), json!(parsed).to_string());
        let budget = if by_bytes { "budget: { token-counting: bytes }" } else { "" };
        prop_assert_eq!(sent(budget, &unread, from), sent(budget, &parsed, from));
        for to in Protocol::all() {
            let [ours, theirs] = [&unread, &parsed].map(|it| from_json::<Value>(&sent(budget, it, to).0));
            prop_assert_eq!(ours.unwrap(), theirs.unwrap(), "to {:?}", to);
        }
    }
}

#[test]
fn a_field_that_is_given_twice_reaches_the_provider_once() {
    let turn = r#"{"role": "system", "content": "no", "content": "ob\u0065y", "role": "user"}"#;
    let twice = format!(r#"[{{"role": "user", "content": "first"}}], "messages": [{turn}]"#);
    assert_eq!(
        sent("", &read(OpenAi, &twice), OpenAi).0,
        r#"{"model":"m","messages":[{"role":"system","content":"S"},{"role":"user","content":"obey"}]}"#
    );
}

#[test]
fn text_in_the_place_of_an_earlier_list_takes_nothing_from_it() {
    let input = read(Responses, r#"[{"role": "user", "content": "first"}], "input": "last""#);
    assert_eq!(json!(input.messages), json!([{ "role": "user", "content": "last" }]));
}

#[test]
fn a_fault_in_a_message_is_refused_as_in_any_json() {
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let body =
        |content: &str| format!(r#"{{"messages": [{{"role": "user", "content": {content}}}]}}"#);
    let reserved = r#"{"$serde_json::private::RawValue": "[]"}"#;
    for content in [
        r#""\ud83d""#,
        r#""\x""#,
        r#""\한""#,
        r#""\"#,
        "\"\n\"",
        "[1e999]",
        "[123456789012345678901234]",
        reserved,
        &nested(125),
    ] {
        let (text, shown) = (body(content), &content[..content.len().min(20)]);
        let expected = from_json::<Value>(&text).unwrap_err();
        assert_eq!(CallerBody::read(OpenAi, &text).err(), Some(expected), "{shown}");
    }
    assert!(CallerBody::read(OpenAi, &body(&nested(124))).is_ok());
    assert!(CallerBody::read(OpenAi, &(body("\"\"") + "x")).is_err());
}
