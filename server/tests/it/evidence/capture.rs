use std::collections::HashMap;
use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Response};
use domain::Digest;
use futures::StreamExt as _;
use serde_json::{Value, json};
use server::testing::{Received, TestApp, completion, eventually};

use super::support::*;
use crate::support::*;

const BOTH: &str = "providers: { mock: { kind: openai, base-url: MOCK_URL }, \
                    claude: { kind: anthropic, base-url: MOCK_URL } }";

/// Says `bug` in the protocol and manner that were asked for.
async fn in_kind(request: Received) -> Response {
    let usage = json!({ "input_tokens": 3, "output_tokens": 1 });
    let message = |content| json!({ "id": "i", "model": "m", "content": content, "usage": usage });
    let block = |text| json!({ "type": "text", "text": text });
    let delta = json!({ "type": "text_delta", "text": "bug" });
    let events = [
        json!({ "type": "message_start", "message": message(json!([])) }),
        json!({ "type": "content_block_start", "index": 0, "content_block": block("") }),
        json!({ "type": "content_block_delta", "index": 0, "delta": delta }),
        json!({ "type": "content_block_stop", "index": 0 }),
        json!({ "type": "message_delta", "delta": { "stop_reason": "end_turn" }, "usage": usage }),
        json!({ "type": "message_stop" }),
    ];
    let framed = |event: Value| format!("event: {}\ndata: {event}\n\n", text(&event["type"]));
    match (request.path.ends_with("/messages"), request.json["stream"] == true) {
        (false, false) => completion("bug"),
        (false, true) => (chunk("bug") + "data: [DONE]\n\n").into_response(),
        (true, false) => Json(message(json!([block("bug")]))).into_response(),
        (true, true) => events.map(framed).concat().into_response(),
    }
}

/// The bits of the number choose what kind of request it is.
fn mixed_request(number: usize) -> (&'static str, Value) {
    let [anthropic, to_claude, stream, tools, korean] = [1, 2, 4, 8, 16].map(|b| number & b != 0);
    let words = if korean { "환불해 주세요 🙂\u{2028}" } else { "\"Refund\" <b>\\\r\n\0" };
    let mut body = json!({
        "model": if to_claude { "prompt/claude" } else { "prompt/triage" },
        "max_tokens": 64, "temperature": 0.1, "stream": stream, "messages": [],
        "promptgate": { "variables": { "ticket": format!("#{number}# {words}") } },
    });
    let schema = json!({ "type": "object", "properties": { "주문": { "type": "string" } } });
    if tools && anthropic {
        body["tools"] = json!([{ "name": "find", "input_schema": schema }]);
    } else if tools {
        let function = json!({ "name": "find", "parameters": schema });
        body["tools"] = json!([{ "type": "function", "function": function }]);
    }
    (if anthropic { "/v1/messages" } else { "/v1/chat/completions" }, body)
}

#[tokio::test]
async fn the_sealed_bytes_of_1000_mixed_requests_are_those_that_the_provider_received() {
    let (app, _) = live(BOTH).await;
    let claude = Prompt::new(&app, "claude");
    claude.add_file("v1", &prompt_file("", "분류하세요.", ECHO).replace("mock/", "claude/")).await;
    claude.move_to("v1", "ACTIVE").await.json_of(200);
    app.provider.answer_with(in_kind);

    let call = async |number| {
        let (path, body) = mixed_request(number);
        let reply = app.admin.post(path, body).await;
        assert_eq!(reply.status, 200, "{}", reply.text);
        let id = reply.header(PACKAGE_ID).or(id_in_stream(&reply.text));
        (id.unwrap().to_owned(), number)
    };
    let given: HashMap<String, usize> =
        futures::stream::iter(0..1000).map(call).buffer_unordered(16).collect().await;

    let numbered = |sent: Received| (sent.text.split('#').nth(1).unwrap().parse().unwrap(), sent);
    let received: HashMap<usize, Received> =
        app.provider.received().into_iter().map(numbered).collect();
    let audit = Audit::of(&app, "").await.verified();
    let packages = audit.packages();
    assert_eq!([given.len(), received.len(), packages.len()], [1000; 3]);
    for package in packages {
        let sent = &received[&given[text(&package["packageId"])]].text;
        assert_eq!(text(&package["content"]["request"]), sent);
        assert_fields(&package["outcome"], json!({ "decision": "bug", "partial": false }));
    }
}

