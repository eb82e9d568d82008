use axum::http::Method;
use futures::{StreamExt as _, stream};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp, completion, eventually};
use tokio::sync::watch;

use crate::support::*;

const MIB: usize = 1 << 20;
/// Large requests work in 14 MiB of it.
const BUDGET: &str = "limits: { memory-bytes: 33554432 }";

fn asking(ticket: impl Into<Value>) -> Value {
    json!({ "promptgate": { "variables": { "ticket": ticket.into() } } })
}

async fn reserved(app: &TestApp) -> usize {
    let metrics = app.admin.get("/metrics").await.text;
    let line = metrics.lines().find_map(|line| line.strip_prefix("promptgate_reserved_bytes "));
    line.unwrap().parse().unwrap()
}

/// A call of 2 MB that the provider does not answer until the sender says so.
async fn crowded() -> (TestApp, Prompt, watch::Sender<bool>, tokio::task::JoinHandle<Reply>) {
    let app = TestApp::with_settings(BUDGET).await;
    let prompt = Prompt::roomy(&app, "triage").await;
    let (release, released) = watch::channel(false);
    app.provider.answer_with(move |request| {
        let mut released = released.clone();
        async move {
            drop(released.wait_for(|go| *go || request.text.len() < MIB).await);
            completion("ok")
        }
    });
    let caller = prompt.clone();
    let call = tokio::spawn(async move { caller.chat(asking("a".repeat(2 * MIB))).await });
    eventually("the call", async || app.provider.received().pop()).await;
    (app, prompt, release, call)
}

#[tokio::test]
async fn a_large_request_is_refused_while_small_ones_and_the_admin_api_go_on() {
    let (app, prompt, release, call) = crowded().await;
    let (large, small, board) = tokio::join!(
        prompt.chat(asking("b".repeat(2 * MIB))),
        prompt.chat(asking("hello")),
        prompt.report("/bundles", ""),
    );
    assert_eq!((large.status, large.header("retry-after")), (503, Some("1")));
    assert_eq!(large.json["error"]["code"], "OVERLOADED");
    assert_eq!([small.status, board.status], [200, 200]);

    release.send(true).unwrap();
    call.await.unwrap().json_of(200);
    prompt.chat(asking("b".repeat(2 * MIB))).await.json_of(200);
    assert_eq!(reserved(&app).await, 0);
    assert_eq!(app.provider.received().len(), 3);
    let health = eventually("the counts", async || {
        let health = prompt.report("/health", "").await.json_of(200)["versions"]["v1"].take();
        (health["calls"] == 3).then_some(health)
    });
    assert_fields(&health.await, json!({ "requests": 3, "failedCalls": 0 }));
}

#[tokio::test]
async fn json_that_is_small_as_text_reserves_what_it_builds() {
    let (_app, prompt, _release, _call) = crowded().await;
    let refused = prompt
        .post("/api/v1/render", json!({ "variables": { "ticket": vec![json!({}); 10_000] } }))
        .await;
    assert_eq!(refused.header("retry-after"), Some("1"));
    assert_problem(refused, 503, "OVERLOADED", &["limits.memory-bytes"]);
    prompt
        .post("/api/v1/render", json!({ "variables": { "ticket": "{},".repeat(10_000) } }))
        .await
        .json_of(200);
}

#[tokio::test]
async fn a_request_that_is_larger_than_the_budget_runs_alone_whether_or_not_it_tells_its_length() {
    let app = TestApp::with_settings(BUDGET).await;
    let prompt = Prompt::roomy(&app, "triage").await;
    app.provider.answer_with(async |_| completion("ok"));
    let ticket = "a".repeat(7 * MIB);
    prompt.chat(asking(&*ticket)).await.json_of(200);

    let body = merged(asking(&*ticket), json!({ "model": "prompt/triage" })).to_string();
    let pieces: Vec<_> =
        body.as_bytes().chunks(50_000).map(|it| std::io::Result::Ok(it.to_vec())).collect();
    let request = app.admin.request(Method::POST, "/v1/chat/completions");
    Reply::to(request.body(reqwest::Body::wrap_stream(stream::iter(pieces)))).await.json_of(200);
    assert!(app.provider.received().iter().all(|it| it.last_message() == ticket));
}

#[tokio::test]
async fn a_caller_who_hangs_up_keeps_its_part_until_its_package_is_stored() {
    let (app, _prompt, _release, call) = crowded().await;
    let stalled = app.stall_sealing().await;
    call.abort();
    eventually("the call to end", async || {
        app.node.telemetry.metrics().unwrap().contains("CANCELLED").then_some(())
    })
    .await;
    assert!(reserved(&app).await > 4 * MIB);
    drop(stalled);
    eventually("its part", async || (reserved(&app).await == 0).then_some(())).await;
    assert_eq!(app.admin.get("/api/v1/evidence/status").await.json["packages"], 1);
}

#[tokio::test]
async fn an_open_stream_keeps_only_what_it_still_holds() {
    let app = TestApp::with_settings("evidence: { capture-enabled: false }").await;
    Prompt::roomy(&app, "triage").await;
    app.provider.answer_with(async |_| {
        axum::body::Body::from_stream(stream::pending::<std::io::Result<String>>())
    });
    let body = merged(asking("a".repeat(MIB)), json!({ "model": "prompt/triage", "stream": true }));
    let open =
        app.admin.request(Method::POST, "/v1/chat/completions").json(&body).send().await.unwrap();
    assert_eq!((open.status().as_u16(), reserved(&app).await), (200, 48 << 10));
}

#[tokio::test]
async fn a_long_prompt_counts_though_its_caller_sends_little() {
    let app = TestApp::start().await;
    let (prompt, file) =
        (Prompt::new(&app, "triage"), prompt_file("", &"Sort. ".repeat(30_000), ECHO));
    prompt.add_file("v1", &file).await;
    prompt.move_to("v1", "ACTIVE").await.json_of(200);
    let _open = OpenStream::of(&app, "triage").await;
    assert!(reserved(&app).await > 2 * file.len());
}

#[tokio::test]
async fn an_upload_that_stalls_holds_room_for_its_start_and_not_for_all_that_it_declares() {
    let app = TestApp::start().await;
    let prompt = Prompt::roomy(&app, "triage").await;
    let never_ends = stream::iter([std::io::Result::Ok("{")]).chain(stream::pending());
    let upload =
        app.admin.request(Method::POST, "/v1/chat/completions").header("content-length", 64 * MIB);
    let _stalled = tokio::spawn(upload.body(reqwest::Body::wrap_stream(never_ends)).send());
    eventually("its room", async || (reserved(&app).await == 8 * MIB).then_some(())).await;
    prompt.chat(asking("a".repeat(MIB))).await.json_of(200);
}
