//! A run passes only what it has measured.

use serde_json::{Value, json};
use server::testing::{TestApp, completion};

use super::gate::{UNMEASURED, with_candidate};
use crate::support::*;

async fn evaluated(triage: &Prompt, cases: Vec<Value>) -> Value {
    triage.push_suite(json!({ "cases": cases, "policy": {} })).await.json_of(200);
    triage.evaluate("v2").await
}

fn polite(variables: Value) -> Value {
    json!({ "variables": variables, "expect": { "not-contains": "stupid" } })
}

#[tokio::test]
async fn empty_answers_pass_nothing() {
    let app = TestApp::start().await;
    let triage = with_candidate(&app).await;
    app.provider.answer_with(async |_| completion(" "));
    let run = evaluated(&triage, (0..25).map(|n| polite(json!({ "ticket": n }))).collect()).await;
    assert_eq!(run["passed"], false);
    assert_eq!(blockers(triage.canary("v2", 10).await), UNMEASURED);
}

#[tokio::test]
async fn cases_that_send_the_model_the_same_count_as_one() {
    let app = TestApp::start().await;
    let triage = with_candidate(&app).await;
    let run =
        evaluated(&triage, (0..20).map(|n| polite(json!({ "ticket": "Hi", "text": n }))).collect())
            .await;
    assert_fields(&run, json!({ "passed": false, "summary": { "duplicates": 19 } }));
    assert_mentions(text(&run["evidence"]["shortfalls"][0]), &["1 cases", "does not read", "text"]);
}

#[tokio::test]
async fn a_name_in_another_spelling_reaches_its_variable() {
    let app = TestApp::start().await;
    let triage = with_candidate(&app).await;
    let case =
        |n: u8| json!({ "variables": { "Ticket": n }, "expect": { "equals": n.to_string() } });
    assert_eq!(evaluated(&triage, (0..20).map(case).collect()).await["passed"], true);
}

#[tokio::test]
async fn an_answer_that_breaks_its_own_schema_fails() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add_file("v2", &prompt_file("output-schema: { type: object }", "Sort.", ECHO)).await;
    assert_fields(
        &triage.evaluate("v2").await["summary"]["quality"],
        json!({ "passed": 0, "failed": 2 }),
    );
}

#[tokio::test]
async fn no_candidate_may_lose_a_case_from_traffic_that_the_live_version_passes() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage.push_suite(json!({ "cases": cases(40) })).await.json_of(200);
    triage
        .add_file("v2", &prompt_file("", "Sort.", "{{ ticket | replace('hello', 'bye') }}"))
        .await;
    let reply = triage.chat(json!({})).await;
    let add = format!(
        "/api/v1/evidence/packages/{}/case",
        reply.header("x-promptgate-package-id").unwrap()
    );

    for (fields, passes) in [
        (json!({}), false),
        (json!({ "expected": "what the live version misses too" }), true),
        (json!({ "mustHold": false }), true),
    ] {
        app.admin.post(&add, fields.clone()).await.json_of(200);
        let run = triage.evaluate("v2").await;
        assert_eq!(run["passed"], passes, "{fields}");
        assert_eq!(run["evidence"]["shortfalls"].to_string().contains("must-hold"), !passes);
    }
}

#[tokio::test]
async fn an_unread_column_beside_a_variable_that_gets_nothing_falls_short() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    triage
        .add_file("v2", &prompt_file("", "Sort.", "{{ customer }}: {{ ticket | default('') }}"))
        .await;
    let row = |n: u8| polite(json!({ "customer": n, "message": "Help" }));
    let run = evaluated(&triage, (0..25).map(row).collect()).await;
    assert_eq!(run["passed"], false);
    assert_mentions(
        text(&run["evidence"]["shortfalls"][0]),
        &["no case gives", "ticket", "message"],
    );
}