#[tokio::test]
async fn a_package_holds_the_call_its_bundle_and_its_proof() {
    let (app, triage) = live("").await;
    let id = seal(&triage, json!({ "userId": "u7" })).await;
    seal(&triage, json!({})).await;

    let package = json!({
        "stage": "DECISION", "provenance": "observed", "capturedAt": app.node.clock.now(),
        "event": { "userId": "u7" }, "model": "mock/small",
        "descriptor": { "promptVersion": "v1", "releaseStatus": "ACTIVE" },
        "outcome": { "status": 200, "usage": { "inputTokens": 11, "outputTokens": 2 } },
        "content": { "input": { "variables": { "ticket": "hello" } }, "answerText": "hello" },
    });
    let expected = json!({ "package": package, "pair": null, "proof": { "verified": true } });
    assert_fields(&view(&app, &id).await, expected);
}

#[tokio::test]
async fn the_deepest_variables_that_a_request_may_have_leave_the_log_verifiable() {
    let (app, triage) = live("").await;
    let deep = (0..124).fold(json!(1), |inner, _| Value::Array(vec![inner]));
    let variables = json!({ "ticket": "hello", "deep": deep });
    triage.chat(json!({ "promptgate": { "variables": variables } })).await.json_of(200);
    let audit = Audit::of(&app, "").await.verified();
    assert_eq!(audit.ids(domain::evidence::EntryStatus::Intact).len(), 1);
}

#[tokio::test]
async fn a_stream_that_breaks_or_loses_its_caller_is_partial() {
    for (hangs_up, error) in [(false, "PROVIDER_STREAM_BROKEN"), (true, "CANCELLED")] {
        let (app, _) = live("").await;
        let mut stream = OpenStream::of(&app, "triage").await;
        stream.say(chunk("half"));
        stream.hear().await;
        let id = if hangs_up {
            drop(stream.caller);
            eventually("the package", async || found(&app, "").await.pop()).await
        } else {
            stream.provider.close_channel();
            id_in_stream(&stream.rest().await).unwrap().to_owned()
        };
        let expected = json!({
            "outcome": { "partial": true, "error": error, "decision": null },
            "content": { "answer": chunk("half"), "answerText": "half" },
        });
        assert_fields(&view(&app, &id).await["package"], expected);
    }
}

#[tokio::test]
async fn a_failed_call_is_sealed_without_any_credential() {
    let (app, triage) = live("").await;
    app.provider.answer_with(async |_| (StatusCode::UNAUTHORIZED, "bad key sk-secret"));
    let servers = json!([{ "name": "files", "authorization_token": "mcp-secret" }]);
    let reply = triage.chat(json!({ "mcp_servers": servers })).await;

    let package = &view(&app, reply.header(PACKAGE_ID).unwrap()).await["package"];
    assert_fields(&package["outcome"], json!({ "status": 401, "error": "PROVIDER_ERROR" }));
    assert_mentions(&app.provider.received()[0].text, &["mcp-secret"]);
    assert!(!package.to_string().contains("-secret"), "{package}");
}

async fn sealed_of_five(prompt: &Prompt) -> usize {
    let mut sealed = 0;
    for _ in 0..5 {
        sealed += usize::from(prompt.chat(json!({})).await.header(PACKAGE_ID).is_some());
    }
    sealed
}

