//! Faults that other gateways have had, seen from both ends of a real call.

use axum::Json;
use serde_json::{Value, json};
use server::testing::{TestApp, eventually};

use crate::support::*;

#[tokio::test]
async fn two_users_on_two_dates_share_the_marked_block_and_a_callers_mark_stays_put() {
    let app =
        TestApp::with_settings("providers: { mock: { kind: anthropic, base-url: MOCK_URL } }")
            .await;
    app.provider.answer_with(async |_| Json(json!({ "content": [], "stop_reason": "end_turn" })));
    let triage = Prompt::new(&app, "triage");
    let system = "Rules.\n__GEODE_PROMPT_CACHE_BOUNDARY__\n{{ user }} on {{ date }}";
    triage.add_file("v1", &prompt_file("", system, "Go.")).await;
    triage.move_to("v1", "ACTIVE").await.json_of(200);

    let plain = |text: &str| json!({ "type": "text", "text": text });
    let marked = |text| merged(plain(text), json!({ "cache_control": { "type": "ephemeral" } }));
    for (user, date) in [("u1", "Monday"), ("u2", "Friday")] {
        let own = [marked("A long file"), plain("A question")];
        let request = json!({
            "messages": [{ "role": "assistant", "content": "Yes?" }, { "role": "user", "content": own }],
            "promptgate": { "variables": { "user": user, "date": date } },
        });
        triage.chat(request).await.json_of(200);
        let sent = app.provider.received().pop().unwrap().json;
        assert_eq!(sent["system"], json!([marked("Rules."), plain(&format!("{user} on {date}"))]));
        assert_eq!(items(&sent["messages"]).last().unwrap()["content"], json!(own));
    }
}

#[tokio::test]
async fn a_tool_fragment_without_an_id_reaches_the_caller_before_the_next_exists() {
    let app = TestApp::start().await;
    Prompt::live(&app, "triage").await;
    let mut stream = OpenStream::of(&app, "triage").await;
    for call in [
        json!({ "index": 0, "id": "c1", "function": { "name": "find", "arguments": "" } }),
        json!({ "index": 0, "function": { "arguments": "{\"id\":" } }),
        json!({ "index": 0, "function": { "arguments": "7}" } }),
    ] {
        let piece = json!({ "choices": [{ "index": 0, "delta": { "tool_calls": [call] } }] });
        let event = format!("data: {piece}\n\n");
        stream.say(event.clone());
        assert_eq!(stream.hear().await, event);
    }
}

/// The package of a stream that says two chunks, and then `ending`.
async fn sealed_after(ending: &str) -> Value {
    let app = TestApp::start().await;
    Prompt::live(&app, "triage").await;
    let stream = OpenStream::of(&app, "triage").await;
    stream.say(chunk("one") + &chunk("two") + ending);
    stream.provider.close_channel();
    stream.rest().await;
    let id = eventually("the package", async || {
        let page = app.admin.get("/api/v1/evidence/packages").await.json_of(200);
        page["rows"][0]["packageId"].as_str().map(str::to_owned)
    })
    .await;
    app.admin.get(&format!("/api/v1/evidence/packages/{id}")).await.json_of(200)["package"].take()
}

#[tokio::test]
async fn the_evidence_of_a_stream_that_breaks_off_is_marked_partial() {
    for (ending, outcome) in [
        ("", json!({ "partial": true, "error": "PROVIDER_STREAM_BROKEN" })),
        ("data: [DONE]\n\n", json!({ "partial": false, "error": null })),
    ] {
        let expected = json!({ "outcome": outcome, "content": { "answerText": "onetwo" } });
        assert_fields(&sealed_after(ending).await, expected);
    }
}
