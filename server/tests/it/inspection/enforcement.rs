use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use serde_json::{Value, json};
use server::testing::{Reply, TestApp, completion};

use super::support::*;
use crate::support::*;

const RESULT: &str = "x-promptgate-minimum-action-result";
const PAY: &str = r#"{"action":"PAY"}"#;
const ASK: &str = r#"{"action":"ASK"}"#;
const FALLBACK: &str = r#"{"action":"REVIEW"}"#;

/// The model answers `first`, and `second` to a retry. None is a provider's error.
async fn ruled(mode: &str, first: &'static str, second: Option<&'static str>) -> (TestApp, Prompt) {
    let unsampled = "evidence: { full-capture-after-change: 0, sample-percent: 0 }";
    let app = TestApp::with_settings(&format!("{BY_HAND}\n{unsampled}")).await;
    let rules = format!(
        "minimum-actions: {{ mode: {mode}, field: action, order: [PAY, ASK, REVIEW], \
         fallback: {{ action: REVIEW }}, rules: {{ large: {{ code: LARGE, when: total > 100, action: ASK }} }} }}"
    );
    let prompt = orders(&app, &rules).await;
    app.provider.answer_with(move |asked| async move {
        let said = if asked.last_message().contains("LARGE") { second } else { Some(first) };
        said.map_or(StatusCode::BAD_GATEWAY.into_response(), completion)
    });
    (app, prompt)
}

fn order(total: u32, more: Value) -> Value {
    merged(
        json!({ "model": "prompt/orders", "promptgate": { "variables": { "total": total } } }),
        more,
    )
}

async fn package(app: &TestApp, reply: &Reply) -> Value {
    let id = reply.header("x-promptgate-package-id").ok_or(reply).unwrap();
    app.admin.get(&format!("/api/v1/evidence/packages/{id}")).await.json_of(200)["package"].take()
}

#[tokio::test]
async fn an_answer_below_the_minimum_gets_one_retry_and_then_the_fallback() {
    for (first, second, delivered, result, calls) in [
        (ASK, None, ASK, "MET", 1),
        (PAY, Some(ASK), ASK, "MET_ON_RETRY", 2),
        ("Gladly!", Some(PAY), FALLBACK, "FALLBACK", 2),
        (PAY, None, FALLBACK, "FALLBACK", 2),
    ] {
        let (app, prompt) = ruled("ENFORCE", first, second).await;
        let reply = prompt.chat(order(250, json!({}))).await;
        assert_eq!(reply.json["choices"][0]["message"]["content"], delivered, "{}", reply.text);
        assert_eq!(reply.header("x-promptgate-minimum-action"), Some("ASK"));
        let received = app.provider.received();
        assert_eq!((reply.header(RESULT), received.len()), (Some(result), calls));

        let sealed = package(&app, &reply).await;
        assert_fields(
            &sealed,
            json!({
                "outcome": { "minimumAction": { "floor": "ASK", "rules": ["LARGE"], "result": result } },
                "content": { "request": received[0].text, "answerText": delivered },
            }),
        );
        assert_eq!(
            sealed["content"]["retry"]["request"].as_str(),
            received.get(1).map(|it| &*it.text)
        );
        inspect(&app).await;
        assert_eq!(verdict(&app, text(&sealed["packageId"])).await, "PASS");
    }
}

#[tokio::test]
async fn a_stream_is_held_back_until_its_answer_is_checked() {
    let (app, _) = ruled("ENFORCE", PAY, Some(ASK)).await;
    for (route, last) in [("/v1/chat/completions", "[DONE]"), ("/v1/messages", "message_stop")] {
        let reply = app.admin.post(route, order(250, json!({ "stream": true }))).await;
        assert_eq!(reply.header("content-type"), Some("text/event-stream"));
        assert_mentions(&reply.text, &["ASK", ": x-promptgate-package-id: PKG-"]);
        assert_mentions(reply.text.trim_end().lines().last().unwrap(), &[last]);
        assert!(!reply.text.contains("PAY"), "{}", reply.text);
    }
    assert!(app.provider.received().iter().all(|asked| asked.json["stream"].is_null()));
}

#[tokio::test]
async fn several_choices_cannot_slip_past_the_minimum() {
    let (app, prompt) = ruled("ENFORCE", PAY, None).await;
    assert_eq!(prompt.chat(order(250, json!({ "n": 2 }))).await.status, 422);
    assert!(app.provider.received().is_empty());
}

#[tokio::test]
async fn observing_changes_no_answer_and_records_the_violation() {
    let (app, prompt) = ruled("OBSERVE", PAY, Some(ASK)).await;
    let reply = prompt.chat(order(250, json!({}))).await;
    assert_eq!(reply.json["choices"][0]["message"]["content"], PAY);
    let ruling = json!({ "mode": "OBSERVE", "result": "MINIMUM_ACTION_VIOLATION" });
    assert_fields(&package(&app, &reply).await["outcome"]["minimumAction"], ruling);
    inspect(&app).await;
    assert_eq!(
        get(&app, "overview").await["minimumActions"],
        json!({ "MINIMUM_ACTION_VIOLATION": 1 })
    );
    for (result, count) in [("MINIMUM_ACTION_VIOLATION", 1), ("MET", 0)] {
        assert_eq!(get(&app, &format!("packages?minimumAction={result}")).await["total"], count);
    }
    assert_eq!(app.provider.received().len(), 1);
}

#[tokio::test]
async fn a_request_on_which_no_rule_fires_is_left_alone() {
    let (_app, prompt) = ruled("ENFORCE", PAY, Some(ASK)).await;
    let reply = prompt.chat(order(5, json!({}))).await;
    assert_eq!(reply.json["choices"][0]["message"]["content"], PAY);
    assert_eq!((reply.header(RESULT), reply.header("x-promptgate-package-id")), (None, None));
}
