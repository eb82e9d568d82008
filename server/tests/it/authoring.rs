use axum::http::StatusCode;
use futures::future::join_all;
use serde_json::{Value, json};
use server::testing::{Client, Reply, TestApp, freeze};

use crate::support::*;

/// A draft of `triage`, as the API's path for it.
async fn start(app: &TestApp, parent: Option<&str>) -> (String, Value) {
    let new = json!({ "promptKey": "triage", "parent": parent });
    let draft = app.admin.post("/api/v1/drafts", new).await.json_of(201);
    (format!("/api/v1/drafts/{}", text(&draft["draftId"])), draft)
}

async fn write(by: &Client, path: &str, (revision, writer): (u64, &str), system: &str) -> Reply {
    let manuscript = json!({ "system": system, "user": "{{ ticket }}", "model": "mock/small" });
    by.post(path, json!({ "revision": revision, "writer": writer, "manuscript": manuscript })).await
}

#[tokio::test]
async fn a_draft_freezes_to_the_hash_of_the_same_file() {
    let app = TestApp::start().await;
    let (path, _) = start(&app, None).await;
    let broken = write(&app.admin, &path, (1, ""), "Sort.\n{{").await.json_of(200);
    assert_mentions(text(&broken["error"]), &["System text:2:"]);
    let asked =
        |revision: u64| json!({ "revision": revision, "version": "v1", "message": "First" });
    assert_eq!(app.admin.post(&format!("{path}/freeze"), asked(2)).await.status, 400);

    write(&app.admin, &path, (2, ""), "Sort.").await.json_of(200);
    let manifest = app.admin.post(&format!("{path}/freeze"), asked(3)).await.json_of(200);
    let file = "---\nmodel: mock/small\n---\n=== SYSTEM ===\nSort.\n=== USER ===\n{{ ticket }}";
    let hash = freeze("triage", "v1", file).manifest.bundle_hash;
    assert_fields(
        &manifest,
        json!({ "bundleHash": hash, "author": "admin", "changeSummary": "First" }),
    );
    assert_eq!(Prompt::new(&app, "triage").states().await, json!({ "v1": "AVAILABLE" }));
    assert_problem(app.admin.get(&path).await, 404, "UNKNOWN_DRAFT", &[]);
}

#[tokio::test]
async fn a_taken_name_is_refused_and_the_draft_stays() {
    let app = TestApp::start().await;
    let hash = Prompt::new(&app, "triage").add("v1").await;
    let (path, draft) = start(&app, Some("v1")).await;
    assert_eq!(draft["outlook"]["bundleHash"], hash);

    write(&app.admin, &path, (1, ""), "Another text").await.json_of(200);
    let asked = json!({ "revision": 2, "version": "v1", "message": "Again" });
    assert_problem(
        app.admin.post(&format!("{path}/freeze"), asked).await,
        409,
        "VERSION_CONFLICT",
        &[],
    );
    assert_eq!(app.admin.get(&path).await.json_of(200)["manuscript"]["system"], "Another text");
}

#[tokio::test]
async fn of_editors_who_read_the_same_revision_only_one_saves() {
    let app = TestApp::start().await;
    let (path, _) = start(&app, None).await;
    let writers = ["a", "b", "c", "d", "e", "f"];
    let replies = join_all(writers.map(|name| write(&app.admin, &path, (1, name), name))).await;
    let (won, lost): (Vec<_>, Vec<_>) =
        writers.into_iter().zip(replies).partition(|(_, it)| it.status == 200);
    assert_eq!(won.len(), 1);
    lost.into_iter().for_each(|(_, reply)| assert_problem(reply, 409, "DRAFT_CHANGED", &["admin"]));

    // The winner types on without reading again, until someone else has saved.
    let winner = won[0].0;
    write(&app.admin, &path, (1, winner), "More").await.json_of(200);
    write(&app.admin, &path, (3, "late"), "Theirs").await.json_of(200);
    assert_eq!(write(&app.admin, &path, (1, winner), "Mine").await.status, 409);
    for act in ["discard", "freeze"] {
        let stale = json!({ "revision": 3, "version": "v1", "message": "m" });
        assert_eq!(app.admin.post(&format!("{path}/{act}"), stale).await.status, 409);
    }
    assert_eq!(app.admin.get(&path).await.json_of(200)["manuscript"]["system"], "Theirs");
}

#[tokio::test]
async fn an_oversized_draft_is_refused_and_the_last_text_stays() {
    let app = TestApp::with_settings("limits: { prompt-file-bytes: 1000 }").await;
    let (path, _) = start(&app, None).await;
    let reply = write(&app.admin, &path, (1, ""), &"x".repeat(1000)).await;
    assert_problem(reply, 413, "LIMIT_EXCEEDED", &["prompt-file-bytes"]);
    assert_eq!(app.admin.get(&path).await.json_of(200)["revision"], 1);
}

#[tokio::test]
async fn the_playground_asks_with_the_draft_or_the_live_version_and_seals_nothing() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let (path, draft) = start(&app, Some("v1")).await;
    write(&app.admin, &path, (1, ""), "You are a draft.").await.json_of(200);
    app.provider.answer_with(async |asked| {
        let piece = json!({ "choices": [{ "delta": { "content": asked.json["messages"][0]["content"] } }] });
        ([("content-type", "text/event-stream")], format!("data: {piece}\n\ndata: {piece}\n\ndata: [DONE]\n\n"))
    });
    let ask = async |more: Value| {
        triage
            .post("/api/v1/playground", merged(json!({ "variables": { "ticket": "hi" } }), more))
            .await
    };
    for (which, said) in
        [(json!({ "draftId": draft["draftId"] }), "You are a draft."), (json!({}), "You are v1.")]
    {
        assert_eq!(ask(which).await.json_of(200)["answer"], said.repeat(2));
    }
    assert_eq!(app.admin.get("/api/v1/evidence/status").await.json_of(200)["packages"], 0);

    assert_problem(ask(json!({ "variables": {} })).await, 422, "MISSING_VARIABLE", &["ticket"]);
    app.provider.answer_with(async |_| (StatusCode::TOO_MANY_REQUESTS, "Slow down"));
    assert_problem(ask(json!({})).await, 502, "PROVIDER_ERROR", &["429", "Slow down"]);
}
