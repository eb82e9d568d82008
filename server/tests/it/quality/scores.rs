//! Applications' scores, in our form and in Langfuse's.

use std::time::Duration;

use domain::access::{NewToken, TokenScope};
use serde_json::json;

use super::support::*;
use crate::support::*;

const UNSEALED: &str = "evidence: { full-capture-after-change: 0, sample-percent: 0 }";

fn declared() -> serde_json::Value {
    json!({ "scores": { "thumbs": {}, "stars": { "min": 1, "max": 5 }, "escalated": { "better": "lower" } } })
}

#[tokio::test]
async fn any_answer_takes_a_score_and_a_second_one_replaces_the_first() {
    let it = Watched::live(UNSEALED, declared()).await;
    let (first, second) = (it.ask_as("ada", "one").await, it.ask_as("kim", "two").await);

    it.score(&first, "thumbs", json!(true)).await.json_of(200);
    it.score(&second, "thumbs", json!(1)).await.json_of(200);
    let receipt = it.score(&second, "Thumbs", json!(false)).await.json_of(200);

    assert_fields(
        &receipt,
        json!({ "promptVersion": "v1", "stored": true, "replaced": true, "declared": true }),
    );
    let scores = it.of("v1").await["scores"].take();
    assert_fields(
        &scores,
        json!([{ "name": "thumbs", "source": "APPLICATION", "count": 2, "mean": 0.5 }]),
    );
    assert!((scores[0]["interval"][0].as_f64().unwrap() - 0.0945).abs() < 1e-4);
}

#[tokio::test]
async fn the_report_keeps_to_its_period_and_the_worst_come_first_whichever_way_is_good() {
    let it = Watched::live(UNSEALED, declared()).await;
    for value in [0, 1, 0] {
        it.score(&it.ask_as("ada", "one").await, "escalated", json!(value)).await.json_of(200);
        it.app.advance(Duration::from_hours(10));
    }

    assert_eq!(items(&it.of("v1").await["scores"][0]["points"]).len(), 3);
    let later =
        it.app.admin.get("/api/v1/quality?promptKey=triage&from=2026-01-01T10:00:00Z").await.json;
    assert_fields(&later["versions"], json!([{ "scores": [{ "count": 2, "mean": 0.5 }] }]));
    let elsewhere =
        it.app.admin.get("/api/v1/quality?promptKey=triage&registryScope=staging").await.json;
    assert_fields(&elsewhere["versions"], json!([{ "state": "ACTIVE", "scores": [] }]));
    let worst =
        it.app.admin.get("/api/v1/quality/answers?promptKey=triage&name=escalated").await.json;
    assert_fields(
        &worst["answers"],
        json!([{ "value": 1.0, "comment": "my remark", "packageId": null }, {}, {}]),
    );
}

#[tokio::test]
async fn a_bad_score_is_refused_by_its_cause() {
    let it = Watched::live("", declared()).await;
    let answer = it.ask_as("ada", "one").await;
    let good = json!({ "requestId": request_id(&answer), "name": "stars", "value": 3 });
    for (fields, code, said) in [
        (json!({ "requestId": "req1.abc.def" }), "INVALID_REQUEST_ID", "did not issue"),
        (json!({ "value": "3" }), "INVALID_INPUT", "expected a number"),
        (json!({ "value": null }), "INVALID_INPUT", "expected a number"),
        (json!({ "value": 6 }), "SCORE_OUT_OF_RANGE", "1 to 5"),
        (json!({ "name": "size", "value": 1e300 }), "SCORE_OUT_OF_RANGE", "size"),
        (json!({ "name": "" }), "INVALID_INPUT", "is no name"),
        (json!({ "name": "a\u{0}b" }), "INVALID_INPUT", "is no name"),
        (json!({ "comment": "a".repeat(2001) }), "INVALID_INPUT", "2000 characters"),
    ] {
        assert_problem(
            it.app.admin.post("/api/v1/scores", merged(good.clone(), fields)).await,
            422,
            code,
            &[said],
        );
    }
    let grant = NewToken {
        prompt_keys: vec!["other".parse().unwrap()],
        ..NewToken::unrestricted(TokenScope::Runtime)
    };
    assert_eq!(it.app.token("admin", grant).await.post("/api/v1/scores", good).await.status, 403);
    assert_eq!(it.of("v1").await["scores"], json!([]));

    for number in 0..50 {
        it.score(&answer, &format!("name-{number}"), json!(number)).await.json_of(200);
    }
    assert_problem(
        it.score(&answer, "one-more", json!(1)).await,
        422,
        "TOO_MANY_SCORE_NAMES",
        &["50"],
    );
    it.score(&answer, "name-7", json!(1)).await.json_of(200);
    it.score(&answer, "thumbs", json!(1)).await.json_of(200);
}

#[tokio::test]
async fn langfuses_forms_store_the_good_scores_and_name_the_others() {
    let it = Watched::live("", declared()).await;
    let answer = it.ask_as("ada", "one").await;
    let by_trace = json!({ "name": "thumbs", "value": 1.0, "dataType": "BOOLEAN", "traceId": request_id(&answer) });
    let by_metadata = json!({ "name": "stars", "value": 4, "traceId": "0af7", "metadata": { "requestId": request_id(&answer) } });
    let as_text = merged(by_trace.clone(), json!({ "value": "good", "dataType": "CATEGORICAL" }));
    let post =
        async |route: &str, body| it.app.admin.post(&format!("/api/public/{route}"), body).await;

    post("scores", json!([by_trace])).await.json_of(202);
    post("scores", by_trace).await.json_of(200);
    assert_fields(
        &post("scores", json!([as_text, { "name": "thumbs", "value": 1 }])).await.json_of(207),
        json!({ "accepted": 0, "rejected": 2, "errors": [{ "message": "value: expected a number, or true or false" }, {}] }),
    );
    let batch = json!([{ "id": "a", "type": "score-create", "body": by_metadata }, { "id": "b", "type": "trace-create" }]);
    assert_fields(
        &post("ingestion", json!({ "batch": batch })).await.json_of(207),
        json!({ "successes": [{ "id": "a", "status": 201 }], "errors": [{ "id": "b", "status": 400 }] }),
    );

    assert_fields(
        &it.of("v1").await["scores"],
        json!([{ "name": "stars", "mean": 4.0 }, { "name": "thumbs", "count": 1 }]),
    );
}

#[tokio::test]
async fn monitors_score_an_answer_that_an_application_reports() {
    let it = Watched::live("", by_check()).await;
    let request = json!({ "promptKey": "triage", "variables": { "ticket": "hello" } });
    let rendered = it.app.admin.post("/api/v1/render", request.clone()).await.json_of(200);

    let report = json!({ "requestId": rendered["requestId"], "request": request, "messages": rendered["messages"], "answer": "wrong" });
    it.app.admin.post("/api/v1/evidence", report).await.json_of(200);

    assert_eq!(it.scored("v1", 1).await["mean"], 0.0);
}
