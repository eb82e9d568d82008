use std::time::Duration;

use axum::http::StatusCode;
use serde_json::{Value, json};
use server::testing::{Client, Reply, TestApp, eventually};

use crate::support::*;

/// An answer of the mock, with its two tokens, costs a dollar.
const PRICES: &str = "prices: { mock/small: { input: 0, output: 500000 } }";

async fn limited(app: &TestApp, limits: Value) -> Client {
    let grant = merged(json!({ "scope": "runtime" }), limits);
    app.token("admin", serde_json::from_value(grant).unwrap()).await
}

async fn ask(prompt: &Prompt) -> Reply {
    prompt.chat(json!({ "promptgate": { "variables": { "ticket": "hello" } } })).await
}

#[track_caller]
fn assert_limited(reply: &Reply, code: &str, seconds: &str) {
    assert_eq!((reply.status, reply.header("retry-after")), (429, Some(seconds)), "{}", reply.text);
    assert_fields(&reply.json["error"], json!({ "code": code, "type": "rate_limit_error" }));
}

#[tokio::test]
async fn a_token_gets_its_requests_a_minute_and_leaves_the_others_theirs() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let [one, other] = [(); 2].map(|()| limited(&app, json!({ "requestsPerMinute": 2 })));
    let (one, other) = (triage.by(&one.await), triage.by(&other.await));
    let render =
        async || one.post("/api/v1/render", json!({ "variables": { "ticket": "x" } })).await;
    ask(&one).await.json_of(200);
    let rendered = render().await.json_of(200);

    assert_limited(&ask(&one).await, "RATE_LIMITED", "30");
    assert_problem(render().await, 429, "RATE_LIMITED", &["2 requests a minute"]);
    ask(&other).await.json_of(200);
    let outcome = json!({ "requestId": rendered["requestId"], "name": "helpful", "value": 1 });
    assert_ne!(one.client.post("/api/v1/scores", outcome).await.status, 429);
    assert_eq!(app.provider.received().len(), 2);

    app.advance(Duration::from_secs(30));
    ask(&one).await.json_of(200);
    assert_limited(&ask(&one).await, "RATE_LIMITED", "30");
}

#[tokio::test]
async fn spend_is_shared_by_the_nodes_and_outlasts_a_restart_but_not_the_day() {
    let app = TestApp::with_settings(PRICES).await;
    let triage =
        Prompt::live(&app, "triage")
            .await
            .by(&limited(&app, json!({ "dollarsPerDay": 2.5 })).await);
    let other = app.another_node(PRICES).await;
    app.advance(Duration::from_hours(23));
    ask(&triage).await.json_of(200);
    ask(&triage).await.json_of(200);
    app.node.token_limits.share_spending().await.unwrap();
    other.node.token_limits.share_spending().await.unwrap();

    ask(&triage.on(&other)).await.json_of(200);
    let refused = ask(&triage.on(&other)).await;
    assert_limited(&refused, "SPEND_LIMIT_REACHED", "3600");
    assert_eq!(refused.header("x-should-retry"), Some("false"));
    other.node.stop().await;
    let restarted = app.another_node(PRICES).await;
    assert_limited(&ask(&triage.on(&restarted)).await, "SPEND_LIMIT_REACHED", "3600");

    app.advance(Duration::from_hours(1));
    ask(&triage.on(&restarted)).await.json_of(200);
}

#[tokio::test]
async fn a_stream_that_is_left_is_charged_by_estimate_and_a_refused_call_not_at_all() {
    let mut app = TestApp::with_settings(PRICES).await;
    let triage = Prompt::live(&app, "triage").await;
    app.admin = limited(&app, json!({ "dollarsPerDay": 1 })).await;
    let triage = triage.by(&app.admin);
    app.provider.answer_with(async |_| StatusCode::BAD_REQUEST);
    assert_eq!([ask(&triage).await.status, ask(&triage).await.status], [400, 400]);

    let mut stream = OpenStream::of(&app, "triage").await;
    stream.say(chunk("two words"));
    stream.hear().await;
    app.provider.answer_with(async |_| StatusCode::BAD_REQUEST);
    drop(stream.caller);
    eventually("the charge", async || (ask(&triage).await.status == 429).then_some(())).await;
}

#[tokio::test]
async fn a_limit_on_spend_lets_no_call_without_a_price_through() {
    let app = TestApp::start().await;
    let triage =
        Prompt::live(&app, "triage").await.by(&limited(&app, json!({ "dollarsPerDay": 1 })).await);
    let error = ask(&triage).await.json_of(422)["error"].take();
    assert_eq!(error["code"], "PRICE_UNKNOWN");
    assert_mentions(text(&error["message"]), &["mock/small", "prices"]);
    assert!(app.provider.received().is_empty());
}

#[tokio::test]
async fn only_a_runtime_token_takes_limits_and_only_sound_ones() {
    let app = TestApp::start().await;
    for (grant, cause) in [
        (json!({ "scope": "admin", "requestsPerMinute": 5 }), "only a runtime token"),
        (json!({ "scope": "publish", "dollarsPerDay": 5 }), "only a runtime token"),
        (json!({ "scope": "runtime", "requestsPerMinute": 0 }), "requestsPerMinute"),
        (json!({ "scope": "runtime", "dollarsPerDay": -1 }), "dollarsPerDay"),
    ] {
        assert_problem(
            app.admin.post("/api/v1/tokens", grant).await,
            400,
            "INVALID_INPUT",
            &[cause],
        );
    }
}
