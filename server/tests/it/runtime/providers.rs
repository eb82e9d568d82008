//! What real providers refuse, and the failures that they send as a success.

use axum::Json;
use axum::http::Method;
use serde_json::json;
use server::testing::{Reply, TestApp};

use crate::support::*;

#[tokio::test]
async fn a_failure_inside_a_200_reaches_callers_and_evidence_as_one() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let half =
        json!({ "choices": [{ "message": { "content": "Your" }, "finish_reason": "error" }] });
    for (body, status, said, code) in [
        (json!({ "error": { "code": 429, "message": "busy" } }), 429, "busy", "PROVIDER_ERROR"),
        (half, 502, "`error`", "PROVIDER_ERROR"),
        (json!({ "choices": [] }), 502, "unusable", "PROVIDER_BAD_ANSWER"),
    ] {
        app.provider.answer_with(move |_| std::future::ready(Json(body.clone())));
        let ours = json!({ "variables": { "ticket": "t" } });
        let request = json!({ "model": "prompt/triage", "promptgate": ours });
        for reply in [triage.chat(json!({})).await, app.admin.post("/v1/messages", request).await] {
            let id = reply.header("x-promptgate-package-id").unwrap().to_owned();
            assert_mentions(text(&reply.json_of(status)["error"]["message"]), &[said]);
            let sealed = app.admin.get(&format!("/api/v1/evidence/packages/{id}")).await;
            assert_eq!(sealed.json_of(200)["package"]["outcome"]["error"], code);
        }
    }
}

#[tokio::test]
async fn the_right_text_passes_no_evaluation_if_it_ended_in_a_failure() {
    let app = TestApp::with_settings("evaluation: { retries: 0 }").await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;
    app.provider.answer_with(async |request| {
        let message = json!({ "content": request.last_message() });
        Json(json!({ "choices": [{ "message": message, "finish_reason": "error" }] }))
    });
    let run = triage.evaluate("v2").await;
    assert_ne!(run["passed"], true);
    assert_mentions(&run.to_string(), &["ended in `error`"]);
}

#[tokio::test]
async fn the_output_limit_goes_under_the_name_that_the_provider_takes() {
    let names = ["max_tokens", "max_completion_tokens"];
    for (wanted, other) in [(names[0], names[1]), (names[1], names[0])] {
        let provider = format!("kind: openai, base-url: MOCK_URL, max-tokens-field: {wanted}");
        let app = TestApp::with_settings(&format!("providers: {{ mock: {{ {provider} }} }}")).await;
        let triage = Prompt::live(&app, "triage").await;
        for given in names {
            triage.chat(json!({ given: 50 })).await.json_of(200);
            let sent = app.provider.received().pop().unwrap().json;
            assert_eq!((sent[wanted].as_u64(), sent.get(other)), (Some(50), None));
        }
    }
}

#[tokio::test]
async fn anthropic_is_never_sent_a_request_without_a_message() {
    let app =
        TestApp::with_settings("providers: { mock: { kind: anthropic, base-url: MOCK_URL } }")
            .await;
    let triage = Prompt::new(&app, "triage");
    let file = prompt_file("", ECHO, "").replace("=== USER ===", "");
    triage.add_file("v1", &file).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);
    let refusal = triage.chat(json!({})).await.json_of(422);
    assert_mentions(text(&refusal["error"]["message"]), &["`messages`", "USER section"]);
    assert!(app.provider.received().is_empty());
}

#[tokio::test]
async fn a_number_that_would_reach_the_model_rounded_is_refused_by_name() {
    let app = TestApp::start().await;
    Prompt::live(&app, "triage").await;
    for (ticket, seed, field) in
        [("89310410106543789301", "1", "variables.ticket"), ("1", "1234567890123456789012", "seed")]
    {
        let body = format!(
            r#"{{"model":"prompt/triage","seed":{seed},"promptgate":{{"variables":{{"ticket":{ticket}}}}}}}"#
        );
        let reply = Reply::to(app.admin.request(Method::POST, "/v1/chat/completions").body(body));
        assert_mentions(text(&reply.await.json_of(400)["error"]["message"]), &[field, "quotes"]);
    }
    assert!(app.provider.received().is_empty());
}
