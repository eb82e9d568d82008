use domain::Digest;
use domain::evidence::EntryStatus::{Altered, Intact};
use serde_json::{Value, json};
use server::testing::{TestApp, completion};

use super::support::*;
use crate::support::*;

async fn roomy() -> (TestApp, Prompt) {
    let app = TestApp::start().await;
    let prompt = Prompt::roomy(&app, "triage").await;
    app.provider.answer_with(async |_| completion("ok"));
    (app, prompt)
}

/// Of 1 KB, which compresses to half, with characters that are escaped.
fn said(seed: usize) -> String {
    (0..15).map(|line| format!("\"{}\\\n", Digest::of(format!("{seed} {line}")))).collect()
}

fn conversation(turns: usize) -> Vec<Value> {
    (0..turns)
        .map(|turn| json!({ "role": (["user", "assistant"][turn % 2]), "content": said(turn) }))
        .collect()
}

async fn send(prompt: &Prompt, path: &str, user: &str, messages: Vec<Value>) -> String {
    let ours = json!({ "variables": { "ticket": "x" }, "event": { "userId": user } });
    let body = json!({ "model": "prompt/triage", "max_tokens": 9, "messages": messages, "promptgate": ours });
    let reply = prompt.client.post(path, body).await;
    reply.header(PACKAGE_ID).ok_or(&reply).unwrap().to_owned()
}

async fn talk(prompt: &Prompt, user: &str, turns: usize) -> String {
    send(prompt, "/v1/chat/completions", user, conversation(turns)).await
}

async fn stored(app: &TestApp) -> u64 {
    get(app, "status").await["packageBytes"].as_u64().unwrap()
}

async fn passages(app: &TestApp) -> [usize; 2] {
    let count = async |table| app.database.texts(&format!("SELECT 'x' FROM {table}")).await.len();
    [count("passages").await, count("passage_texts").await]
}

#[tokio::test]
async fn a_turn_stores_about_what_it_added_whether_or_not_it_is_translated() {
    let (app, triage) = roomy().await;
    for (path, user) in [("/v1/chat/completions", "a"), ("/v1/messages", "b")] {
        send(&triage, path, user, conversation(59)).await;
        let before = stored(&app).await;
        send(&triage, path, user, conversation(61)).await;
        let added = stored(&app).await - before;
        assert!((1000..4500).contains(&added), "{path}: {added}");
    }
    let audit = Audit::of(&app, "").await.verified();
    let sealed: Vec<Value> =
        audit.packages().iter().map(|it| it["content"]["request"].clone()).collect();
    assert_eq!(sealed, app.provider.received().iter().map(|it| json!(it.text)).collect::<Vec<_>>());
}

#[tokio::test]
async fn an_image_is_stored_once() {
    let (app, triage) = roomy().await;
    let image: String = (0..20_000).map(|it| Digest::of(it.to_string()).to_string()).collect();
    let part = json!({ "type": "image_url", "image_url": { "url": format!("data:image/png;base64,{image}") } });
    let first = vec![json!({ "role": "user", "content": [part] })];
    send(&triage, "/v1/chat/completions", "a", first.clone()).await;
    send(&triage, "/v1/chat/completions", "a", [first, conversation(2)].concat()).await;
    // Each of its characters holds four bits.
    assert!(stored(&app).await < image.len() as u64 * 55 / 100, "{}", stored(&app).await);
    assert_eq!(Audit::of(&app, "").await.verified().ids(Intact).len(), 2);
}

#[tokio::test]
async fn shared_text_stays_while_a_package_needs_it_and_goes_with_the_last() {
    let (app, triage) = roomy().await;
    talk(&triage, "a", 20).await;
    app.advance(60 * DAY);
    let later = talk(&triage, "a", 30).await;
    let anothers = talk(&triage, "b", 30).await;
    assert_eq!(passages(&app).await, [30, 30]);

    assert_eq!(after(&app, 31 * DAY).await, 1);
    assert_eq!(Audit::of(&app, "").await.verified().ids(Intact), [&later, &anothers]);
    assert_eq!(post(&app, "erasures", json!({ "userId": "a" })).await.json["erased"], 1);
    assert_eq!(passages(&app).await, [15, 15]);
    assert_eq!(Audit::of(&app, "").await.verified().ids(Intact), [&anothers]);
    assert_eq!(post(&app, "erasures", json!({ "userId": "b" })).await.json["erased"], 1);
    assert_eq!((passages(&app).await, stored(&app).await), ([0, 0], 0));
}

#[tokio::test]
async fn a_passage_that_comes_twice_in_a_package_is_one_use() {
    let (app, triage) = roomy().await;
    send(&triage, "/v1/chat/completions", "a", [(); 6].map(|()| conversation(2)).concat()).await;
    assert_eq!(passages(&app).await, [1, 1]);
    assert_eq!(Audit::of(&app, "").await.verified().ids(Intact).len(), 1);
    post(&app, "erasures", json!({ "userId": "a" })).await.json_of(200);
    assert_eq!(passages(&app).await, [0, 0]);
}

#[tokio::test]
async fn a_passage_that_is_swapped_or_gone_shows_in_every_package_that_has_it() {
    for edit in [
        "UPDATE passage_texts SET body = (SELECT body FROM passage_texts WHERE id = 1) WHERE id = 8",
        "DELETE FROM passage_texts WHERE id = 8",
    ] {
        let (app, triage) = roomy().await;
        let ids = [
            talk(&triage, "a", 10).await,
            talk(&triage, "a", 20).await,
            talk(&triage, "a", 30).await,
        ];
        app.database.execute(edit).await;
        let audit = Audit::of(&app, "").await;
        assert_eq!(
            (audit.ids(Intact), audit.ids(Altered)),
            (vec![&*ids[0]], vec![&*ids[1], &*ids[2]])
        );
    }
}
