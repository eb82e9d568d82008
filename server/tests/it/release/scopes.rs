//! Scopes that the settings declare, and those whose gate is open.

use serde_json::json;
use server::testing::{TestApp, eventually};

use crate::support::*;

const SCOPES: &str = "scopes: { staging: { gate: open }, eu: {}, us: }";

#[tokio::test]
async fn any_runnable_version_goes_live_at_once_in_an_open_scope_and_only_there() {
    let app = TestApp::with_settings(SCOPES).await;
    let triage = Prompt::live(&app, "triage").await;
    let staging = triage.within("staging");
    let policy = json!({ "policy": { "min-cases": 2, "second-approver": true } });
    triage.push_suite(policy).await.json_of(200);
    triage.add_file("v2", "---\nmodel: mock/small\n---\nNo budget.").await;
    for version in ["v2", "v1", "v2"] {
        staging.move_to(version, "ACTIVE").await.json_of(200);
        assert_eq!(staging.serves(json!({})).await, version);
    }
    for closed in [triage.clone(), triage.within("eu"), triage.within("us")] {
        assert_eq!(closed.serves(json!({})).await, "v1");
        assert_eq!(blockers(closed.move_to("v2", "ACTIVE").await), ["ILLEGAL_STATE_TRANSITION"]);
        let refused = closed.rollback(json!({ "toVersion": "v2" })).await.json_of(422);
        assert_mentions(&refused["refusals"].to_string(), &["TARGET_NEVER_ACTIVE"]);
    }
}

#[tokio::test]
async fn a_start_in_an_open_scope_makes_no_baseline() {
    let app = TestApp::with_settings(SCOPES).await;
    let triage = Prompt::new(&app, "triage");
    for version in ["v1", "v2"] {
        triage.add(version).await;
    }
    triage.within("staging").move_to("v1", "ACTIVE").await.json_of(200);
    triage.within("eu").move_to("v2", "ACTIVE").await.json_of(200);
    assert!(
        blockers(triage.move_to("v1", "ACTIVE").await)
            .contains(&"EMPIRICAL_EVAL_MISSING".to_owned())
    );
}

#[tokio::test]
async fn what_happens_in_an_open_scope_is_no_evidence_elsewhere() {
    let app = TestApp::with_settings(SCOPES).await;
    let triage = Prompt::live(&app, "triage").await;
    let (staging, monitors) =
        (triage.within("staging"), json!({ "right": { "not-contains": "wrong" } }));
    triage
        .push_suite(json!({ "policy": { "min-cases": 2, "monitors": monitors } }))
        .await
        .json_of(200);
    triage.add("v2").await;
    triage.move_to("v2", "SHADOW").await.json_of(200);
    staging.chat(json!({})).await.json_of(200);
    staging.move_to("v2", "ACTIVE").await.json_of(200);
    let reply = staging.chat(json!({})).await;
    let score = json!({ "requestId": reply.header("x-promptgate-request-id"), "name": "thumbs", "value": 1 });
    app.admin.post("/api/v1/scores", score).await.json_of(200);
    eventually("the request to be counted", async || {
        let usage = app.admin.get("/api/v1/usage").await.json;
        (usage["rows"][0]["byPurpose"]["open-scope"]["calls"] == 1).then_some(())
    })
    .await;

    assert_eq!(staging.evaluate("v2").await["live"]["promptVersion"], "v1");
    let receipt =
        triage.transition("v2", "CANARY", json!({ "canaryPercent": 5, "dryRun": true })).await;
    assert_eq!(receipt.json["restedOn"], json!({ "requests": 0, "pairs": 0, "scores": 0 }));
    for (scope, scores) in [("", 0), ("staging", 1)] {
        let quality =
            app.admin.get(&format!("/api/v1/quality?promptKey=triage&registryScope={scope}")).await;
        assert_eq!(items(&quality.json["versions"][0]["scores"]).len(), scores);
    }
    let replay = triage.post("/api/v1/replays", json!({ "candidate": "v2" })).await;
    assert_problem(replay, 422, "NOTHING_TO_REPLAY", &[]);
}

#[tokio::test]
async fn a_name_that_the_settings_lack_is_refused_everywhere() {
    let app = TestApp::with_settings(SCOPES).await;
    let slip = Prompt::live(&app, "triage").await.within("stagign");
    let editor = json!({ "name": "ci", "role": "editor", "service": true, "grants": [{ "scopes": ["stagign"] }] });
    for reply in [
        slip.render(json!({})).await,
        slip.move_to("v1", "SHADOW").await,
        slip.start_evaluation("v1").await,
        app.admin
            .post("/api/v1/tokens", json!({ "scope": "runtime", "registryScope": "stagign" }))
            .await,
        app.admin.post("/api/v1/users", editor).await,
    ] {
        assert_problem(reply, 422, "UNKNOWN_SCOPE", &["stagign", "`staging`"]);
    }
    assert_eq!(slip.chat(json!({})).await.status, 422);
    assert_mentions(&slip.rollback(json!({})).await.json_of(422).to_string(), &["UNKNOWN_SCOPE"]);
}
