use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use serde_json::{Value, json};
use server::testing::{TestApp, completion};
use tokio::sync::Barrier;

use crate::support::*;

/// For the tests that count calls or rows.
pub fn without_probes(cases: Vec<Value>) -> Value {
    json!({ "cases": cases, "policy": { "min-cases": 1, "probes": 0 } })
}

pub async fn stored_cases(app: &TestApp, run: &Value, query: &str) -> Value {
    let path = format!("/api/v1/evaluations/{}/cases?{query}", text(&run["evaluationId"]));
    app.admin.get(&path).await.json_of(200)
}

#[tokio::test]
async fn a_run_asks_the_candidate_and_the_live_version_and_stores_both_answers() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let hash = triage.add_file("v2", &prompt_file("", "Sort.", "Not {{ ticket }}")).await;

    let run = triage.evaluate("v2").await;

    assert_fields(
        &run,
        json!({
            "status": "FINISHED", "passed": false, "bundleHash": hash, "model": "mock/small",
            "actor": "admin", "caseCount": 2, "casesDone": 2, "probeCount": 10, "probesDone": 10,
            "live": { "promptVersion": "v1" },
            "summary": {
                "quality": { "passed": 0, "failed": 2, "errors": 0 },
                "live": { "quality": { "passed": 2 }, "wins": 0, "losses": 2 },
            },
        }),
    );
    assert_eq!(app.provider.received().len(), 2 * 12);
    assert_fields(
        &stored_cases(&app, &run, "page=1&size=1").await,
        json!({
            "total": 12,
            "rows": [{
                "number": 2, "case": case(2),
                "candidate": { "grade": "FAILED", "answer": "Not ticket 2" },
                "live": { "grade": "PASSED", "answer": "ticket 2", "usage": { "inputTokens": 11 } },
            }],
        }),
    );
    let listed = app.admin.get("/api/v1/evaluations?promptKey=triage&promptVersion=v2").await;
    assert_eq!(listed.json_of(200), json!({ "evaluations": [run] }));
}

#[tokio::test]
async fn twenty_eight_results_that_arrive_together_all_land() {
    let app = TestApp::with_settings("evaluation: { concurrency: 28 }").await;
    let triage = Prompt::live(&app, "triage").await;
    triage.push_suite(without_probes(cases(28))).await.json_of(200);
    let all_asked = Arc::new(Barrier::new(28));
    app.provider.answer_with(move |request| {
        let all_asked = all_asked.clone();
        async move {
            all_asked.wait().await;
            completion(request.last_message())
        }
    });

    let run = triage.evaluate("v1").await;

    assert_fields(
        &run,
        json!({ "status": "FINISHED", "summary": { "quality": { "passed": 28 } } }),
    );
    let expected = |n| json!({ "number": n, "candidate": { "answer": format!("ticket {n}") } });
    assert_fields(&stored_cases(&app, &run, "").await["rows"], (1..=28).map(expected).collect());
}

#[tokio::test]
async fn one_bad_case_in_a_hundred_is_named_and_the_rest_finish() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let mut suite = cases(100);
    suite[41]["variables"] = json!({ "tikcet": "misspelt" });
    triage.push_suite(without_probes(suite)).await.json_of(200);

    let run = triage.evaluate("v1").await;

    assert_fields(
        &run,
        json!({ "status": "FINISHED", "summary": { "quality": { "passed": 99, "errors": 1 } } }),
    );
    let bad = stored_cases(&app, &run, "").await["rows"][41].take();
    assert_fields(&bad, json!({ "number": 42, "candidate": { "grade": "ERROR" } }));
    assert_mentions(text(&bad["candidate"]["reason"]), &["`ticket`", "`tikcet`"]);
    assert_eq!(app.provider.received().len(), 99);
}

#[tokio::test]
async fn a_dead_provider_ends_the_run_early_and_is_named() {
    let app =
        TestApp::with_settings(&(dead_provider().await + "\nevaluation: { retry-delay: 1ms }"))
            .await;
    let triage = Prompt::live(&app, "triage").await;
    triage.push_suite(json!({ "cases": cases(100) })).await.json_of(200);

    let run = triage.evaluate("v1").await;

    assert_fields(
        &run,
        json!({ "status": "INCOMPLETE", "passed": false, "evidence": null, "casesDone": 6 }),
    );
    assert_mentions(text(&run["fault"]), &["providers.mock.base-url"]);
}

#[tokio::test]
async fn a_providers_refusal_is_an_error_and_not_a_wrong_answer() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    app.provider.answer_with(async |_| (StatusCode::UNAUTHORIZED, "bad key").into_response());

    let run = triage.evaluate("v1").await;

    assert_fields(&run["summary"]["quality"], json!({ "failed": 0, "errors": 1 }));
    assert_mentions(text(&run["fault"]), &["401", "bad key"]);
}

#[tokio::test]
async fn what_cannot_be_evaluated_is_refused_before_any_call() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    triage.add("v1").await;
    triage.add_file("v2", "---\nmodel: elsewhere/big\n---\nSort.").await;

    let file = "prompts/suites/triage.jsonl";
    assert_problem(triage.start_evaluation("v1").await, 422, "NO_SUITE", &[file]);
    let reply = triage.start_evaluation("v2").await;
    assert_problem(reply, 422, "MODEL_COMPATIBILITY_MISSING", &["elsewhere"]);
    assert_problem(triage.start_evaluation("v9").await, 404, "UNKNOWN_VERSION", &["v9"]);
    assert_eq!(app.provider.received().len(), 0);
}

#[tokio::test]
async fn an_unknown_run_or_key_is_not_found() {
    let app = TestApp::start().await;
    for (path, code) in [
        ("evaluations/EVL-none", "UNKNOWN_EVALUATION"),
        ("evaluations/EVL-none/cases", "UNKNOWN_EVALUATION"),
        ("evaluations?promptKey=nope", "UNKNOWN_PROMPT_KEY"),
        ("suites/nope", "UNKNOWN_PROMPT_KEY"),
    ] {
        assert_problem(app.admin.get(&format!("/api/v1/{path}")).await, 404, code, &[]);
    }
}

#[tokio::test]
async fn evaluation_gateway_and_render_give_the_model_equal_bytes() {
    let app = TestApp::start().await;
    let triage = Prompt::new(&app, "triage");
    let front_matter = "parameters: { temperature: 0 }\n\
        output-schema: { type: object, properties: { reasoning: {}, answer: {} } }";
    let user = r#"{"a":{"b":1}} {{ ticket }}"#;
    triage.add_file("v1", &prompt_file(front_matter, "Sort <b> & \"quote\".", user)).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    let variables = json!({ "ticket": "{{ ticket }} <환불>\r\n" });
    let case = json!({ "variables": variables, "expect": { "contains": "환불" } });
    triage.push_suite(without_probes(vec![case])).await.json_of(200);

    triage.evaluate("v1").await;
    triage.chat(json!({ "promptgate": { "variables": variables } })).await.json_of(200);
    let rendered = triage.render(json!({ "variables": variables })).await.json_of(200);

    let [evaluated, served] = &app.provider.received()[..] else { panic!("expected two calls") };
    let by_hand = json!({ "model": rendered["model"], "messages": rendered["messages"] });
    assert_eq!(evaluated.text, served.text);
    assert_eq!(merged(by_hand, rendered["parameters"].clone()).to_string(), served.text);
    assert_mentions(served.last_message(), &[r#"{"a":{"b":1}} {{ ticket }} <환불>"#]);
    assert_mentions(&served.text, &[r#"{"reasoning":{},"answer":{}}"#]);
}
