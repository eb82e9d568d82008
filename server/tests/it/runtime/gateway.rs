use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Redirect};
use serde_json::json;
use server::testing::{Reply, TestApp};

use crate::support::*;

/// Asserts an error in OpenAI's shape whose message has each of `parts`.
#[track_caller]
fn assert_error(reply: Reply, status: u16, code: &str, parts: &[&str]) {
    let error = reply.json_of(status)["error"].take();
    assert_eq!(error["code"], code, "{error}");
    assert_mentions(text(&error["message"]), parts);
}

#[tokio::test]
async fn an_answer_names_its_bundle_in_headers_that_are_ascii() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    let hash = triage.add("첫판-1").await;
    triage.move_to("첫판-1", "ACTIVE").await.json_of(200);

    let fields = json!({ "variables": { "ticket": "hello", "값": 1 } });
    let reply = triage.chat(json!({ "promptgate": fields })).await;

    for (name, value) in [
        ("content-type", "application/json"),
        ("x-promptgate-version", "%EC%B2%AB%ED%8C%90-1"),
        ("x-promptgate-bundle-hash", &hash),
        ("x-promptgate-source", "REGISTRY"),
        ("x-promptgate-unused-variables", "%EA%B0%92"),
    ] {
        assert_eq!(reply.header(name), Some(value), "{name}");
    }
    assert!(reply.header("x-promptgate-request-id").is_some());
    assert!(reply.header("x-promptgate-pin").is_some());
    assert_eq!(reply.json_of(200)["choices"][0]["message"]["content"], "hello");
}

#[tokio::test]
async fn the_model_gets_system_history_user_and_then_the_callers_messages() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let function = json!({ "name": "look_up", "arguments": "{}" });
    let call = json!({
        "role": "assistant", "content": null,
        "tool_calls": [{ "id": "c1", "type": "function", "function": function }],
    });
    let result = json!({ "role": "tool", "tool_call_id": "c1", "content": "paid" });
    let block = json!({ "type": "text", "text": "And?", "cache_control": { "type": "ephemeral" } });
    let follow_up = json!({ "role": "user", "content": [block] });

    let request = json!({
        "promptgate": { "variables": { "ticket": "hello" }, "history": [call, result] },
        "messages": [{ "role": "system", "content": "Be brief." }, follow_up],
    });
    triage.chat(request).await.json_of(200);

    let sent = app.provider.received().remove(0);
    let (system, rest) = items(&sent.json["messages"]).split_first().unwrap();
    assert!(text(&system["content"]).starts_with("You are v1."), "{system}");
    assert_mentions(text(&system["content"]), &["Be brief."]);
    assert_eq!(rest, [call, result, json!({ "role": "user", "content": "hello" }), follow_up]);
    assert_eq!(sent.path, "/v1/chat/completions");
    assert_eq!(sent.headers.get("authorization"), None, "the caller's token must stay here");
}

#[tokio::test]
async fn unknown_fields_and_key_order_pass_both_ways() {
    const ANSWER: &str =
        r#"{"zebra": 1.50, "choices": [{"message": {}}], "apple": {"z": 1, "a": 2}}"#;
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    app.provider.answer_with(async |_| ([("content-type", "application/json")], ANSWER));

    let reply = triage.chat(json!({ "zebra": 1, "apple": { "z": 1, "a": 2 }, "mango": 3 })).await;

    assert_eq!((reply.status, reply.text.as_str()), (200, ANSWER));
    let sent = app.provider.received().remove(0);
    assert_mentions(&sent.text, &[r#""zebra":1,"apple":{"z":1,"a":2},"mango":3"#]);
    assert_eq!(sent.json.get("promptgate"), None);
}

#[tokio::test]
async fn the_bundles_parameters_win_and_a_header_lists_what_they_overrode() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    let parameters = "parameters: { temperature: 0, top_p: 1 }";
    triage.add_file("v1", &prompt_file(parameters, "Sort.", ECHO)).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);

    let reply = triage.chat(json!({ "temperature": 0.9, "top_p": 1, "seed": 7 })).await;

    assert_eq!(reply.header("x-promptgate-overridden"), Some("temperature"));
    assert_fields(
        &app.provider.received()[0].json,
        json!({ "model": "small", "temperature": 0, "top_p": 1, "seed": 7 }),
    );
}

