use std::time::Duration;

use domain::access::Role;
use serde_json::{Value, json};
use server::testing::TestApp;

use crate::support::*;

#[tokio::test]
async fn history_says_what_was_live_at_a_time_and_who_decided_and_why() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let kim = triage.by(&app.add_user("kim", Role::Admin).await);
    app.advance(Duration::from_hours(1));
    triage.release("v4").await;
    app.advance(Duration::from_hours(1));
    kim.release("v5").await;
    app.advance(Duration::from_hours(1));
    triage.rollback(json!({ "reason": "Too chatty" })).await.json_of(200);

    for (query, version, actor, reason) in [
        ("at=2026-01-01T00:59:59Z", "v1", "admin", "v1 to ACTIVE"),
        ("at=2026-01-01T01:00:00Z", "v4", "admin", "v4 to ACTIVE"),
        ("at=2026-01-01T11:30:00%2B09:00", "v5", "kim", "v5 to ACTIVE"),
        ("", "v4", "admin", "Too chatty"),
    ] {
        assert_fields(
            &triage.report("/live", query).await.json_of(200)["active"],
            json!({ "promptVersion": version, "decision": { "actor": actor, "reason": reason } }),
        );
    }
    let earlier = triage.report("/live", "at=2025-12-31T00:00:00Z").await.json_of(200);
    assert_fields(&earlier, json!({ "active": null, "canary": null }));
    assert_problem(triage.report("/live", "at=noon").await, 400, "INVALID_INPUT", &["at:"]);
}

#[tokio::test]
async fn a_blocked_move_is_recorded_with_its_blockers() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let hash = triage.add("v2").await;
    let receipt = triage.move_to("v2", "ACTIVE").await.json_of(422);

    assert_fields(
        &triage.history().await[0],
        json!({
            "action": "TRANSITION", "applied": false, "actor": "admin", "reason": "v2 to ACTIVE",
            "promptVersion": "v2", "bundleHash": hash, "blockers": receipt["blockers"],
        }),
    );
}

#[tokio::test]
async fn pages_neither_skip_nor_repeat_while_history_grows() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    for version in ["v1", "v2", "v3", "v4"] {
        triage.add(version).await;
        Prompt::new(&app, "other").add(version).await;
    }

    let first = triage.report("/history", "size=2").await.json_of(200);
    triage.add("v5").await;
    let query = format!("size=2&before={}", first["next"]);
    let second = triage.report("/history", &query).await.json_of(200);

    assert_eq!(column(&first["entries"], "promptVersion"), ["v4", "v3"]);
    assert_eq!(column(&second["entries"], "promptVersion"), ["v2", "v1"]);
    assert_eq!(second["next"], Value::Null);
}

#[tokio::test]
async fn history_can_be_narrowed_to_a_scope_and_a_version() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    for scope in ["staging", "production"] {
        triage.within(scope).move_to("v2", "SHADOW").await.json_of(200);
    }

    assert_fields(
        &triage.within("staging").report("/history", "promptVersion=v2").await.json["entries"],
        json!([
            { "action": "TRANSITION", "registryScope": "staging" },
            { "action": "REGISTER", "registryScope": null },
        ]),
    );
}

#[tokio::test]
async fn every_report_refuses_an_unknown_key() {
    let app = TestApp::start().await;
    for route in ["", "/bundles", "/gate", "/history", "/live"] {
        let reply = Prompt::new(&app, "nope").report(route, "promptVersion=v1").await;
        assert_problem(reply, 404, "UNKNOWN_PROMPT_KEY", &["nope"]);
    }
}
