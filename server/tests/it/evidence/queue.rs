//! Packages that come faster, or larger, than the sealer's queue.

use std::convert::Infallible;

use axum::body::Body;
use axum::http::Method;
use futures::{StreamExt as _, future, stream};
use serde_json::{Value, json};
use server::testing::{TestApp, completion, eventually};

use super::support::*;
use crate::support::*;

const REFUSE: &str = "evidence: { on-failure: refuse }";

async fn roomy(settings: &str) -> (TestApp, Prompt) {
    let app = TestApp::with_settings(settings).await;
    let triage = Prompt::roomy(&app, "triage").await;
    (app, triage)
}

/// Streams that have each said a word, and never end.
async fn open_streams(app: &TestApp, count: usize, fields: Value) -> Vec<reqwest::Response> {
    app.provider.answer_with(async |request| {
        if request.json["stream"] != true {
            return completion("bug");
        }
        let word = stream::iter([Ok::<_, Infallible>(chunk("so"))]);
        axum::response::Response::new(Body::from_stream(word.chain(stream::pending())))
    });
    let request = json!({
        "model": "prompt/triage",
        "stream": true,
        "promptgate": { "variables": { "ticket": "hello" } },
    });
    let request = bytes::Bytes::from(merged(request, fields).to_string());
    let open = async |_| {
        let call = app.admin.request(Method::POST, "/v1/chat/completions").body(request.clone());
        let mut caller = call.send().await.unwrap().error_for_status().unwrap();
        caller.chunk().await.unwrap();
        caller
    };
    future::join_all((0..count).map(open)).await
}

async fn status_once_settled(app: &TestApp, calls: i64) -> Value {
    eventually("each call to be a package or a gap", async || {
        let status = get(app, "status").await;
        let settled = status["packages"].as_i64()? + status["gaps"].as_i64()?;
        (settled >= calls).then_some(status)
    })
    .await
}

async fn hang_up_together(settings: &str) {
    // The stand-in shares this process, and accepts no connection while the node is busy.
    let patient = "providers: { mock: { kind: openai, base-url: MOCK_URL, connect-timeout: 2m } }";
    let (app, _triage) = roomy(&format!("{settings}\n{patient}")).await;
    let conversation =
        json!({ "messages": [{ "role": "user", "content": "word ".repeat(40_000) }] });
    drop(open_streams(&app, 300, conversation).await);

    assert_fields(&status_once_settled(&app, 300).await, json!({ "packages": 300, "gaps": 0 }));
    let newest = get(&app, "packages?size=1").await;
    assert_eq!(newest["rows"][0]["partial"], true);
}

#[tokio::test(flavor = "multi_thread")]
async fn three_hundred_long_streams_that_are_hung_up_together_leave_three_hundred_packages() {
    hang_up_together("").await;
}

#[tokio::test(flavor = "multi_thread")]
async fn as_many_are_left_under_refuse() {
    hang_up_together(REFUSE).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_photo_whose_package_is_larger_than_the_queue_is_sealed_exported_and_verified() {
    let (app, triage) = roomy(REFUSE).await;
    let url = format!("data:image/jpeg;base64,{}", "QUJD".repeat(6 << 20));
    let photo = json!([{ "type": "image_url", "image_url": { "url": url } }]);

    let reply = triage.chat(json!({ "messages": [{ "role": "user", "content": photo }] })).await;

    assert!(reply.header(PACKAGE_ID).is_some(), "{}", reply.text);
    assert!(app.provider.received().pop().unwrap().text.len() > url.len());
    assert!(Audit::of(&app, "").await.verified().export.len() > 2 * url.len());
}

/// Fills the queue while the database hangs, and returns the answer to one more large call.
async fn call_behind_a_full_queue(settings: &str) -> (u16, usize, Value) {
    let (app, triage) = roomy(settings).await;
    // Short as text, and more than the queue in memory.
    let variables = json!({ "ticket": "hello", "unused": vec![[0]; 200_000] });
    let streams = open_streams(&app, 1, json!({ "promptgate": { "variables": variables } })).await;
    let stall = app.stall_sealing().await;
    drop(streams);
    let hung_up = async || app.admin.get("/metrics").await.text.contains("CANCELLED").then_some(());
    eventually("the hang-up", hung_up).await;

    let before = app.provider.received().len();
    let large = json!([{ "role": "user", "content": "word ".repeat(100_000) }]);
    let reply = triage.chat(json!({ "messages": large })).await;
    assert_eq!(reply.header(PACKAGE_ID), None);
    let calls = app.provider.received().len() - before;
    drop(stall);
    let sealed = async || Some(get(&app, "status").await).filter(|status| status["packages"] == 1);
    (reply.status, calls, eventually("the stream's package", sealed).await["gaps"].clone())
}

#[tokio::test(flavor = "multi_thread")]
async fn a_full_queue_in_an_outage_holds_up_no_answer_and_each_is_a_gap() {
    assert_eq!(call_behind_a_full_queue("").await, (200, 1, json!(1)));
}

#[tokio::test(flavor = "multi_thread")]
async fn under_refuse_a_call_that_gets_no_room_never_reaches_the_provider() {
    assert_eq!(call_behind_a_full_queue(REFUSE).await, (503, 0, json!(0)));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_small_package_gets_room_beside_a_full_queue_of_large_ones() {
    let (app, triage) = roomy("").await;
    let long = json!({ "messages": [{ "role": "user", "content": "word ".repeat(1 << 20) }] });
    let streams = open_streams(&app, 5, long).await;
    let stall = app.stall_sealing().await;
    drop(streams);
    let hung_up =
        async || app.admin.get("/metrics").await.text.contains("CANCELLED\"} 5").then_some(());
    eventually("the hang-ups", hung_up).await;

    let small = tokio::spawn(async move { triage.chat(json!({})).await });
    eventually("the small call", async || app.provider.received().get(5).map(drop)).await;
    drop(stall);
    small.await.unwrap().json_of(200);
    assert_fields(&status_once_settled(&app, 6).await, json!({ "packages": 6, "gaps": 0 }));
}
