use domain::{InputError, Limits};
use engine::prepare::{PrepareError, prepare};
use engine::protocol::Protocol::OpenAi;
use engine::protocol::{Answer, CallerRequest, Completion, Upstream, Usage};
use serde_json::{Value, json};

use crate::support::*;

fn chat(fields: Value) -> Result<CallerRequest, InputError> {
    caller_request(OpenAi, &merged(json!({ "model": "prompt/desk/triage" }), fields))
}

fn upstream(front_matter: &str, fields: Value) -> Result<Upstream, PrepareError> {
    let body = "=== SYSTEM ===\nS\n=== USER ===\nU";
    let bundle = freeze(&format!("---\nmodel: local/smol\n{front_matter}\n---\n{body}"));
    let CallerRequest { render, options } = chat(fields).unwrap();
    Upstream::new(
        &bundle,
        &prepare(&bundle, &render.input, &Limits::default())?,
        options,
        OpenAi,
        OpenAi,
    )
}

#[test]
fn the_model_names_the_key() {
    let request = chat(json!({ "promptgate": null, "stream": true })).unwrap();
    assert_eq!((request.render.prompt_key.as_str(), request.streams()), ("desk/triage", true));
}

#[test]
fn a_malformed_chat_request_is_refused_by_the_name_of_its_field() {
    for (fields, field) in [
        (json!({ "model": "gpt-4" }), "model: "),
        (json!({ "promptgate": { "promptKey": "other" } }), "promptgate.promptKey: "),
        (json!({ "promptgate": { "variabels": {} } }), "promptgate.variabels: "),
        (json!({ "promptgate": "text" }), "promptgate: "),
        (json!({ "messages": [{ "content": "hi" }] }), "messages[0]: "),
    ] {
        assert_starts(chat(fields).unwrap_err(), field);
    }
}

#[test]
fn the_model_gets_system_history_user_section_then_the_callers_messages() {
    let turn = |role: &str, text: &str| json!({ "role": role, "content": text });
    let fields = json!({
        "promptgate": { "history": [turn("user", "H"), turn("system", "one")] },
        "messages": [turn("developer", "two"), turn("user", "M")],
    });
    assert_eq!(
        transcript(&upstream("", fields).unwrap().messages),
        ["system: S\n\none\n\ntwo", "user: H", "user: U", "user: M"]
    );
}

#[test]
fn unknown_fields_pass_through_in_their_order() {
    let fields = json!({
        "zebra": { "z": 1, "a": 2 }, "promptgate": {}, "seed": 1, "apple": 2, "messages": [], "mango": 3,
    });
    assert_eq!(
        serde_json::to_string(&upstream("parameters: { seed: 7 }", fields).unwrap()).unwrap(),
        concat!(
            r#"{"model":"smol","messages":[{"role":"system","content":"S"},"#,
            r#"{"role":"user","content":"U"}],"zebra":{"z":1,"a":2},"apple":2,"mango":3,"seed":7}"#
        )
    );
}

#[test]
fn the_bundle_wins_and_only_real_differences_are_listed_as_overridden() {
    let settings = "parameters: { temperature: 0, top_p: 1, seed: 7, max_tokens: 10 }\n\
        output-schema: { type: object }\ntools: [{ type: function, function: { name: ours } }]";
    let fields = json!({
        "temperature": 0.9, "top_p": 1.0, "seed": null, "max_completion_tokens": 99, "n": 2,
        "response_format": { "type": "text" }, "tools": [{ "function": { "name": "theirs" } }],
    });
    let upstream = upstream(settings, fields).unwrap();
    let schema = json!({ "name": "answer", "schema": { "type": "object" } });
    let expected = json!({
        "n": 2, "temperature": 0, "top_p": 1, "seed": 7, "max_tokens": 10,
        "response_format": { "type": "json_schema", "json_schema": schema },
        "tools": [{ "type": "function", "function": { "name": "ours" } }],
    });
    assert_eq!(json!(upstream.options), expected);
    assert_eq!(
        upstream.overridden,
        ["temperature", "max_completion_tokens", "response_format", "tools"]
    );
}

#[test]
fn a_callers_tools_pass_unless_the_bundle_forbids_them() {
    for field in ["tools", "functions"] {
        let tools = json!({ field: [{ "name": "theirs" }] });
        assert_eq!(json!(upstream("", tools.clone()).unwrap().options), tools);
        let refused = upstream("callers: { tools: false }", tools).unwrap_err();
        assert_eq!(refused, PrepareError::Forbidden("tools"));
    }
    assert!(upstream("callers: { tools: false }", json!({ "tools": [] })).is_ok());
}

#[test]
fn an_answer_is_its_text_or_refusal_and_then_its_tool_calls() {
    let read = |message: Value| {
        let usage = json!({ "prompt_tokens": 9, "completion_tokens": 2 });
        Answer::read(
            OpenAi,
            &json!({ "choices": [{ "message": message }], "usage": usage }).to_string(),
        )
        .map(|answer| answer.completion())
    };
    let usage = Some(Usage { input_tokens: 9, output_tokens: 2, ..Usage::default() });
    assert_eq!(
        read(json!({ "content": "bug" })),
        Ok(Completion { text: "bug".into(), usage, finish: None })
    );
    assert_eq!(read(json!({ "content": null, "refusal": "No." })).unwrap().text, "No.");
    assert_eq!(
        read(json!({ "content": "", "tool_calls": [{ "id": "c", "function": { "name": "f", "arguments": "{}" } }] })).unwrap().text,
        r#"[{"id":"c","type":"function","function":{"name":"f","arguments":"{}"}}]"#
    );
    let call =
        json!({ "id": "c", "type": "function", "function": { "name": "f", "arguments": "{}" } });
    let both = read(json!({ "content": "One\nTwo", "tool_calls": [call] })).unwrap().text;
    assert_eq!(both, format!("One\nTwo\n[{call}]"));
    let (words, calls) = Completion::split(&both);
    assert_eq!((words, calls[0].name.as_str()), ("One\nTwo", "f"));
    assert_eq!(Completion::split("One\n[1]"), ("One\n[1]", vec![]));
    assert_says(Answer::read(OpenAi, r#"{"choices": []}"#).unwrap_err(), "no choices");
}

#[test]
fn the_protocols_own_user_field_names_the_user_unless_the_event_does() {
    for (fields, expected) in [
        (json!({ "user": "a" }), Some("a")),
        (json!({ "user": " ", "safety_identifier": "b" }), Some("b")),
        (json!({ "metadata": { "user_id": "c" } }), Some("c")),
        (json!({ "user": "a", "promptgate": { "event": { "userId": "d" } } }), Some("d")),
        (json!({ "metadata": 7 }), None),
    ] {
        let body = merged(json!({ "model": "prompt/k" }), fields);
        let request = caller_request(OpenAi, &body).unwrap();
        assert_eq!(request.render.event.user_id.as_deref(), expected);
    }
}
