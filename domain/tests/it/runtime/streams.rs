use domain::Timestamp;
use engine::protocol::Protocol::{Anthropic, OpenAi};
use engine::protocol::{Answer, Protocol, Relay, StreamEvent, StreamFault};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

fn relay(provider: Protocol, caller: Protocol, wants_usage: bool) -> Relay {
    Relay::new(provider, caller, wants_usage, Timestamp::from_micros(0))
}

fn delta(delta: Value) -> StreamEvent {
    json!({ "id": "i", "model": "m", "choices": [{ "index": 0, "delta": delta }] }).into()
}

fn ending() -> [StreamEvent; 3] {
    let usage = json!({ "prompt_tokens": 9, "completion_tokens": 2, "prompt_tokens_details": { "cached_tokens": 4 } });
    [
        json!({ "id": "i", "model": "m", "choices": [{ "delta": {}, "finish_reason": "length" }] })
            .into(),
        json!({ "choices": [], "usage": usage }).into(),
        StreamEvent { name: None, data: "[DONE]".into() },
    ]
}

/// What the caller gets, and what the relay made of it.
fn pass(mut relay: Relay, events: Vec<StreamEvent>) -> (Vec<StreamEvent>, Answer) {
    let mut out: Vec<StreamEvent> =
        events.into_iter().flat_map(|event| relay.accept(event).unwrap()).collect();
    out.extend(relay.end().unwrap());
    (out, relay.answer().clone())
}

#[test]
fn the_same_protocol_passes_byte_for_byte_but_for_usage_that_nobody_asked_for() {
    let odd = StreamEvent {
        name: None,
        data: r#"{"zebra": 1,  "choices": [{"delta": {"content": "a"}}]}"#.into(),
    };
    let events: Vec<StreamEvent> = [odd].into_iter().chain(ending()).collect();
    assert_eq!(pass(relay(OpenAi, OpenAi, true), events.clone()).0, events);

    let (hidden, answer) = pass(relay(OpenAi, OpenAi, false), events.clone());
    assert_eq!(hidden, [0, 1, 3].map(|index| events[index].clone()));
    assert_eq!(answer.usage.unwrap().cache_read_tokens, 4);
}

fn fragment(index: Option<u8>, id: Option<&str>, arguments: &str) -> StreamEvent {
    let function = json!({ "name": id, "arguments": arguments });
    delta(json!({ "tool_calls": [{ "index": index, "id": id, "function": function }] }))
}

/// The events of blocks in short: `<0` starts the first, `0:text` adds to it, and `0>` stops it.
fn blocks(events: Vec<StreamEvent>) -> String {
    let short = |event: StreamEvent| {
        let data: Value = serde_json::from_str(&event.data).unwrap();
        let (index, more) = (&data["index"], data["delta"]["partial_json"].as_str());
        match event.name?.strip_prefix("content_block_")? {
            "start" => Some(format!("<{index}")),
            "stop" => Some(format!("{index}>")),
            _ => Some(format!("{index}:{}", more.unwrap_or("text"))),
        }
    };
    events.into_iter().filter_map(short).collect::<Vec<_>>().join(" ")
}

#[test]
fn tool_fragments_are_joined_by_index_or_id_and_wait_only_for_an_unfinished_call() {
    let interleaved = [
        (Some(0), Some("a"), "{", "<0 0:{"),
        (Some(1), Some("b"), "{", ""),
        (Some(0), None, "}", "0:} 0> <1 1:{"),
        (Some(1), None, "}", "1:}"),
    ];
    let no_index = [
        (None, Some("a"), "{", "<0 0:{"),
        (None, None, "}", "0:}"),
        (None, Some("b"), "{", "0> <1 1:{"),
        (None, Some("b"), "}", "1:}"),
    ];
    for fragments in [interleaved, no_index] {
        let mut relay = relay(OpenAi, Anthropic, false);
        for (index, id, arguments, expected) in fragments {
            assert_eq!(blocks(relay.accept(fragment(index, id, arguments)).unwrap()), expected);
        }
        let calls: Vec<_> =
            relay.answer().tool_calls.iter().map(|call| (&*call.id, &*call.arguments)).collect();
        assert_eq!(calls, [("a", "{}"), ("b", "{}")]);
    }
}

#[test]
fn what_waits_behind_a_call_that_never_finishes_is_sent_at_the_end() {
    let events = [
        fragment(Some(0), Some("a"), "{"),
        fragment(Some(1), Some("b"), "{"),
        delta(json!({ "content": [{ "type": "text", "text": "Hm" }] })),
        fragment(Some(1), None, "}"),
    ];
    let (sent, _) =
        pass(relay(OpenAi, Anthropic, false), events.into_iter().chain(ending()).collect());
    assert_eq!(blocks(sent), "<0 0:{ 0> <1 1:{ 1:} 1> <2 2:text 2>");
}

#[test]
fn a_stream_that_stops_early_is_cut_and_has_no_usage() {
    let mut relay = relay(OpenAi, OpenAi, true);
    relay.accept(delta(json!({ "content": "Hal" }))).unwrap();
    assert_eq!(relay.end(), Err(StreamFault::Cut));
    assert_eq!((relay.answer().text.as_str(), relay.answer().usage), ("Hal", None));
}

#[test]
fn a_providers_error_event_arrives_in_the_callers_protocol() {
    let overloaded =
        json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Busy" } });
    let expected = OpenAi.error(529, "PROVIDER_ERROR", "Busy").into();
    let fault = engine::protocol::ProviderFault { status: 529, message: "Busy".into() };
    assert_eq!(
        relay(Anthropic, OpenAi, false).accept(overloaded.into()),
        Err(StreamFault::Reported(expected, fault))
    );
    let Err(StreamFault::Reported(event, _)) =
        relay(OpenAi, Anthropic, false).accept(json!({ "error": "Down" }).into())
    else {
        panic!("the error was swallowed");
    };
    assert_eq!(event.name.as_deref(), Some("error"));
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_stream_says_the_same_after_translation_there_and_back(pieces in prop::collection::vec((0..4_u8, "\\PC{1,6}"), 0..30)) {
        let mut calls = 0;
        let events = pieces.into_iter().map(|(kind, text)| delta(match kind {
            0 => json!({ "content": text }),
            1 => json!({ "reasoning_content": text }),
            2 if calls > 0 => json!({ "tool_calls": [{ "index": calls - 1, "function": { "arguments": text } }] }),
            _ => {
                calls += 1;
                json!({ "tool_calls": [{ "index": calls - 1, "id": calls.to_string(), "function": { "name": "f", "arguments": text } }] })
            }
        }));
        let (there, first) = pass(relay(OpenAi, Anthropic, false), events.chain(ending()).collect());
        let count = |name: &str| there.iter().filter(|event| event.name.as_deref() == Some(name)).count();
        prop_assert_eq!(count("content_block_start"), count("content_block_stop"));
        let (back, _) = pass(relay(Anthropic, OpenAi, true), there);
        prop_assert_eq!(pass(relay(OpenAi, OpenAi, true), back).1, first);
    }
}

#[test]
fn a_stream_keeps_no_counts_but_those_that_are_read() {
    let mut relay = relay(Anthropic, Anthropic, true);
    let usage = json!({ "input_tokens": 9, "output_tokens": 2, "invented": [1] });
    relay.accept(json!({ "type": "message_delta", "usage": usage }).into()).unwrap();
    assert_eq!(relay.answer().usage.map(|it| (it.input_tokens, it.output_tokens)), Some((9, 2)));
    assert!(!format!("{relay:?}").contains("invented"));
}
