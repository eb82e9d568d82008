//! Requests and whole answers, from one protocol to the other.

use domain::{Limits, Timestamp};
use engine::prepare::{PrepareError, prepare};
use engine::protocol::Protocol::{Anthropic, OpenAi};
use engine::protocol::{Answer, Protocol, Upstream};
use serde_json::{Value, json};

use crate::support::*;

const CACHED: &str = "---\nmodel: p/m\nbudget: { cache: static-prefix }\n---\n";
const MARK: &str = "__GEODE_PROMPT_CACHE_BOUNDARY__";

fn sent(prompt: &str, from: Protocol, to: Protocol, fields: Value) -> Result<Value, PrepareError> {
    let bundle = freeze(prompt);
    let request = caller_request(from, &merged(json!({ "model": "prompt/k" }), fields)).unwrap();
    let prepared = prepare(&bundle, &request.render.input, &Limits::default())?;
    Ok(json!(Upstream::new(&bundle, &prepared, request.options, from, to)?))
}

fn system_blocks(body: &str, date: &str) -> Value {
    let fields = json!({ "promptgate": { "variables": { "date": date } } });
    sent(&format!("{CACHED}{body}"), OpenAi, Anthropic, fields).unwrap()["system"].take()
}

fn cached(text: &str) -> Value {
    json!({ "type": "text", "text": text, "cache_control": { "type": "ephemeral" } })
}

