//! Acts that were decided on a state which has changed since, or that name what does not exist.

use domain::access::{NewToken, Role, TokenScope};
use serde_json::json;
use server::testing::{TestApp, eventually};

use crate::support::*;

/// The caller, as one who has looked now and acts later.
async fn looked(prompt: &Prompt) -> Prompt {
    let revision = prompt.report("/revision", "").await.json_of(200)["revision"].to_string();
    prompt.by(&prompt.client.with_header("if-match", &revision))
}

#[tokio::test]
async fn a_second_stop_moves_nothing_and_says_who_made_the_first() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    triage.release("v3").await;
    let bo = looked(&triage.by(&app.add_user("bo", Role::Admin).await)).await;
    let admin = looked(&triage).await;

    bo.rollback(json!({ "emergency": true })).await.json_of(200);

    assert_problem(
        admin.rollback(json!({ "emergency": true })).await,
        409,
        "STATE_CHANGED",
        &["bo", "v3"],
    );
    assert_eq!(triage.serves(json!({})).await, "v2");
}

#[tokio::test]
async fn a_resize_does_not_bring_a_stopped_canary_back_but_a_stop_takes_a_grown_one() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    triage.canary("v2", 10).await.json_of(200);
    let earlier = looked(&triage).await;

    triage.add("v3").await;
    earlier.canary("v2", 20).await.json_of(200);
    earlier.rollback(json!({})).await.json_of(200);

    assert_problem(earlier.canary("v2", 30).await, 409, "STATE_CHANGED", &["DEPRECATED"]);
    assert_eq!(triage.states().await["v2"], "DEPRECATED");
}

#[tokio::test]
async fn a_second_policy_does_not_undo_the_first() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let both = looked(&triage).await;
    let save = async |policy| {
        both.client
            .post("/api/v1/suite-changes", json!({ "promptKey": "triage", "policy": policy }))
            .await
    };
    save(json!({ "min-cases": 30 })).await.json_of(200);
    assert_problem(save(json!({ "probes": 5 })).await, 409, "STATE_CHANGED", &["min-cases"]);
}

#[tokio::test]
async fn a_stop_needs_a_scope_that_a_release_a_token_or_a_request_has_named() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    triage.within("production").serves(json!({})).await;
    let grant = NewToken {
        registry_scope: "staging".parse().ok(),
        ..NewToken::unrestricted(TokenScope::Runtime)
    };
    app.token("admin", grant).await;
    eventually("the scope to be saved", async || {
        app.database.texts("SELECT scope FROM requested_scopes").await.pop()
    })
    .await;
    let other = app.another_node("").await;

    for slip in ["prodution", "Production"] {
        let refused = triage.within(slip).rollback(json!({ "emergency": true })).await.json_of(422);
        assert_mentions(&refused["refusals"].to_string(), &["UNKNOWN_SCOPE"]);
        assert_eq!(
            triage.within(slip).states().await["v2"],
            triage.within("unused").states().await["v2"]
        );
    }
    for scope in ["production", "staging"] {
        triage.on(&other).within(scope).rollback(json!({ "emergency": true })).await.json_of(200);
    }
}
