use std::time::Duration;

use axum::http::Method;
use domain::access::{NewToken, TokenScope};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp};

use super::support::*;
use crate::support::*;

fn request() -> Value {
    json!({ "promptKey": "triage", "variables": { "ticket": "hello" }, "event": { "userId": 7 } })
}

/// Renders, and returns the report that an application would send.
pub async fn rendered(app: &TestApp) -> Value {
    let answer = app.admin.post("/api/v1/render", request()).await.json_of(200);
    json!({
        "requestId": answer["requestId"], "request": request(),
        "messages": answer["messages"], "answer": "bug",
    })
}

#[tokio::test]
async fn a_report_is_sealed_with_its_messages_as_they_came() {
    let (app, _) = live("").await;
    let more = json!({ "messages": "HERE", "latencyMs": 80, "answer": "bug\0" });
    let messages = r#"[ {"content": "\uD55C 1.0",  "role": "user"} ]"#;
    let body = merged(rendered(&app).await, more).to_string().replace("\"HERE\"", messages);
    let post = app.admin.request(Method::POST, EVIDENCE).header("content-type", "application/json");
    let id = Reply::to(post.body(body)).await.json_of(200)["packageId"].clone();

    let package = json!({
        "packageId": id, "provenance": "reported", "event": { "userId": "7" },
        "outcome": { "latencyMs": 80, "decision": "bug\0" },
        "content": { "request": format!("{{\"messages\":{messages}}}") },
    });
    assert_fields(&Audit::of(&app, "").await.verified().packages().into(), json!([package]));
}

#[tokio::test]
async fn reporting_again_stores_once_even_from_two_nodes_at_a_time() {
    let (app, _) = live("").await;
    let (other, report) = (app.another_node("").await, rendered(&app).await);
    let send = [&app, &other, &app, &other].map(|node| node.admin.post(EVIDENCE, report.clone()));
    let mut replies = futures::future::join_all(send).await;
    replies.push(app.admin.post(EVIDENCE, merged(report, json!({ "answer": "feature" }))).await);

    let packages = Audit::of(&app, "").await.verified().packages();
    assert_eq!(packages.len(), 1);
    assert_eq!(packages[0]["outcome"]["decision"], "bug");
    for reply in replies {
        assert_eq!(reply.json_of(200)["packageId"], packages[0]["packageId"]);
    }
}

#[tokio::test]
async fn a_forged_mismatched_or_oversized_report_is_refused() {
    let (app, _) = live("limits: { request-bytes: 20000 }").await;
    let (report, (stranger, _)) = (rendered(&app).await, live("").await);
    let changed = |fields| json!({ "request": merged(request(), fields) });
    for (fields, status, code) in [
        (json!({ "requestId": "req1.e30.AAAAAAAAAAAAAAAAAAAAAA" }), 422, "INVALID_REQUEST_ID"),
        (json!({ "requestId": rendered(&stranger).await["requestId"] }), 422, "INVALID_REQUEST_ID"),
        (changed(json!({ "event": { "userId": 8 } })), 422, "REQUEST_MISMATCH"),
        (changed(json!({ "variables": { "ticket": "bye" } })), 422, "REQUEST_MISMATCH"),
        (json!({ "messages": "hello" }), 422, "INVALID_INPUT"),
        (json!({ "answer": "x".repeat(100_000) }), 413, "LIMIT_EXCEEDED"),
    ] {
        let reply = app.admin.post(EVIDENCE, merged(report.clone(), fields)).await;
        assert_problem(reply, status, code, &[]);
    }
    let grant = NewToken {
        prompt_keys: vec!["other".parse().unwrap()],
        ..NewToken::unrestricted(TokenScope::Runtime)
    };
    let outsider = app.token("admin", grant).await;
    assert_problem(outsider.post(EVIDENCE, report).await, 403, "FORBIDDEN", &[]);
    assert_eq!(get(&app, "status").await["packages"], 0);
}

#[tokio::test]
async fn a_report_is_taken_for_seven_days_and_names_the_version_that_was_rendered() {
    let (app, triage) = live("").await;
    let (in_time, late) = (rendered(&app).await, rendered(&app).await);
    triage.release("v2").await;
    app.advance(7 * DAY);
    let restarted = app.another_node("").await;
    restarted.admin.post(EVIDENCE, in_time).await.json_of(200);
    assert_eq!(found(&app, "promptVersion=v1").await.len(), 1);

    app.advance(Duration::from_secs(1));
    assert_problem(app.admin.post(EVIDENCE, late).await, 422, "REQUEST_ID_EXPIRED", &["7 days"]);
}

#[tokio::test]
async fn a_report_cannot_take_the_place_of_what_the_gateway_is_observing() {
    let (app, _) = live("").await;
    let stream = OpenStream::of(&app, "triage").await;
    let report = json!({
        "requestId": stream.caller.headers()["x-promptgate-request-id"].to_str().unwrap(),
        "request": merged(request(), json!({ "event": null })), "messages": [], "answer": "other",
    });
    let reply = app.admin.post(EVIDENCE, report).await;
    assert_problem(reply, 422, "INVALID_REQUEST_ID", &["gateway"]);

    stream.say(chunk("bug") + "data: [DONE]\n\n");
    let package = view(&app, id_in_stream(&stream.rest().await).unwrap()).await;
    let observed = json!({ "provenance": "observed", "outcome": { "decision": "bug" } });
    assert_fields(&package["package"], observed);
}

#[tokio::test]
async fn a_report_that_is_not_stored_says_so() {
    let (app, _) = live("").await;
    let report = rendered(&app).await;
    let off = app.another_node("evidence: { capture-enabled: false }").await;
    assert_problem(off.admin.post(EVIDENCE, report.clone()).await, 422, "CAPTURE_DISABLED", &[]);
    app.database.execute("ALTER TABLE packages RENAME TO away").await;
    assert_problem(app.admin.post(EVIDENCE, report).await, 503, "EVIDENCE_UNAVAILABLE", &[]);
}

#[tokio::test]
async fn usage_is_read_under_our_names_or_a_providers_and_refused_under_others() {
    let (app, _) = live("").await;
    let report = async |usage: Value| {
        app.admin.post(EVIDENCE, merged(rendered(&app).await, json!({ "usage": usage }))).await
    };
    for usage in [
        json!({ "inputTokens": 9, "outputTokens": 2 }),
        json!({ "prompt_tokens": 9, "completion_tokens": 2, "total_tokens": 11 }),
        json!({ "input_tokens": 5, "cache_read_input_tokens": 4, "output_tokens": 2 }),
    ] {
        let sealed = view(&app, text(&report(usage).await.json_of(200)["packageId"])).await;
        let counts = json!({ "inputTokens": 9, "outputTokens": 2 });
        assert_fields(&sealed["package"]["outcome"]["usage"], counts);
    }
    assert_problem(report(json!({ "promptTokens": 9 })).await, 422, "INVALID_INPUT", &["usage"]);
}