fn plain(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

#[test]
fn only_the_static_block_is_marked_and_never_an_empty_one() {
    let divided = format!("Rules.\n\n{MARK}\n\nOn {{{{ date }}}}.");
    assert_eq!(system_blocks(&divided, "Monday"), json!([cached("Rules."), plain("On Monday.")]));
    assert_eq!(
        system_blocks(&divided, MARK),
        json!([cached("Rules."), plain(&format!("On {MARK}."))])
    );
    assert_eq!(
        system_blocks(&format!("{MARK}\n{{{{ date }}}}"), "Monday"),
        json!([plain("Monday")])
    );
    assert_eq!(
        system_blocks(&format!("Rules.\n{MARK}\n{{{{ date }}}}"), " "),
        json!([cached("Rules.")])
    );
    assert_eq!(
        system_blocks("Rules.\nOn {{ date }}.", "Monday"),
        json!([cached("Rules.\nOn "), plain("Monday.")])
    );
    assert_eq!(system_blocks("{{ date }} rules.", "Monday"), json!([plain("Monday rules.")]));
}

#[test]
fn a_callers_cache_marks_stay_on_their_blocks() {
    let turn = json!({ "role": "user", "content": [cached("Long file"), plain("Question")] });
    for (from, to) in
        [(Anthropic, Anthropic), (OpenAi, Anthropic), (Anthropic, OpenAi), (OpenAi, OpenAi)]
    {
        let sent = sent(
            &format!("{CACHED}Rules."),
            from,
            to,
            json!({ "system": [cached("Mine.")], "messages": [turn] }),
        )
        .unwrap();
        assert_eq!(sent["messages"].as_array().unwrap().last(), Some(&turn));
        match to {
            Anthropic => assert_eq!(sent["system"], json!([cached("Rules."), cached("Mine.")])),
            _ => {
                assert_eq!(sent["messages"][0]["content"], json!([cached("Rules.\n\nMine.")]))
            }
        }
    }
}

/// One conversation with two parallel calls and a picture, in each protocol.
fn conversation(protocol: Protocol) -> Value {
    let properties = json!({ "zebra": {}, "apple": {} });
    let schema =
        json!({ "type": "object", "properties": properties, "additionalProperties": false });
    match protocol {
        OpenAi => {
            let call = |id| json!({ "id": id, "type": "function", "function": { "name": "look", "arguments": "{\"q\":1}" } });
            let result = |id| json!({ "role": "tool", "tool_call_id": id, "content": "found" });
            json!({
                "messages": [
                    { "role": "user", "content": [{ "type": "image_url", "image_url": { "url": "data:image/png;base64,AAAA" } }] },
                    { "role": "assistant", "tool_calls": [call("a"), call("b")] },
                    result("a"),
                    result("b"),
                ],
                "max_tokens": 50,
                "stop": ["END"],
                "user": "u7",
                "tools": [{ "type": "function", "function": { "name": "look", "parameters": schema } }],
                "tool_choice": "required",
                "parallel_tool_calls": false,
                "response_format": { "type": "json_schema", "json_schema": { "name": "answer", "schema": schema } },
                "not_invented_yet": 1,
            })
        }
        _ => {
            let call =
                |id| json!({ "type": "tool_use", "id": id, "name": "look", "input": { "q": 1 } });
            let result =
                |id| json!({ "type": "tool_result", "tool_use_id": id, "content": "found" });
            json!({
                "messages": [
                    { "role": "user", "content": [{ "type": "image", "source": { "type": "base64", "media_type": "image/png", "data": "AAAA" } }] },
                    { "role": "assistant", "content": [call("a"), call("b")] },
                    { "role": "user", "content": [result("a"), result("b")] },
                ],
                "max_tokens": 50,
                "stop_sequences": ["END"],
                "metadata": { "user_id": "u7" },
                "tools": [{ "name": "look", "input_schema": schema }],
                "tool_choice": { "type": "any", "disable_parallel_tool_use": true },
                "output_config": { "format": { "type": "json_schema", "schema": schema } },
                "not_invented_yet": 1,
            })
        }
    }
}

#[test]
fn a_conversation_with_tools_translates_both_ways_with_its_key_order() {
    let prompt = "---\nmodel: p/m\n---\n=== OTHER ===\nUnsent.";
    for (from, to) in
        [(OpenAi, Anthropic), (Anthropic, OpenAi), (Anthropic, Anthropic), (OpenAi, OpenAi)]
    {
        let sent = sent(prompt, from, to, conversation(from)).unwrap();
        assert_eq!(sent, merged(json!({ "model": "m" }), conversation(to)));
        assert_eq!(sent.to_string().matches(r#"{"zebra":{},"apple":{}}"#).count(), 2);
    }
}

#[test]
fn the_bundles_schema_and_tools_reach_an_anthropic_provider() {
    let front = "model: p/m\noutput-schema: { type: string }\ntools: [{ name: look }]\nparameters: { top_k: 3 }";
    let sent = sent(&format!("---\n{front}\n---\nRules."), OpenAi, Anthropic, json!({})).unwrap();
    assert_eq!(
        sent["output_config"]["format"],
        json!({ "type": "json_schema", "schema": { "type": "string" } })
    );
    assert_eq!(sent["tools"], json!([{ "name": "look", "input_schema": { "type": "object" } }]));
    assert_eq!((&sent["top_k"], &sent["max_tokens"]), (&json!(3), &json!(4096)));
}

#[test]
fn what_the_other_protocol_cannot_say_is_refused_by_name() {
    let said = |content: Value| json!({ "messages": [{ "role": "user", "content": [content] }] });
    for (from, to, fields, name) in [
        (OpenAi, Anthropic, json!({ "n": 2 }), "express n"),
        (OpenAi, Anthropic, json!({ "seed": 7 }), "seed"),
        (
            OpenAi,
            Anthropic,
            json!({ "response_format": { "type": "json_object" } }),
            "response_format",
        ),
        (
            OpenAi,
            Anthropic,
            json!({ "messages": [{ "role": "user", "name": "a", "content": "b" }] }),
            "messages[].name",
        ),
        (OpenAi, Anthropic, said(json!({ "type": "input_audio" })), "input_audio"),
        (Anthropic, OpenAi, json!({ "top_k": 3 }), "top_k"),
        (Anthropic, OpenAi, json!({ "thinking": { "type": "enabled" } }), "thinking"),
        (Anthropic, OpenAi, json!({ "tools": [{ "type": "web_search_20250305" }] }), "web_search"),
        (Anthropic, OpenAi, said(json!({ "type": "document" })), "document"),
    ] {
        let refusal = sent(&format!("{CACHED}Rules."), from, to, fields).unwrap_err();
        assert_eq!(refusal.code(), "UNSUPPORTED_BY_PROVIDER");
        assert_says(refusal, name);
    }
    let defaults = json!({ "n": 1, "presence_penalty": 0.0, "seed": null, "logprobs": false });
    assert!(sent(&format!("{CACHED}Rules."), OpenAi, Anthropic, defaults).is_ok());
}

#[test]
fn an_answer_translates_both_ways_and_cached_tokens_count_once() {
    let message = json!({
        "id": "i", "type": "message", "role": "assistant", "model": "m",
        "content": [plain("Wait."), { "type": "tool_use", "id": "a", "name": "look", "input": { "q": 1 } }],
        "stop_reason": "tool_use", "stop_sequence": null,
        "usage": { "input_tokens": 5, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 100, "output_tokens": 3 },
        "not_invented_yet": 1,
    });
    let translate = |from, to, body: &Value| {
        Answer::read(from, &body.to_string()).unwrap().write(to, Timestamp::from_micros(0))
    };
    let mut chat = translate(Anthropic, OpenAi, &message).unwrap();
    assert_eq!(
        (&chat["usage"]["prompt_tokens"], &chat["choices"][0]["finish_reason"]),
        (&json!(125), &json!("tool_calls"))
    );
    assert_eq!(translate(OpenAi, Anthropic, &chat).unwrap(), message);

    chat["choices"][0]["message"]["tool_calls"][0]["function"]["arguments"] = "{\"q\":".into();
    assert_says(
        translate(OpenAi, Anthropic, &chat).unwrap_err(),
        "arguments are not a JSON object",
    );
}

#[test]
fn signed_thinking_survives_a_round_trip_through_an_openai_caller() {
    let thinking = json!({ "type": "thinking", "thinking": "Hm.", "signature": "s" });
    let answer =
        Answer::read(Anthropic, &json!({ "content": [thinking, plain("Yes.")] }).to_string())
            .unwrap();
    let message =
        answer.write(OpenAi, Timestamp::from_micros(0)).unwrap()["choices"][0]["message"].take();
    assert_eq!(message["reasoning_content"], "Hm.");
    let sent =
        sent(&format!("{CACHED}Rules."), OpenAi, Anthropic, json!({ "messages": [message] }))
            .unwrap();
    assert_eq!(
        sent["messages"],
        json!([{ "role": "assistant", "content": [thinking, plain("Yes.")] }])
    );
}

/// The marks on the two system blocks.
fn system_marks(fields: Value) -> Value {
    let sent =
        sent(&format!("{CACHED}Rules.\n{MARK}\nToday."), Anthropic, Anthropic, fields).unwrap();
    json!([sent["system"][0]["cache_control"], sent["system"][1]["cache_control"]])
}

#[test]
fn our_cache_mark_is_never_a_fifth() {
    let said = |content: Value| json!({ "messages": [{ "role": "user", "content": content }] });
    let (ours, three) = (json!({ "type": "ephemeral" }), said(json!(vec![cached("a"); 3])));
    assert_eq!(system_marks(three.clone()), json!([ours, null]));
    let in_result = json!([{ "type": "tool_result", "content": vec![cached("a"); 4] }]);
    for fourth in [
        said(json!(vec![cached("a"); 4])),
        said(in_result),
        json!({ "tools": [{ "name": "look", "cache_control": ours }] }),
        json!({ "cache_control": ours }),
    ] {
        assert_eq!(system_marks(merged(three.clone(), fourth)), json!([null, null]));
    }
    assert_eq!(
        system_marks(merged(three, json!({ "system": [cached("a")] }))),
        json!([null, ours])
    );
}

#[test]
fn no_cache_mark_of_five_minutes_is_put_ahead_of_one_of_an_hour() {
    let hour = json!({ "type": "ephemeral", "ttl": "1h" });
    let block = json!([{ "type": "text", "text": "a", "cache_control": hour }]);
    assert_eq!(system_marks(json!({ "system": block })), json!([hour, hour]));
    let in_message = json!({ "messages": [{ "role": "user", "content": block }] });
    assert_eq!(system_marks(in_message), json!([hour, null]));
    let in_tool = json!({ "tools": [{ "name": "look", "cache_control": hour }] });
    assert_eq!(system_marks(in_tool), json!([{ "type": "ephemeral" }, null]));
}

#[test]
fn a_formats_description_joins_its_schemas() {
    for (own, expected) in [(json!({}), "Outer"), (json!({ "description": "Own" }), "Outer\n\nOwn")]
    {
        let named = json!({ "name": "n", "description": "Outer", "schema": own });
        let fields = json!({ "response_format": { "type": "json_schema", "json_schema": named } });
        let sent = sent(&format!("{CACHED}Rules."), OpenAi, Anthropic, fields).unwrap();
        assert_eq!(sent["output_config"]["format"]["schema"]["description"], expected);
    }
}

fn chat_answer(message: Value, finish: &str) -> Answer {
    let body = json!({ "choices": [{ "message": message, "finish_reason": finish }] });
    Answer::read(OpenAi, &body.to_string()).unwrap()
}

#[test]
fn a_tool_call_that_the_limit_cut_ends_in_max_tokens() {
    let call = json!({ "id": "a", "function": { "name": "look", "arguments": "{\"q\":" } });
    let answer = chat_answer(json!({ "tool_calls": [call] }), "length");
    let message = answer.write(Anthropic, Timestamp::from_micros(0)).unwrap();
    assert_eq!(message["stop_reason"], "max_tokens");
    assert_eq!(
        message["content"],
        json!([{ "type": "tool_use", "id": "a", "name": "look", "input": {} }])
    );
}

#[test]
fn text_and_reasoning_are_read_wherever_a_compatible_server_puts_them() {
    for message in [
        json!({ "content": [plain("Ye"), plain("s.")], "reasoning": "Hm." }),
        json!({ "content": "Yes.", "reasoning": "Hm.", "reasoning_content": "Hm." }),
        json!({ "content": [{ "type": "thinking", "thinking": [plain("Hm.")] }, plain("Yes.")] }),
    ] {
        let answer = chat_answer(message, "stop");
        assert_eq!((&*answer.text, &*answer.reasoning), ("Yes.", "Hm."));
    }
}
