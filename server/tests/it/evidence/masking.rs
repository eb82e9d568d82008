//! `evidence.mask`, from a request to the inspector.

use domain::evidence::commitment;
use serde_json::{Value, json};

use super::support::*;
use crate::support::*;

const MASKS: &str = "evidence: { mask: [email, phone, card, kr-rrn, { regex: 'ORD-[0-9]+' }] }";
const SAID: &str = "I am kim@example.com,\n010-1234-5678. Card 4111 1111 1111 1111, ORD-77";

fn outcome<'a>(inspection: &'a Value, check: &str) -> [&'a Value; 3] {
    let tally = items(&inspection["checks"]).iter().find(|it| it["checkCode"] == check).unwrap();
    ["matched", "mismatched", "unverifiable"].map(|count| &tally[count])
}

#[tokio::test]
async fn matches_are_replaced_before_anything_is_stored_and_the_original_can_be_proved() {
    let (app, triage) = live(MASKS).await;
    let reply = ask(&triage, SAID, json!({ "userId": "kim@example.com" })).await;
    assert_eq!(reply.json["choices"][0]["message"]["content"], SAID);
    let (id, request) =
        (reply.header(PACKAGE_ID).unwrap(), reply.header("x-promptgate-request-id"));
    let score = json!({ "requestId": request, "name": "thumbs", "value": 0, "comment": SAID });
    app.admin.post("/api/v1/scores", score).await.json_of(200);

    let package = &view(&app, id).await["package"];
    assert_eq!(package["content"]["answerText"], "I am [email],\n[phone]. Card [card], [masked]");
    assert_fields(&package["outcome"], json!({ "decision": null, "decisionMasked": true }));
    let sent = &app.provider.received()[0].text;
    assert_eq!(
        package["masked"]["request"],
        json!(commitment(text(&package["masked"]["salt"]), sent))
    );

    let export = Audit::of(&app, "").await.verified().export;
    for known in ["kim@example.com", "1234-5678", "4111 1111", "ORD-77"] {
        assert!(!export.contains(known), "{known}");
        assert_eq!(app.database.tables_with(known).await, [""; 0]);
    }
    assert_eq!(
        post(&app, "erasures", json!({ "userId": "kim@example.com" })).await.json["erased"],
        1
    );
}

#[tokio::test]
async fn a_check_that_masking_makes_impossible_is_unverifiable_and_the_others_stand() {
    let (app, triage) = live(MASKS).await;
    let inspect = async |ticket: &str| {
        let id = ask(&triage, ticket, json!({})).await.header(PACKAGE_ID).unwrap().to_owned();
        app.admin.get(&format!("/api/v1/prompt-inspection/packages/{id}")).await.json_of(200)
    };
    let (masked, whole) = (inspect(SAID).await, inspect("hello").await);
    assert_eq!(outcome(&masked, "RENDER_MATCH"), [0, 0, 1]);
    assert_eq!(outcome(&masked, "SECRET_EXPOSURE"), [0, 0, 2]);
    assert_eq!(outcome(&masked, "SEAL_INTEGRITY"), [3, 0, 0]);
    assert_eq!(outcome(&whole, "RENDER_MATCH"), [2, 0, 0]);
}

#[tokio::test]
async fn a_masked_request_is_not_replayed() {
    let (app, triage) = live(MASKS).await;
    triage.add("v2").await;
    for ticket in [SAID, "hello"] {
        ask(&triage, ticket, json!({})).await.json_of(200);
    }
    let replay = triage.post("/api/v1/replays", json!({ "candidate": "v2" })).await.json_of(202);
    let path = format!("/api/v1/replays/{}", text(&replay["replayId"]));
    let done = server::testing::eventually("the replay to end", async || {
        Some(app.admin.get(&path).await.json).filter(|it| it["status"] != "RUNNING")
    });
    assert_fields(&done.await, json!({ "answered": 1, "skipped": 1 }));
}

#[tokio::test]
async fn a_stream_that_splits_a_match_among_its_events_is_not_kept() {
    let (app, triage) = live(MASKS).await;
    app.provider.answer_with(async |_| {
        let piece = |delta: Value| format!("data: {}\n\n", json!({ "choices": [delta] }));
        let pieces = ["Write to kim@exa", "mple.com"]
            .map(|text| piece(json!({ "index": 0, "delta": { "content": text } })));
        let end = piece(json!({ "index": 0, "delta": {}, "finish_reason": "stop" }));
        let body = format!("{}{end}data: [DONE]\n\n", pieces.concat());
        axum::response::IntoResponse::into_response(([("content-type", "text/event-stream")], body))
    });
    let events = triage.chat(json!({ "stream": true })).await.text;
    let content = &view(&app, id_in_stream(&events).unwrap()).await["package"]["content"];
    assert_fields(content, json!({ "answer": "[masked]", "answerText": "Write to [email]" }));
}

#[tokio::test]
async fn an_address_in_the_prompts_own_text_is_not_masked() {
    let app = server::testing::TestApp::with_settings(MASKS).await;
    let help = Prompt::new(&app, "help");
    help.add_file("v1", &prompt_file("", "Refer to help@shop.example.", ECHO)).await;
    help.move_to("v1", "ACTIVE").await.json_of(200);
    let package = view(&app, &seal(&help, json!({})).await).await["package"].take();
    assert_eq!(package["masked"], Value::Null);
    assert_mentions(text(&package["content"]["request"]), &["help@shop.example"]);
}
