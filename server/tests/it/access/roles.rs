//! What editors and releasers can do to traffic.

use domain::access::{NewToken, Role, TokenScope};
use serde_json::{Value, json};
use server::testing::{Client, Reply, TestApp};

use crate::support::*;

/// `support/triage` with `v1` ACTIVE, and `v2` in SHADOW and evaluated.
async fn ready() -> (TestApp, Prompt) {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "support/triage").await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    (app, triage)
}

async fn decide(by: &Client, receipt: &Value, verdict: &str) -> Reply {
    let path = format!("{RELEASES}/approvals/{}/{verdict}", text(&receipt["executionKey"]));
    by.post(&path, json!({ "reason": "Seen" })).await
}

#[tokio::test]
async fn an_editors_move_waits_until_a_releaser_of_that_key_and_scope_approves() {
    let (app, triage) = ready().await;
    let editor = app.add_user("writer", Role::Editor).await;
    let asked = triage.by(&editor).canary("v2", 10).await.json_of(202);
    assert_eq!(triage.states().await["v2"], "SHADOW");

    let briefing = format!("{RELEASES}/approvals/{}", text(&asked["executionKey"]));
    assert_fields(
        &editor.get(&briefing).await.json_of(200),
        json!({ "liveVersion": "v1", "texts": [{ "name": "section system" }], "evidence": { "summary": { "quality": { "passed": 2 } } } }),
    );
    let others = [
        app.add_user("peer", Role::Editor).await,
        app.add_member("billing", Role::Releaser, json!([{ "keyPrefixes": ["billing/"] }])).await,
        app.add_member("stager", Role::Releaser, json!([{ "scopes": ["staging"] }])).await,
        app.add_member("asker", Role::Releaser, json!([{ "askOnly": true }])).await,
    ];
    for other in &others {
        for verdict in ["approve", "reject"] {
            assert_problem(decide(other, &asked, verdict).await, 403, "FORBIDDEN", &[]);
        }
    }
    assert_eq!(decide(&editor, &asked, "approve").await.status, 403);

    let grants = json!([{ "keyPrefixes": ["support/"], "scopes": ["PLATFORM_GLOBAL"] }]);
    let releaser = app.add_member("lead", Role::Releaser, grants).await;
    decide(&releaser, &asked, "approve").await.json_of(200);
    assert_eq!(triage.states().await["v2"], "CANARY");
    assert_fields(&triage.history().await[0], json!({ "actor": "writer", "approvedBy": "lead" }));
}

#[tokio::test]
async fn an_editor_moves_nothing_by_any_way_and_may_withdraw() {
    let (app, triage) = ready().await;
    triage.canary("v2", 20).await.json_of(200);
    let editor = app.add_user("writer", Role::Editor).await;
    let (theirs, before) = (triage.by(&editor), triage.report("/bundles", "").await.json);
    let emergency = json!({ "emergency": true, "rationale": "Now" });
    assert_eq!(theirs.transition("v2", "ACTIVE", emergency).await.status, 403);
    assert_eq!(theirs.rollback(json!({})).await.status, 403);
    for asked in [theirs.canary("v2", 5).await, theirs.move_to("v2", "DEPRECATED").await] {
        let withdrawn = decide(&editor, &asked.json_of(202), "reject").await.json_of(200);
        assert_eq!(withdrawn["status"], "WITHDRAWN");
    }
    assert_eq!(triage.report("/bundles", "").await.json, before);
    let runtime = editor.post("/api/v1/tokens", json!({ "scope": "runtime" })).await;
    assert_problem(runtime, 400, "INVALID_INPUT", &["editor"]);
}

#[tokio::test]
async fn a_releaser_moves_within_their_scopes_and_neither_waives_nor_softens() {
    let (app, triage) = ready().await;
    let lead = app.add_member("lead", Role::Releaser, json!([{ "scopes": ["eu"] }])).await;
    let (global, eu) = (triage.by(&lead), triage.by(&lead).within("eu"));
    assert_eq!(global.canary("v2", 10).await.status, 403);
    assert_eq!(global.rollback(json!({})).await.status, 403);
    assert_eq!(global.render(json!({})).await.status, 403);
    eu.move_to("v2", "SHADOW").await.json_of(200);
    eu.canary("v2", 10).await.json_of(200);
    eu.rollback(json!({})).await.json_of(200);
    assert_eq!(eu.serves(json!({})).await, "v1");

    triage.add("v3").await;
    eu.move_to("v3", "SHADOW").await.json_of(200);
    let waiver = json!({ "canaryPercent": 5, "waive": true, "rationale": "Hurry" });
    let asked = triage.within("eu").transition("v3", "CANARY", waiver).await.json_of(202);
    assert_eq!(decide(&lead, &asked, "approve").await.status, 403);
    let softer = global.push_suite(json!({ "policy": { "min-cases": 1 } })).await;
    assert_problem(softer, 403, "ADMIN_REQUIRED", &[]);
}

#[tokio::test]
async fn a_narrowed_grant_binds_a_token_at_once() {
    let (app, triage) = ready().await;
    let lead = app.add_user("lead", Role::Releaser).await;
    let application =
        triage.by(&app.token("lead", NewToken::unrestricted(TokenScope::Runtime)).await);
    assert_eq!(application.serves(json!({})).await, "v1");
    let narrow = |prefix: &str| json!({ "grants": [{ "keyPrefixes": [prefix] }] });
    assert_problem(
        app.admin.post("/api/v1/users/lead/grants", narrow(" ")).await,
        400,
        "INVALID_INPUT",
        &["start of"],
    );
    // To SQL's LIKE, `_` would stand for any letter.
    app.admin.post("/api/v1/users/lead/grants", narrow("sup_ort/")).await.json_of(200);
    assert_eq!(application.render(json!({})).await.status, 403);
    assert_eq!(lead.get(&format!("{RELEASES}/history")).await.json_of(200)["entries"], json!([]));
}

#[tokio::test]
async fn a_publish_token_sees_the_board_and_asks_the_gate_and_no_more() {
    let (app, triage) = ready().await;
    let ci = triage.by(&app.token("admin", NewToken::unrestricted(TokenScope::Publish)).await);
    assert_eq!(ci.states().await, json!({ "v1": "ACTIVE", "v2": "SHADOW" }));
    let dry = ci.transition("v2", "CANARY", json!({ "canaryPercent": 10, "dryRun": true })).await;
    assert_fields(&dry.json_of(200), json!({ "applied": false, "blockers": [] }));
    assert_problem(ci.canary("v2", 10).await, 403, "FORBIDDEN", &["publish token"]);
}
