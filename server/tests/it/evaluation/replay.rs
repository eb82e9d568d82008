use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use domain::access::{NewToken, Role, TokenScope};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp, completion, eventually};

use crate::support::*;

/// `v1` has decided the tickets `a`, `b` and `c`, a minute apart. `v2` would differ on `b`.
async fn with_traffic(app: &TestApp) -> Prompt {
    let triage = Prompt::live(app, "triage").await;
    triage.add_file("v2", &prompt_file("", "Sort.", "{{ ticket | replace('b', 'B') }}")).await;
    for ticket in ["a", "b", "c"] {
        let fields = json!({ "variables": { "ticket": ticket }, "event": { "userId": ticket } });
        triage.chat(json!({ "promptgate": fields })).await.json_of(200);
        app.advance(Duration::from_mins(1));
    }
    triage
}

async fn start(triage: &Prompt, fields: Value) -> Reply {
    triage.post("/api/v1/replays", merged(json!({ "candidate": "v2" }), fields)).await
}

async fn outcome(triage: &Prompt, replay: &Value) -> Value {
    let path = format!("/api/v1/replays/{}", text(&replay["replayId"]));
    eventually("the replay to end", async || {
        Some(triage.client.get(&path).await.json_of(200)).filter(|it| it["status"] != "RUNNING")
    })
    .await
}

async fn replayed(triage: &Prompt, fields: Value) -> Value {
    outcome(triage, &start(triage, fields).await.json_of(202)).await
}

async fn pairs(triage: &Prompt, candidate: &str) -> Value {
    triage.report("/compare", &format!("base=v1&candidate={candidate}")).await.json["cases"].take()
}

#[tokio::test]
async fn a_replay_fills_the_comparison_for_each_candidate_and_asks_nothing_twice() {
    let app = TestApp::start().await;
    let triage = with_traffic(&app).await;
    triage.add("v3").await;

    let period = json!({ "to": "2026-01-01T00:01:30Z", "limit": 1 });
    assert_fields(&replayed(&triage, period).await, json!({ "status": "FINISHED", "answered": 1 }));
    assert_eq!(app.provider.received()[3].last_message(), "B");
    assert_eq!(replayed(&triage, json!({})).await["answered"], 2);
    assert_problem(start(&triage, json!({})).await, 422, "NOTHING_TO_REPLAY", &[]);
    assert_eq!(replayed(&triage, json!({ "candidate": "v3" })).await["answered"], 3);

    let changes = json!([{ "decisionAction": "b", "shadowAction": "B" }]);
    let compared = pairs(&triage, "v2").await;
    assert_fields(&compared, json!({ "paired": 3, "changes": changes }));
    assert_fields(&pairs(&triage, "v3").await, json!({ "paired": 3, "changed": 0 }));
    let shadow =
        format!("/api/v1/evidence/packages/{}", text(&compared["pairs"][0]["shadowPackageId"]));
    assert_fields(
        &app.admin.get(&shadow).await.json_of(200),
        json!({
            "package": { "stage": "SHADOW", "replayed": { "at": "2026-01-01T00:03:00.000000Z" } },
            "proof": { "verified": true }, "pair": { "decision": "b" },
        }),
    );
    assert_eq!(app.node.inspector.inspect_backlog().await.unwrap(), 9);
    let outcomes = triage.report("/compare", "base=v1&candidate=v2").await.json["outcomes"].take();
    assert!(items(&outcomes).iter().all(|it| it["failed"] == 0), "{outcomes}");
    let erasure = json!({ "userId": "b", "reason": "Asked" });
    assert_eq!(app.admin.post("/api/v1/evidence/erasures", erasure).await.json["erased"], 3);
}

#[tokio::test]
async fn a_failed_call_is_no_disagreement_and_the_next_replay_tries_it_again() {
    let app = TestApp::with_settings("evaluation: { retry-delay: 1ms }").await;
    let triage = with_traffic(&app).await;
    app.provider.answer_with(async |request| match request.last_message() {
        "a" => StatusCode::SERVICE_UNAVAILABLE.into_response(),
        ticket => completion(ticket),
    });
    let decisions = app.database.texts("SELECT decision FROM packages ORDER BY leaf_index").await;
    let ids = app.database.texts("SELECT package_id FROM packages ORDER BY leaf_index").await;
    let id = &ids[decisions.iter().position(|it| it == "c").unwrap()];
    app.database
        .execute(&format!("UPDATE packages SET decision = 'forged' WHERE package_id = '{id}'"))
        .await;

    let first = replayed(&triage, json!({})).await;

    assert_fields(&first, json!({ "answered": 1, "skipped": 1, "failed": 1 }));
    assert_mentions(text(&first["fault"]), &["503"]);
    assert_eq!(pairs(&triage, "v2").await["paired"], 1);
    app.provider.answer_with(async |request| completion(request.last_message()));
    assert_fields(&replayed(&triage, json!({})).await, json!({ "answered": 1, "failed": 0 }));
}

#[tokio::test]
async fn a_replay_can_be_cancelled_and_outlives_a_restart() {
    let app = TestApp::start().await;
    let triage = with_traffic(&app).await;
    app.provider.answer_with(|_| std::future::pending::<()>());
    let cancelled = start(&triage, json!({ "limit": 1 })).await.json_of(202);
    assert_eq!(start(&triage, json!({})).await.json["replayId"], cancelled["replayId"]);
    let cancel = format!("/api/v1/replays/{}/cancel", text(&cancelled["replayId"]));
    assert_eq!(app.admin.post(&cancel, json!({})).await.json["status"], "CANCELLED");

    let replay = start(&triage, json!({})).await.json_of(202);
    eventually("its calls", async || (app.provider.received().len() >= 6).then_some(())).await;
    app.node.stop().await;
    app.provider.answer_with(async |request| completion(request.last_message()));
    let restarted = app.another_node("").await;

    let triage = triage.on(&restarted);
    assert_fields(&outcome(&triage, &replay).await, json!({ "status": "FINISHED", "answered": 3 }));
    assert_eq!(pairs(&triage, "v2").await["changed"], 1);
}

#[tokio::test]
async fn what_cannot_be_replayed_is_refused_before_any_call() {
    let app = TestApp::start().await;
    let triage = with_traffic(&app).await;
    for (fields, status) in [
        (json!({ "limit": 0 }), 400),
        (json!({ "limit": 10_001 }), 400),
        (json!({ "from": "2027-01-01T00:00:00Z" }), 400),
        (json!({ "base": "v9" }), 404),
        (json!({ "candidate": "v1" }), 422),
        (json!({ "registryScope": "quiet" }), 422),
    ] {
        assert_eq!(start(&triage, fields.clone()).await.status, status, "{fields}");
    }
    assert_eq!(app.provider.received().len(), 3);
}

#[tokio::test]
async fn only_who_may_move_a_canary_replays_on_it() {
    let app = TestApp::start().await;
    let triage = with_traffic(&app).await;
    app.add_user("mina", Role::Editor).await;
    let grants = json!({ "grants": [{ "readText": true }] });
    app.admin.post("/api/v1/users/mina/grants", grants).await.json_of(200);
    let editor = app.token("mina", NewToken::unrestricted(TokenScope::Admin)).await;
    triage.add("v3").await;
    triage.qualify("v3").await;
    triage.canary("v3", 10).await.json_of(200);
    assert_eq!(start(&triage.by(&editor), json!({ "candidate": "v3" })).await.status, 403);
    assert_eq!(replayed(&triage.by(&editor), json!({})).await["answered"], 3);
}
