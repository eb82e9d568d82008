//! Cases from traffic, and a suite that is changed both on the server and by a push.

use serde_json::{Value, json};
use server::testing::{Reply, TestApp, completion};

use crate::support::*;

const CHANGES: &str = "/api/v1/suite-changes";

async fn sealed(triage: &Prompt, fields: Value) -> String {
    triage.chat(fields).await.header("x-promptgate-package-id").unwrap().to_owned()
}

async fn add(app: &TestApp, id: &str, fields: Value) -> Reply {
    app.admin.post(&format!("/api/v1/evidence/packages/{id}/case"), fields).await
}

async fn changes(app: &TestApp) -> Value {
    app.admin.get(&format!("{CHANGES}?promptKey=triage")).await.json_of(200)
}

#[tokio::test]
async fn a_package_becomes_a_case_that_asks_the_very_same_question() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let request = json!({
        "messages": [{ "role": "user", "content": "And then?" }],
        "promptgate": {
            "variables": { "ticket": "hello" },
            "history": [{ "role": "user", "content": "Before" }],
            "assembly": { "extraInstructions": ["Be brief."] },
        },
    });
    let id = sealed(&triage, request).await;

    for outcome in ["UPDATED", "UNCHANGED"] {
        assert_fields(
            &add(&app, &id, json!({})).await.json,
            json!({ "cases": outcome, "caseCount": 3 }),
        );
    }

    assert_eq!(triage.evaluate("v1").await["summary"]["quality"]["passed"], 3);
    let asked = app.provider.received();
    assert!(asked[1..].iter().any(|again| again.text == asked[0].text));
    assert_eq!(triage.history().await[0]["action"], "CHANGE_SUITE");
    add(&app, &id, json!({ "expected": "Better", "family": "tool misuse" })).await.json_of(200);
    let corrected =
        json!({ "expect": { "equals": "Better" }, "family": "TOOL_MISUSE", "package": id });
    assert_fields(&changes(&app).await["cases"], json!([{}, {}, corrected]));
}

#[tokio::test]
async fn a_case_expects_only_the_decision_field_and_needs_a_decision_and_an_input() {
    let app = TestApp::with_settings("evidence: { hashes-only: [secret] }").await;
    let triage = Prompt::new(&app, "triage");
    triage.add_file("v1", &prompt_file("decision: risk.level", "Rate.", ECHO)).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    let undecided = sealed(&triage, json!({})).await;
    assert_problem(
        add(&app, &undecided, json!({})).await,
        422,
        "PACKAGE_UNUSABLE",
        &["no decision"],
    );
    let hidden = sealed(&Prompt::live(&app, "secret").await, json!({})).await;
    assert_problem(add(&app, &hidden, json!({})).await, 422, "PACKAGE_UNUSABLE", &["hashes only"]);

    app.provider.answer_with(async |_| completion(r#"{"why": "Odd", "risk": {"level": 2}}"#));
    let id = sealed(&triage, json!({})).await;
    for (fields, level) in [(json!({}), 2), (json!({ "expected": "3" }), 3)] {
        add(&app, &id, fields).await.json_of(200);
        let expect = changes(&app).await["cases"][0]["expect"].take();
        assert_eq!(expect, json!({ "json-field": { "risk.level": level } }));
    }
}

#[tokio::test]
async fn a_push_undoes_an_edit_only_if_it_has_pulled_it_or_says_so() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let policy = |rate| json!({ "min-cases": 2, "min-pass-rate": rate });
    let edit = json!({ "promptKey": "triage", "cases": [case(2), case(7)], "replace": true, "policy": policy(0.9) });
    app.admin.post(CHANGES, edit).await.json_of(200);

    for (stale, named) in [
        (json!({ "cases": [case(2)] }), "1 case(s)"),
        (
            json!({ "cases": [case(1), case(2), case(7)], "pulled": "another server's" }),
            "1 case(s)",
        ),
        (json!({ "policy": policy(0.8) }), "`min-pass-rate`"),
    ] {
        let reply = triage.push_suite(stale).await;
        assert_problem(reply, 409, "SUITE_CHANGED_ON_SERVER", &[named, "promptgate pull"]);
    }
    let beside = json!({ "cases": [case(7), case(8)], "policy": policy(0.9) });
    triage.push_suite(beside).await.json_of(200);

    let pulled = changes(&app).await["lastEdit"].take();
    triage.push_suite(json!({ "cases": [case(8)], "pulled": pulled })).await.json_of(200);
    app.admin
        .post(CHANGES, json!({ "promptKey": "triage", "cases": [case(9)] }))
        .await
        .json_of(200);
    let behind = json!({ "cases": [case(8)], "pulled": pulled });
    assert_eq!(triage.push_suite(behind.clone()).await.status, 409);
    triage.push_suite(merged(behind, json!({ "overwrite": true }))).await.json_of(200);
}

#[tokio::test]
async fn a_corrected_case_replaces_the_older_one_of_its_input() {
    let app = TestApp::start().await;
    Prompt::live(&app, "triage").await;
    let corrected = merged(case(1), json!({ "expect": { "equals": "billing" } }));
    let edit = json!({ "promptKey": "triage", "cases": [corrected] });
    assert_fields(
        &app.admin.post(CHANGES, edit).await.json_of(200),
        json!({ "caseCount": 2, "removedCases": 1 }),
    );
    assert_fields(&changes(&app).await["cases"], json!([case(2), corrected]));
}
