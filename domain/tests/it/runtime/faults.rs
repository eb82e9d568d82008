//! Failures inside a successful response, and what else an answer must not lose.

use domain::Timestamp;
use engine::protocol::Protocol::{Anthropic, OpenAi};
use engine::protocol::{Answer, Finish, NoAnswer, Relay, StreamEvent, StreamFault};
use serde_json::{Value, json};

use crate::support::*;

fn ending_in(reason: &str) -> Value {
    json!({ "choices": [{ "message": { "content": "Half" }, "finish_reason": reason }] })
}

#[test]
fn a_failure_is_no_answer_whole_or_streamed_for_either_caller() {
    let beside = |fields| merged(ending_in("stop"), fields);
    let schema = "schema_enforcement_failed";
    for (provider, body, status, said) in [
        (OpenAi, json!({ "error": { "code": 429, "message": "busy" } }), 429, "busy"),
        (OpenAi, beside(json!({ "error": { "code": "503", "message": "busy" } })), 503, "busy"),
        (OpenAi, beside(json!({ "error": "busy" })), 502, "busy"),
        (
            OpenAi,
            json!({ "choices": [{ "error": { "code": 200, "message": "busy" } }] }),
            502,
            "busy",
        ),
        (OpenAi, json!({ "object": "error", "code": 400, "message": "long" }), 400, "long"),
        (OpenAi, ending_in("error"), 502, "`error`"),
        (OpenAi, ending_in("abort"), 502, "`abort`"),
        (OpenAi, ending_in("insufficient_system_resource"), 502, "insufficient"),
        (OpenAi, ending_in("function_call_filter: MALFORMED_FUNCTION_CALL"), 502, "malformed"),
        (Anthropic, Anthropic.error(529, "X", "busy"), 529, "busy"),
        (Anthropic, json!({ "content": [], "stop_reason": schema }), 502, schema),
        (
            Anthropic,
            json!({ "type": "message_delta", "delta": { "stop_reason": schema } }),
            502,
            schema,
        ),
    ] {
        let Err(NoAnswer::Failed(fault, _)) = Answer::read(provider, &body.to_string()) else {
            panic!("{body} passed");
        };
        assert_eq!(fault.status, status, "{body}");
        assert_says(fault, said);
        for caller in [OpenAi, Anthropic] {
            let mut relay = Relay::new(provider, caller, false, noon());
            let Err(StreamFault::Reported(StreamEvent { name, data }, _)) =
                relay.accept(body.clone().into())
            else {
                panic!("{body} passed in a stream");
            };
            assert_says(&serde_json::from_str::<Value>(&data).unwrap()["error"], said);
            assert_eq!(name.as_deref(), (caller == Anthropic).then_some("error"));
        }
    }
}

#[test]
fn an_empty_error_field_is_no_failure() {
    for error in [json!(null), json!(""), json!(false), json!({ "code": 0, "message": "" })] {
        let body = merged(ending_in("stop"), json!({ "error": error }));
        assert_eq!(Answer::read(OpenAi, &body.to_string()).unwrap().text, "Half");
    }
}

#[test]
fn other_servers_words_are_understood_and_an_unknown_one_is_kept() {
    for (word, finish, recorded, told) in [
        ("eos", Finish::Stop, "stop", "end_turn"),
        ("MAX_TOKENS", Finish::Length, "length", "max_tokens"),
        ("content_filter: SAFETY", Finish::ContentFilter, "content_filter", "refusal"),
        ("repetition of text", Finish::Other, "repetition", "repetition"),
    ] {
        let answer = Answer::read(OpenAi, &ending_in(word).to_string()).unwrap();
        assert_eq!(answer.completion().finish, Some(finish));
        assert_eq!(answer.finish_reason().unwrap(), recorded);
        assert_eq!(answer.write(Anthropic, noon()).unwrap()["stop_reason"], told);
    }
}

#[test]
fn a_tool_calls_long_numbers_keep_their_digits_in_translation() {
    let (input, now) = (r#"{"iccid":89310410106543789301}"#, Timestamp::from_micros(0));
    let blocks = format!(
        r#"{{"content":[{{"type":"text","text":"a"}},{{"type":"tool_use","id":"c","name":"f","input":{input}}}]}}"#
    );
    let written = Answer::read(Anthropic, &blocks).unwrap().write(OpenAi, now).unwrap();
    assert_eq!(written["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"], input);

    for arguments in [input.to_owned(), json!(input).to_string()] {
        let call = format!(r#"{{"id":"c","function":{{"name":"f","arguments":{arguments}}}}}"#);
        let body = format!(r#"{{"choices":[{{"message":{{"tool_calls":[{call},{call}]}}}}]}}"#);
        let written = Answer::read(OpenAi, &body).unwrap().to_json(Anthropic, now).unwrap();
        assert_eq!(written.matches(&format!(r#""input":{input}"#)).count(), 2, "{written}");
        assert_eq!(serde_json::from_str::<Value>(&written).unwrap()["stop_reason"], "tool_use");
    }
}