#[tokio::test]
async fn a_refusal_has_openais_shape_and_makes_no_model_call() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let misspelt = json!({ "promptgate": { "variables": { "tikcet": "x" } } });

    for (fields, status, code, named) in [
        (misspelt, 422, "MISSING_VARIABLE", "`ticket`"),
        (json!({ "model": "small" }), 422, "INVALID_INPUT", "prompt/<key>"),
        (json!({ "model": "prompt/nope" }), 404, "UNKNOWN_PROMPT_KEY", "nope"),
        (json!({ "messages": "hello" }), 422, "INVALID_INPUT", "messages"),
        (json!({ "stream": "yes" }), 422, "INVALID_INPUT", "stream"),
    ] {
        assert_error(triage.chat(fields).await, status, code, &[named]);
    }
    assert_error(triage.by(&app.anonymous).chat(json!({})).await, 401, "UNAUTHENTICATED", &[]);
    assert_eq!(app.provider.received().len(), 0);
}

#[tokio::test]
async fn a_providers_error_keeps_its_status_body_and_retry_after() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    app.provider.answer_with(async |_| {
        let headers = [("retry-after", "7"), ("set-cookie", "theirs=1")];
        (StatusCode::TOO_MANY_REQUESTS, headers, axum::Json(json!({ "error": "slow down" })))
    });

    let reply = triage.chat(json!({})).await;

    assert_eq!(reply.header("retry-after"), Some("7"));
    assert_eq!(reply.header("set-cookie"), None);
    assert_eq!(reply.header("x-promptgate-version"), Some("v1"));
    assert_eq!(reply.json_of(429), json!({ "error": "slow down" }));
    assert_eq!(app.provider.received().len(), 1, "retrying is the caller's business");
}

#[tokio::test]
async fn a_silent_provider_times_out() {
    let settings = "providers: { mock: { kind: openai, base-url: MOCK_URL, timeout: 50ms } }";
    let app = TestApp::with_settings(settings).await;
    let triage = Prompt::live(&app, "triage").await;
    app.provider.answer_with(|_| std::future::pending::<()>());

    let reply = triage.chat(json!({})).await;
    assert_error(reply, 504, "PROVIDER_TIMEOUT", &["providers.mock.timeout"]);
}

#[tokio::test]
async fn a_dead_provider_is_a_bad_gateway_that_still_names_the_bundle() {
    let app = TestApp::with_settings(&dead_provider().await).await;
    let reply = Prompt::live(&app, "triage").await.chat(json!({})).await;

    assert_eq!(reply.header("x-promptgate-version"), Some("v1"));
    assert_error(reply, 502, "PROVIDER_UNREACHABLE", &["providers.mock.base-url"]);
}

#[tokio::test]
async fn garbage_a_redirect_or_an_endless_answer_is_a_bad_gateway() {
    let app = TestApp::with_settings("limits: { answer-bytes: 100 }").await;
    let triage = Prompt::live(&app, "triage").await;
    app.provider.answer_with(async |request| match text(&request.json["user"]) {
        "not JSON" => "<html>Welcome</html>".into_response(),
        "redirect" => Redirect::temporary("/elsewhere").into_response(),
        _ => axum::Json("x".repeat(100)).into_response(),
    });

    for fault in ["not JSON", "redirect", "limits.answer-bytes"] {
        let reply = triage.chat(json!({ "user": fault })).await;
        assert_error(reply, 502, "PROVIDER_BAD_ANSWER", &[fault]);
    }
    assert_eq!(app.provider.received().len(), 3);
}

#[tokio::test]
async fn an_answer_of_too_many_values_is_a_bad_gateway() {
    let app = TestApp::with_settings("limits: { json-values: 100 }").await;
    let triage = Prompt::live(&app, "triage").await;
    app.provider.answer_with(async |_| axum::Json(vec![0; 501]).into_response());

    let reply = triage.chat(json!({})).await;
    assert_error(
        reply,
        502,
        "PROVIDER_BAD_ANSWER",
        &["500 values (five times limits.json-values)"],
    );
}

#[tokio::test]
async fn a_providers_key_comes_from_the_variable_that_the_settings_name() {
    // A test cannot safely set a variable, so it borrows one that is always there.
    let provider = "kind: openai, base-url: MOCK_URL, api-key-env: PATH";
    let app = TestApp::with_settings(&format!("providers: {{ mock: {{ {provider} }} }}")).await;
    Prompt::live(&app, "triage").await.chat(json!({})).await.json_of(200);

    let expected = format!("Bearer {}", std::env::var("PATH").unwrap());
    assert_eq!(app.provider.received()[0].headers["authorization"], expected);
}

#[tokio::test]
async fn a_bundle_whose_provider_is_not_configured_renders_but_is_not_relayed() {
    let app = TestApp::with_settings("providers: {}").await;
    let triage = Prompt::live(&app, "triage").await;

    assert_eq!(triage.serves(json!({})).await, "v1");
    assert_error(triage.chat(json!({})).await, 422, "BUNDLE_NOT_RUNNABLE", &["provider"]);
}
