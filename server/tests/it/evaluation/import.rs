//! promptfoo 0.121.20 wrote the fixture: two prompts and five tests, on a scripted provider.
//! The last test has no assertion, and the first prompt fails the second test.

use serde_json::{Value, json};
use server::testing::{Reply, TestApp};

use super::gate::UNMEASURED;
use super::run::stored_cases;
use crate::support::*;

const V2: &str = "Sort the ticket: billing, bug or account.";

fn file() -> Value {
    serde_json::from_str(include_str!("../../fixtures/promptfoo-results.json")).unwrap()
}

/// The fixture, with each row of the second prompt changed.
fn file_with(change: impl Fn(&mut Value)) -> Value {
    let mut file = file();
    let rows = file["results"]["results"].as_array_mut().unwrap();
    rows.iter_mut().filter(|row| row["promptIdx"] == 1).for_each(change);
    file
}

async fn both_versions(app: &TestApp) -> Prompt {
    let triage = Prompt::new(app, "triage");
    triage.add_file("v1", &prompt_file("", "Sort the ticket: billing or bug.", ECHO)).await;
    triage.add_file("v2", &prompt_file("", V2, ECHO)).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    triage.move_to("v2", "SHADOW").await.json_of(200);
    triage
}

async fn import(triage: &Prompt, version: &str, file: Value) -> Reply {
    let fields = json!({ "promptVersion": version, "promptfoo": file });
    triage.post("/api/v1/evaluations/import", fields).await
}

#[tokio::test]
async fn results_are_bound_labelled_and_count_only_if_the_policy_says_so() {
    let app = TestApp::start().await;
    let triage = both_versions(&app).await;
    triage.push_suite(json!({ "policy": { "min-cases": 3 } })).await.json_of(200);

    let run = import(&triage, "v2", file()).await.json_of(201);

    assert_fields(
        &run,
        json!({
            "passed": true, "accepted": false, "model": "openai:chat:small", "caseCount": 4,
            "imported": { "tool": "promptfoo", "rowsWithoutAssertions": 1 },
            "summary": {
                "quality": { "passed": 3, "failed": 0 }, "injection": { "passed": 1 },
                "live": { "wins": 1, "losses": 0 }, "modelLabelled": 1, "costPerCall": null,
            },
        }),
    );
    assert_fields(
        &stored_cases(&app, &run, "only=flipped").await["rows"],
        json!([{ "candidate": { "answer": "account" }, "live": { "answer": "bug" } }]),
    );
    assert_eq!(blockers(triage.canary("v2", 10).await), UNMEASURED);
    let accepting = json!({ "policy": { "min-cases": 3, "accept-imported": true } });
    triage.push_suite(accepting).await.json_of(200);
    triage.canary("v2", 10).await.json_of(200);
    triage.move_to("v2", "ACTIVE").await.json_of(200);
    assert_eq!(app.provider.received().len(), 0);
}

#[tokio::test]
async fn results_are_refused_for_a_bundle_whose_text_differs_in_any_row() {
    let app = TestApp::start().await;
    let triage = both_versions(&app).await;
    for (version, system, user, said) in [
        ("worded", "Sort the ticket: billing, bug or Account.", ECHO, "or Account"),
        ("cut", V2, "{{ ticket | replace('Hello', 'Hi') }}", "test 5"),
        ("renamed", V2, "{{ text }}", "missing variable `text`"),
    ] {
        triage.add_file(version, &prompt_file("", system, user)).await;
        assert_problem(
            import(&triage, version, file()).await,
            422,
            "RESULTS_NOT_FOR_BUNDLE",
            &[said],
        );
    }
    assert_eq!(app.admin.get("/api/v1/evaluations").await.json["evaluations"], json!([]));
}

#[tokio::test]
async fn rows_that_measured_nothing_do_not_count() {
    let app = TestApp::start().await;
    let triage = both_versions(&app).await;
    for assertions in [json!([]), json!([{ "type": "equals", "weight": 0 }])] {
        let empty = file_with(|row| row["testCase"]["assert"] = assertions.clone());
        assert_problem(import(&triage, "v2", empty).await, 422, "RESULTS_UNUSABLE", &["assertion"]);
    }

    let failed = file_with(|row| (row["failureReason"], row["error"]) = (2.into(), "503".into()));
    assert_eq!(import(&triage, "v2", failed).await.json_of(201)["status"], "INCOMPLETE");

    triage.push_suite(json!({ "policy": { "max-p95-latency-ms": 9000 } })).await.json_of(200);
    let cached = file_with(|row| row["response"]["cached"] = true.into());
    let run = import(&triage, "v2", cached).await.json_of(201);
    assert_eq!(run["evidence"]["latencyGateState"], "NOT_VERIFIED");
}

#[tokio::test]
async fn of_several_providers_one_must_be_named() {
    let app = TestApp::start().await;
    let triage = both_versions(&app).await;
    let mut two = file();
    let mut other = file_with(|row| row["provider"] = json!({ "id": "other", "label": "big" }));
    let more = other["results"]["results"].as_array_mut().unwrap();
    two["results"]["results"].as_array_mut().unwrap().append(more);

    assert_problem(import(&triage, "v2", two.clone()).await, 422, "RESULTS_UNUSABLE", &["`big`"]);
    let named = json!({ "promptVersion": "v2", "promptfoo": two, "provider": "big" });
    let run = triage.post("/api/v1/evaluations/import", named).await.json_of(201);
    assert_fields(&run, json!({ "model": "other", "live": null }));
}

#[tokio::test]
async fn an_empty_answer_fails_and_equal_rows_count_once() {
    let app = TestApp::start().await;
    let triage = both_versions(&app).await;
    let silent = file_with(|row| {
        row["response"]["output"] = json!(" ");
        row["testCase"]["assert"] = json!([{ "type": "not-contains", "value": "sorry" }]);
    });
    let run = import(&triage, "v2", silent).await.json_of(201);
    assert_fields(&run["summary"]["quality"], json!({ "passed": 0, "failed": 4 }));

    let mut twice = file();
    let rows = twice["results"]["results"].as_array_mut().unwrap();
    rows.extend(rows.clone());
    let run = import(&triage, "v2", twice).await.json_of(201);
    assert_fields(&run["summary"], json!({ "quality": { "passed": 3 }, "duplicates": 4 }));
}

#[tokio::test]
async fn a_variable_from_a_file_is_named_as_the_cause() {
    let app = TestApp::start().await;
    let triage = both_versions(&app).await;
    let from_file = file_with(|row| row["vars"]["ticket"] = json!("file://ticket.txt"));
    let refusal = import(&triage, "v2", from_file).await.json_of(422).to_string();
    assert!(refusal.contains("the variable `ticket` is file://ticket.txt"), "{refusal}");
}
