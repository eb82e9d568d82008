//! Versions that pass their suite and fail in traffic, in each of the ways that count.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use serde_json::json;
use server::testing::{completion, eventually};

use super::support::*;
use crate::support::*;

const UNSAMPLED: &str = "evidence: { sample-percent: 0, full-capture-after-change: 0 }";

#[tokio::test]
async fn provider_errors_stop_it_with_no_one_acting_and_queue_a_review() {
    let file = prompt_file("", "You are v2.", ECHO);
    let it = Guarded::with_candidate(UNSAMPLED, json!({ "steps": [50] }), &file).await;
    let it = it.start().await;
    it.app.provider.answer_with(async |request| match request.text.contains("You are v2.") {
        true => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
        false => completion("fine"),
    });
    eventually("the background job to stop it", async || {
        it.triage.chat(json!({})).await;
        (it.triage.states().await["v2"] == "DEPRECATED").then_some(())
    })
    .await;

    let rollout = it.look().await;
    let alarm = json!({ "cause": "PROVIDER_ERROR", "liveFailures": 0 });
    assert_fields(&rollout, json!({ "status": "STOPPED", "alarm": alarm }));
    for _ in 0..20 {
        assert_eq!(it.triage.serves(json!({})).await, "v1");
    }
    let queue = it.app.admin.get(&format!("{RELEASES}/approvals")).await.json_of(200);
    let stop = json!({ "actor": "the guard", "fromVersion": "v2", "toVersion": "v1" });
    assert_fields(&queue, json!({ "approvals": [stop] }));
    let stop = &queue["approvals"][0];
    assert_mentions(text(&stop["reason"]), &["At 50%", "provider errors, against 0 of"]);
    let approve = format!("{RELEASES}/rollback/{}/approve", text(&stop["executionKey"]));
    assert_eq!(it.app.admin.post(&approve, json!({})).await.json_of(200)["status"], "APPROVED");
    assert!(it.app.database.texts("SELECT mark FROM rollout_marks").await.is_empty());
}

#[tokio::test]
async fn answers_that_end_in_an_error_stop_it_whole_or_streamed() {
    for stream in [false, true] {
        let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
        it.app.provider.answer_with(move |request| async move {
            let reason = if request.text.contains("You are v2.") { "error" } else { "stop" };
            let said = json!({ "content": "Your refund is" });
            let body =
                json!({ "choices": [{ "message": said, "delta": said, "finish_reason": reason }] });
            match stream {
                true => format!("data: {body}\n\ndata: [DONE]\n\n").into_response(),
                false => axum::Json(body).into_response(),
            }
        });
        let alarm = json!({ "cause": "PROVIDER_ERROR", "liveFailures": 0 });
        assert_fields(&it.chat_until_stopped(json!({ "stream": stream })).await["alarm"], alarm);
    }
}

#[tokio::test]
async fn a_canary_that_cannot_render_is_stopped_though_every_caller_was_answered() {
    let file = prompt_file("", "{% if ticket == 'hello' %}{{ tier }}{% endif %}Sort.", ECHO);
    let it = Guarded::with_candidate("", json!({ "steps": [50] }), &file).await.start().await;
    assert_eq!(it.triage.chat(json!({})).await.status, 200);
    assert_eq!(it.chat_until_stopped(json!({})).await["alarm"]["cause"], "RENDER_FAILURE");
}

#[tokio::test]
async fn answers_that_break_the_schema_stop_it_whole_or_streamed() {
    for stream in [false, true] {
        let app = server::testing::TestApp::start().await;
        let triage = Prompt::live(&app, "triage").await;
        let case = |n: u8| {
            let ticket = format!(r#"{{"n":{n}}}"#);
            json!({ "variables": { "ticket": ticket }, "expect": { "equals": ticket } })
        };
        let policy = json!({ "min-cases": 2, "guard": { "steps": [50] } });
        let suite = json!({ "cases": [case(1), case(2)], "policy": policy });
        triage.push_suite(suite).await.json_of(200);
        triage.add_file("v2", &prompt_file("output-schema: { type: object }", "Sort.", ECHO)).await;
        triage.qualify("v2").await;
        let it = Guarded { app, triage }.start().await;
        it.app.provider.answer_with(move |_| async move {
            match stream {
                true => (chunk("Sorry") + "data: [DONE]\n\n").into_response(),
                false => completion("Sorry"),
            }
        });
        let rollout = it.chat_until_stopped(json!({ "stream": stream })).await;
        assert_eq!(rollout["alarm"]["cause"], "OUTPUT_CONTRACT", "stream: {stream}");
    }
}

#[tokio::test]
async fn an_answer_over_the_latency_limit_is_a_failure() {
    let it = Guarded::new(json!({ "steps": [50], "max-latency-ms": 1 })).await.start().await;
    it.app.provider.answer_with(async |_| {
        tokio::time::sleep(Duration::from_millis(5)).await;
        completion("late")
    });
    while it.triage.chat(json!({})).await.header("x-promptgate-version") != Some("v2") {}
    let counted = json!({ "failedSamples": 1, "causes": { "LATENCY": 1 } });
    assert_fields(&it.look().await["steps"][0]["canary"], counted);
}

#[tokio::test]
async fn a_canary_that_refuses_what_callers_send_is_stopped() {
    let file = prompt_file("callers: { tools: false }", "Sort.", ECHO);
    // Requests with tools that are all alike would count as one conversation.
    let rules = json!({ "steps": [50], "assign": "per-request" });
    let it = Guarded::with_candidate("", rules, &file).await.start().await;
    let tools = json!({ "tools": [{ "type": "function", "function": { "name": "look_up" } }] });
    assert_eq!(it.chat_until_stopped(tools).await["alarm"]["cause"], "RENDER_FAILURE");
}

#[tokio::test]
async fn a_call_that_its_token_may_not_make_counts_in_neither_arm() {
    let it = Guarded::new(json!({ "steps": [50], "assign": "per-request" })).await.start().await;
    let grant = serde_json::from_value(json!({ "scope": "runtime", "dollarsPerDay": 1 })).unwrap();
    let unpriced = it.triage.by(&it.app.token("admin", grant).await);
    for _ in 0..8 {
        assert_eq!(unpriced.chat(json!({})).await.json_of(422)["error"]["code"], "PRICE_UNKNOWN");
    }
    it.triage.chat(json!({})).await.json_of(200);
    assert_eq!(requests(&it.look().await["steps"][0]), 1);
}

#[tokio::test]
async fn an_outage_of_both_versions_is_counted_in_both_arms() {
    let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
    it.app.provider.answer_with(async |_| StatusCode::SERVICE_UNAVAILABLE);
    let mut failed = std::collections::BTreeMap::<String, u64>::new();
    // Too few for any run of luck to raise the alarm.
    for _ in 0..8 {
        let reply = it.triage.chat(json!({})).await;
        *failed.entry(reply.header("x-promptgate-version").unwrap().into()).or_default() += 1;
    }
    let arm = |version: &str| json!({ "failedSamples": failed.get(version).unwrap_or(&0) });
    assert_fields(&it.look().await["steps"][0], json!({ "canary": arm("v2"), "live": arm("v1") }));
}
