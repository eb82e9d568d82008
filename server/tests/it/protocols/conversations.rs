use std::collections::BTreeSet;

use serde_json::{Value, json};
use server::testing::TestApp;

use super::callers::Conversation;
use super::stand_ins::{WIRES, Wire, agent_file, go_live, site};
use crate::support::*;

/// `agent`, with half of its traffic on a `v2` of another provider.
async fn with_canary(app: &TestApp, fields: Value) {
    let prompt = go_live(app, "agent", "openai", "").await;
    let cases = [json!({ "variables": { "question": "Paid?" }, "expect": { "contains": "paid" } })];
    prompt.push_suite(json!({ "cases": cases, "policy": { "min-cases": 1 } })).await.json_of(200);
    prompt.add_file("v2", &agent_file("anthropic", "")).await;
    prompt.qualify("v2").await;
    let canary = merged(json!({ "canaryPercent": 50 }), fields);
    prompt.transition("v2", "CANARY", canary).await.json_of(200);
}

/// The versions that answered 30 conversations, each of which had only one.
async fn versions(app: &TestApp, options: Value) -> BTreeSet<String> {
    let mut all = BTreeSet::new();
    for (number, wire) in (0..30).zip(WIRES.into_iter().cycle()) {
        let mut talk = Conversation::new(wire, false, &format!("Order {number}?")).with_tool();
        talk.options = merged(talk.options, options.clone());
        let mut own = BTreeSet::new();
        for turn in 0..3 {
            own.insert(
                talk.send(app, "agent").await.header("x-promptgate-version").unwrap().to_owned(),
            );
            talk.go_on(app, "agent").await;
            talk.turns.extend((turn > 0).then(|| json!({ "role": "user", "content": "And now?" })));
        }
        assert_eq!(own.len(), 1, "conversation {number} changed its version");
        all.extend(own);
    }
    all
}

#[tokio::test]
async fn a_conversation_that_names_nobody_stays_on_one_version() {
    let app = site("").await;
    with_canary(&app, json!({})).await;
    assert_eq!(versions(&app, json!({})).await.len(), 2);
    assert_eq!(
        versions(&app, json!({ "promptgate": { "event": { "userId": "u7" } } })).await.len(),
        1
    );
}

#[tokio::test]
async fn per_session_draws_each_conversation_of_one_user() {
    let app = site("").await;
    with_canary(&app, json!({ "assign": "per-session" })).await;
    assert_eq!(
        versions(&app, json!({ "promptgate": { "event": { "userId": "u7" } } })).await.len(),
        2
    );
    assert_eq!(
        versions(&app, json!({ "promptgate": { "event": { "sessionId": "s" } } })).await.len(),
        1
    );
}

#[tokio::test]
async fn the_user_section_wraps_the_latest_question_unless_the_variable_is_given() {
    let app = site("").await;
    let mut talk = Conversation::new(Wire::Chat, false, "One");
    talk.go_on(&app, "openai").await;
    talk.turns.push(json!({ "role": "user", "content": "Two" }));
    let mut talk = talk.with_tool();
    talk.go_on(&app, "openai").await;

    for (variables, expected) in [
        (json!({}), json!(["Help.", "One", "It is paid.", "Q: Two", null, "was paid"])),
        (
            json!({ "question": "Own" }),
            json!(["Help.", "Q: Own", "One", "It is paid.", "Two", null, "was paid"]),
        ),
    ] {
        talk.options["promptgate"] = json!({ "variables": variables });
        talk.send(&app, "openai").await.json_of(200);
        let sent = app.provider.received().pop().unwrap().json;
        assert_eq!(
            items(&sent["messages"]).iter().map(|it| it["content"].clone()).collect::<Value>(),
            expected
        );
    }
}

#[tokio::test]
async fn an_images_label_stays_with_it() {
    let app = site("").await;
    let mut talk = Conversation::new(Wire::Chat, false, "Which?").with_image();
    talk.turns[0]["content"]
        .as_array_mut()
        .unwrap()
        .insert(0, json!({ "type": "text", "text": "A:" }));
    talk.go_on(&app, "openai").await;
    let sent = app.provider.received()[0].json["messages"][1]["content"].take();
    assert_eq!(
        items(&sent).iter().map(|it| it["text"].as_str()).collect::<Vec<_>>(),
        [Some("A:"), None, Some("Q: Which?")]
    );
}
