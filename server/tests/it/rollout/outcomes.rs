use std::time::Duration;

use domain::access::{NewToken, TokenScope};
use serde_json::json;

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn reported_failures_count_once_on_any_node_and_stop_the_canary() {
    let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
    let ids = it.traffic(14).await;
    let other = it.app.another_node("").await;
    let failure = json!({ "requestId": ids[0], "ok": false });

    assert_eq!(it.report(&ids[0], true).await.json_of(200)["counted"], false);
    let (here, there) =
        tokio::join!(it.report(&ids[0], false), other.admin.post("/api/v1/outcomes", failure));
    let answers = [here.json_of(200), there.json_of(200)];
    assert!(answers.contains(&json!({ "counted": true, "duplicate": false })), "{answers:?}");
    assert!(answers.contains(&json!({ "counted": false, "duplicate": true })), "{answers:?}");
    assert_eq!(it.look().await["steps"][0]["canary"]["failedSamples"], 1);

    for id in &ids[1..13] {
        it.report(id, false).await.json_of(200);
    }
    let (_, stopped) = tokio::join!(other.node.rollouts.guard_rollouts(), it.look());
    assert_fields(&stopped, json!({ "status": "STOPPED", "alarm": { "cause": "REPORTED" } }));
    let history = it.triage.history().await;
    let stops = column(&history, "action").into_iter().filter(|it| *it == "EMERGENCY_STOP");
    assert_eq!(stops.count(), 1, "two nodes guard it, and one acts");

    let before = it.look().await;
    assert_eq!(it.report(&ids[13], false).await.json_of(200)["counted"], false);
    let after = it.look().await;
    assert_eq!(after["steps"], before["steps"]);
    assert_eq!(after["lateReports"], before["lateReports"].as_u64().unwrap() + 1);
}

#[tokio::test]
async fn a_report_about_an_earlier_rollout_leaves_the_next_one_alone() {
    let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
    let ids = it.traffic(12).await;
    it.triage.rollback(json!({})).await.json_of(200);
    assert_fields(&it.look().await, json!({ "status": "ENDED", "ending": { "actor": "admin" } }));
    let it = it.start().await;
    for id in &ids {
        it.report(id, false).await.json_of(200);
    }
    let fresh = json!({ "status": "HOLDING", "steps": [{ "canary": { "failedSamples": 0 } }] });
    assert_fields(&it.look().await, fresh);
}

#[tokio::test]
async fn a_report_must_be_about_a_recent_request_that_the_caller_may_make() {
    let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
    let id = it.traffic(1).await.remove(0);
    let altered = id.replacen("req1.e", "req1.f", 1);
    assert_problem(it.report(&altered, false).await, 422, "INVALID_REQUEST_ID", &["requestId"]);
    let vague = it.app.admin.post("/api/v1/outcomes", json!({ "requestId": id })).await;
    assert_problem(vague, 400, "INVALID_INPUT", &["ok"]);

    let prompt_keys = vec!["another".parse().unwrap()];
    let grant = NewToken { prompt_keys, ..NewToken::unrestricted(TokenScope::Runtime) };
    let stranger = it.app.token("admin", grant).await;
    let reply = stranger.post("/api/v1/outcomes", json!({ "requestId": id, "ok": false })).await;
    assert_eq!(reply.status, 403);

    it.app.advance(Duration::from_hours(7 * 24 + 1));
    assert_problem(it.report(&id, false).await, 422, "REQUEST_ID_EXPIRED", &["7 days"]);
    assert_eq!(it.look().await["steps"][0]["canary"]["failedSamples"], 0);
}

#[tokio::test]
async fn a_gateway_answer_can_be_reported_too() {
    let it = Guarded::new(json!({ "steps": [50] })).await.start().await;
    let reply = it.triage.chat(json!({})).await;
    let id = reply.header("x-promptgate-request-id").unwrap();
    assert_eq!(it.report(id, false).await.json_of(200)["counted"], true);
    let arm = if reply.header("x-promptgate-version") == Some("v2") { "canary" } else { "live" };
    assert_fields(&it.look().await["steps"][0][arm], json!({ "causes": { "REPORTED": 1 } }));
}

#[tokio::test]
async fn failures_in_an_open_scope_count_neither_against_the_global_canary_nor_in_its_past() {
    let (settings, file) = ("scopes: { staging: { gate: open } }", prompt_file("", "Two.", ECHO));
    let it = Guarded::with_candidate(settings, json!({ "steps": [50] }), &file).await.start().await;
    it.traffic(150).await;
    let before = requests(&it.look().await["steps"][0]);
    let staging = it.triage.within("staging");
    for _ in 0..100 {
        let answer = staging.render(json!({})).await.json_of(200);
        assert_eq!(it.report(text(&answer["requestId"]), false).await.json["counted"], false);
    }
    assert_eq!(requests(&it.look().await["steps"][0]), before);
    it.app.node.quality.watch_live_versions().await.unwrap();
    assert_eq!(it.app.admin.get("/api/v1/quality/alarms").await.json["alarms"], json!([]));
}
