//! A pull request's run, beside main's.

use domain::access::{NewToken, TokenScope};
use serde_json::{Value, json};
use server::testing::{TestApp, freeze};

use crate::support::*;

const ROUTE: &str = "/api/v1/evaluations/working-tree";

#[tokio::test]
async fn it_changes_nothing_that_the_gate_the_guard_or_the_board_reads() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    triage.transition("v2", "CANARY", json!({ "guard": true })).await.json_of(200);
    let state = async || {
        let mut all = Vec::<Value>::new();
        for route in [
            "rollouts",
            "evaluations",
            "suites/triage",
            "prompts/triage",
            "prompt-quality/releases/bundles",
            "prompt-quality/releases/history",
        ] {
            all.push(app.admin.get(&format!("/api/v1/{route}")).await.json_of(200));
        }
        all
    };
    let before = state().await;

    let ci = triage.by(&app.token("admin", NewToken::unrestricted(TokenScope::Publish)).await);
    let worse = freeze("triage", "working-tree", &prompt_file("", "Sort.", "no {{ ticket }}"));
    // With the canary's own hash and main's suite, a run could pass for one of main's.
    for (bundle, cases, passed) in [
        (worse, vec![case(1), case(7), case(8)], false),
        (good_bundle("triage", "v2"), cases(2), true),
    ] {
        let run =
            ci.client.post(ROUTE, json!({ "bundle": bundle, "cases": cases })).await.json_of(202);
        let run = ci.outcome_of(&run).await;
        assert_fields(
            &run,
            json!({ "passed": passed, "suiteChanged": false, "live": { "promptVersion": "v1" } }),
        );
        let report =
            format!("/api/v1/evaluations/{}/export?format=markdown", text(&run["evaluationId"]));
        let difference =
            if passed { "The cases are the server's" } else { "2 case(s) are added and 1 removed" };
        assert_mentions(&ci.client.get(&report).await.text, &["working tree", difference]);
    }
    assert_eq!(state().await, before);
}

#[tokio::test]
async fn a_prompt_that_the_server_has_never_seen_is_judged_by_its_own_policy_and_stays_unknown() {
    let app = TestApp::start().await;
    let new = Prompt::new(&app, "new");
    let request = json!({ "bundle": good_bundle("new", "working-tree"), "cases": cases(2), "policy": { "min-cases": 2 } });
    let run = new.outcome_of(&app.admin.post(ROUTE, request).await.json_of(202)).await;
    assert_fields(
        &run,
        json!({ "evidence": { "shortfalls": [] }, "workingTree": { "policyChanges": ["min-cases: 20 → 2"] } }),
    );
    assert_eq!(app.admin.get("/api/v1/prompts").await.json["prompts"], json!([]));
    let no_cases = app.admin.post(ROUTE, json!({ "bundle": good_bundle("new", "x") })).await;
    assert_problem(no_cases, 422, "NO_SUITE", &[]);
}
