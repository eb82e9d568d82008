//! A phrase in every text that passes through the gateway, and in nothing that watches it.

use std::fs;

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse as _, Response};
use serde_json::{Value, json};
use server::shared::telemetry::HookEvent;
use server::testing::TestApp;

use super::collector::Collector;
use super::support::*;
use crate::support::*;

const PHRASE: &str = "periwinkle-walrus";

/// A way for a provider to answer, and whether the caller asks for a stream.
type Script = (fn() -> Response, bool);

fn stream(events: &[Value], end: &str) -> Response {
    let events: String = events.iter().map(|event| format!("data: {event}\n\n")).collect();
    ([(CONTENT_TYPE, "text/event-stream")], events + end).into_response()
}

fn error() -> Value {
    json!({ "type": "error", "error": { "message": PHRASE, "type": PHRASE, "code": PHRASE } })
}

const FAILURES: [Script; 6] = [
    (|| (StatusCode::BAD_REQUEST, Json(error())).into_response(), false),
    (|| (StatusCode::INTERNAL_SERVER_ERROR, PHRASE).into_response(), true),
    (|| PHRASE.into_response(), false),
    (|| Json(json!({ "choices": PHRASE, "content": 1, "usage": PHRASE })).into_response(), false),
    (|| stream(&[error()], ""), true),
    (|| stream(&[], &format!("data: {PHRASE}\n\n{PHRASE}\n\n")), true),
];

fn openai_answer(part: &str) -> Value {
    let choice = json!({ "index": 0, part: { "content": PHRASE }, "finish_reason": PHRASE });
    json!({ "id": PHRASE, "model": PHRASE, "choices": [choice] })
}

fn anthropic_answer() -> Value {
    let content = json!([{ "type": "text", "text": PHRASE }]);
    json!({ "id": PHRASE, "model": PHRASE, "content": content, "stop_reason": PHRASE })
}

fn anthropic_stream() -> Response {
    let (block, delta) =
        (json!({ "type": "text", "text": "" }), json!({ "type": "text_delta", "text": PHRASE }));
    let events = [
        json!({ "type": "message_start", "message": { "id": PHRASE, "model": PHRASE } }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": PHRASE } }),
        json!({ "type": "message_stop" }),
    ];
    let named = |event: &Value| format!("event: {}\ndata: {event}\n\n", text(&event["type"]));
    stream(&[], &events.iter().map(named).collect::<String>())
}

#[tokio::test]
async fn nothing_that_passes_to_or_from_an_openai_provider_is_observable() {
    let plain: Script = (|| Json(openai_answer("message")).into_response(), false);
    let streamed: Script = (|| stream(&[openai_answer("delta")], "data: [DONE]\n\n"), true);
    assert_unobservable("openai", [plain, streamed]).await;
}

#[tokio::test]
async fn nothing_that_passes_to_or_from_an_anthropic_provider_is_observable() {
    let plain: Script = (|| Json(anthropic_answer()).into_response(), false);
    assert_unobservable("anthropic", [plain, (anthropic_stream, true)]).await;
}

async fn assert_unobservable(kind: &str, answers: [Script; 2]) {
    let log = Log::capture_everything();
    let collector = Collector::start().await;
    let provider = format!("providers: {{ mock: {{ kind: {kind}, base-url: MOCK_URL }} }}");
    let app = TestApp::with_settings(&format!("{provider}\n{}", collector.settings())).await;
    let recorder = Recorder::on(&app);
    let key = format!("private-{kind}");
    let calls = plant(&app, &key, answers).await;
    app.node.stop().await;

    let events = recorder.at_least(0).await;
    let errors = events.iter().filter_map(|event| match event {
        HookEvent::ModelCalled { call, .. } => Some(call.error),
        HookEvent::PromptAssembled(_) => None,
    });
    // A spoiled evaluation drops its open calls, which may or may not have arrived.
    let ended = errors.clone().filter(|error| *error != Some("CANCELLED")).count();
    assert!((ended..=errors.count()).contains(&calls), "{calls} calls, {ended} ended");
    assert_eq!(collector.spans().len(), events.len());
    let read = |folder| files_in(&app, folder).into_iter().flat_map(fs::read_to_string).collect();
    let rows = "SELECT prompt_key || body FROM usage_totals";
    let channels: [(&str, String); 7] = [
        ("events", format!("{events:?}")),
        ("run log", read("runs")),
        ("usage log", read("usage")),
        ("metrics", app.node.telemetry.metrics().unwrap()),
        ("spans", format!("{:?}", collector.decoded())),
        ("totals", app.database.texts(rows).await.concat()),
        ("log", log.lines_with("").join("\n")),
    ];
    for (name, all) in channels {
        assert!(all.contains(&key), "the {name} missed the requests");
        assert_eq!(all.lines().find(|line| line.contains(PHRASE)), None, "in the {name}");
    }
    assert!(!log.lines_with("DEBUG").is_empty());
}

/// Sends the phrase by every way in, to every kind of answer. Returns the number of calls.
async fn plant(app: &TestApp, key: &str, answers: [Script; 2]) -> usize {
    let caps = "parameters: { max_tokens: 9 }\nassembly: { warn-system-chars: 1 }";
    let user =
        format!("{PHRASE} {ECHO}{{% if broken is defined %}}{{{{ ticket + 1 }}}}{{% endif %}}");
    let skill = format!("{PHRASE} {}", "x".repeat(600));
    let prompt = live_with_skill(app, key, &prompt_file(caps, PHRASE, &user), &skill).await;
    let case = json!({ "variables": { "ticket": PHRASE }, "expect": { "equals": PHRASE } });
    prompt.push_suite(json!({ "cases": [case] })).await.json_of(200);

    let fields = json!({
        "variables": { "ticket": PHRASE, PHRASE: PHRASE },
        "event": { "userId": PHRASE, "sessionId": PHRASE, "correlationId": PHRASE },
        "assembly": {
            "override": PHRASE,
            "memoryContext": { "_llm_summary": PHRASE.repeat(50) },
            "extraInstructions": [PHRASE.repeat(50)],
        },
    });
    prompt.render(fields.clone()).await.json_of(200);
    let broken = prompt.render(json!({ "variables": { "ticket": PHRASE, "broken": 1 } })).await;
    assert_problem(broken, 422, "RENDER_FAILED", &[]);

    let caller = app.admin.with_header("traceparent", PHRASE);
    for (number, (script, streams)) in answers.into_iter().chain(FAILURES).enumerate() {
        app.provider.answer_with(move |_| async move { script() });
        let request = json!({
            "model": format!("prompt/{key}"),
            "messages": [{ "role": "user", "content": PHRASE }],
            "stream": streams,
            "promptgate": fields,
        });
        for route in ["/v1/chat/completions", "/v1/messages"] {
            let reply = caller.post(route, request.clone()).await;
            if number < answers.len() {
                assert!(reply.status == 200 && reply.text.contains(PHRASE), "{reply:?}");
            }
        }
        prompt.evaluate("v1").await;
    }
    let received = app.provider.received();
    assert!(received.len() >= 24, "only {} calls were made", received.len());
    assert!(received.iter().all(|request| request.text.matches(PHRASE).count() >= 4));
    received.len()
}