#[tokio::test]
async fn a_start_and_a_release_each_open_a_window_of_full_capture() {
    let settings = "evidence: { full-capture-after-change: 3, sample-percent: 0 }";
    let (app, triage) = live(settings).await;
    assert_eq!([sealed_of_five(&triage).await, sealed_of_five(&triage).await], [3, 0]);

    app.advance(Duration::from_secs(1));
    triage.release("v2").await;
    assert_eq!(sealed_of_five(&triage).await, 3);

    app.advance(Duration::from_secs(1));
    assert_eq!(triage.rollback(json!({ "reason": "Back" })).await.status / 100, 2);
    assert_eq!(sealed_of_five(&triage).await, 3);
    assert_eq!(found(&app, "promptVersion=v1").await.len(), 6);

    assert_eq!(sealed_of_five(&triage.on(&app.another_node(settings).await)).await, 3);
}

#[tokio::test]
async fn the_sample_goes_by_the_correlation_id_on_any_node_and_route() {
    let settings = "evidence: { full-capture-after-change: 0, sample-percent: 30 }";
    let (app, triage) = live(settings).await;
    let node = app.another_node(settings).await;
    let (elsewhere, mut sampled) = (triage.on(&node), 0);
    for number in 0..100 {
        let event = |id: &str| json!({ "correlationId": number, "id": format!("{id}{number}") });
        let sealed = ask(&triage, "hello", event("a")).await.header(PACKAGE_ID).is_some();
        assert_eq!(elsewhere.render(json!({ "event": event("b") })).await.json["capture"], sealed);
        sampled += i32::from(sealed);
    }
    assert!((18..=42).contains(&sampled), "{sampled}");
}

#[tokio::test]
async fn with_capture_off_nothing_is_sealed() {
    let (app, triage) = live("evidence: { capture-enabled: false, on-failure: refuse }").await;
    let reply = triage.chat(json!({})).await;
    assert_eq!((reply.status, reply.header(PACKAGE_ID)), (200, None));
    assert_eq!(triage.render(json!({})).await.json["capture"], false);
    let expected = json!({ "captureEnabled": false, "packages": 0, "gaps": 0 });
    assert_fields(&get(&app, "status").await, expected);
}

#[tokio::test]
async fn a_hashes_only_key_stores_no_text_and_other_keys_do() {
    let (app, triage) = live("evidence: { hashes-only: [Triage] }").await;
    ask(&triage, "my diagnosis", json!({})).await.json_of(200);
    ask(&Prompt::live(&app, "other").await, "my order", json!({})).await.json_of(200);

    let audit = Audit::of(&app, "").await.verified();
    assert!(audit.export.contains("my order") && !audit.export.contains("my diagnosis"));
    let hashes = json!({ "request": Digest::of(&app.provider.received()[0].text) });
    assert_fields(&audit.packages()[0], json!({ "content": null, "hashes": hashes }));
}

#[tokio::test]
async fn a_long_system_text_is_stored_once() {
    let app = TestApp::start().await;
    // Hashes, which compression alone cannot shrink below half.
    let rules: String = (0..300).map(|n: u32| format!("{}\n", Digest::of(n.to_string()))).collect();
    let triage = Prompt::new(&app, "triage");
    triage.add_file("v1", &prompt_file("", &rules, ECHO)).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    assert_eq!(sealed_of_five(&triage).await, 5);

    let status = get(&app, "status").await;
    let each = status["packageBytes"].as_u64().unwrap() / 5;
    assert!((1..rules.len() as u64 / 8).contains(&each), "{status}");
    assert!(status["databaseBytes"].as_u64().unwrap() > rules.len() as u64);
}

#[tokio::test]
async fn package_ids_sort_by_time() {
    let (app, triage) = live("").await;
    let mut ids = Vec::new();
    for _ in 0..8 {
        ids.push(seal(&triage, json!({})).await);
        app.advance(Duration::from_millis(1));
    }
    assert!(ids.is_sorted(), "{ids:?}");
}
