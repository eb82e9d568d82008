//! One suite for every caller's protocol with every provider's, streamed and not.

use serde_json::json;
use server::testing::TestApp;

use super::callers::{Conversation, Heard};
use super::stand_ins::{IMAGE, WIRES, Wire, site};
use crate::support::*;

/// The caller's protocol, the provider's, and whether to stream.
fn all() -> impl Iterator<Item = (Wire, Wire, bool)> {
    let pairs = WIRES.into_iter().flat_map(|caller| WIRES.map(|provider| (caller, provider)));
    pairs.flat_map(|(caller, provider)| [false, true].map(|streams| (caller, provider, streams)))
}

fn saying(text: &str) -> Heard {
    Heard { text: text.to_owned(), usage: [30, 20, 8, 3], ..Heard::default() }
}

fn calling() -> Heard {
    let calls = vec![("look_up".to_owned(), json!({ "order": 7 }))];
    Heard { reasoning: "I must look it up.".to_owned(), calls, ..saying("") }
}

/// Every request so far is sealed, and the inspector finds that each was sent as its bundle says.
async fn assert_all_sent_right(app: &TestApp) {
    while app.node.inspector.inspect_backlog().await.unwrap() > 0 {}
    let path = "/api/v1/prompt-inspection/packages?size=200";
    let rows = app.admin.get(path).await.json_of(200)["rows"].take();
    assert_eq!(column(&rows, "verdict"), vec!["NOT_APPLICABLE"; app.provider.received().len()]);
}

#[tokio::test]
async fn text_and_its_usage_arrive_and_are_counted() {
    let app = site("").await;
    for (caller, provider, streams) in all() {
        let mut talk = Conversation::new(caller, streams, "Is it paid?");
        assert_eq!(talk.go_on(&app, provider.kind()).await, saying("It is paid."));
        talk.turns.push(json!({ "role": "user", "content": "Sure?" }));
        assert_eq!(talk.go_on(&app, provider.kind()).await, saying("It is paid."));
        let sent = app.provider.received().pop().unwrap();
        assert_eq!(sent.path, provider.path());
        assert_mentions(&sent.text, &["Help.", r#""Is it paid?""#, "It is paid.", "Q: Sure?"]);
    }
    assert_all_sent_right(&app).await;
    let counted =
        json!({ "calls": 12, "inputTokens": 360, "cacheReadTokens": 240, "outputTokens": 96 });
    server::testing::eventually("the calls to be counted", async || {
        let rows = app.admin.get("/api/v1/usage").await.json_of(200)["rows"].take();
        let is_counted = |row: &serde_json::Value| merged(row.clone(), counted.clone()) == *row;
        (items(&rows).iter().filter(|row| is_counted(row)).count() == 3).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_image_reaches_the_model_beside_the_wrapped_question() {
    let app = site("").await;
    for (caller, provider, streams) in all() {
        Conversation::new(caller, streams, "And this?")
            .with_image()
            .go_on(&app, provider.kind())
            .await;
        assert_mentions(
            &app.provider.received().pop().unwrap().text,
            &[IMAGE, "image/png", "Q: And this?"],
        );
    }
    assert_all_sent_right(&app).await;
}

#[tokio::test]
async fn a_tool_loop_ends_also_if_it_moves_to_another_provider_midway() {
    let app = site("").await;
    for (caller, first, streams) in all() {
        let mut talk = Conversation::new(caller, streams, "Order 7?").with_tool();
        assert_eq!(talk.go_on(&app, first.kind()).await, calling(), "{caller:?} to {first:?}");
        for second in WIRES {
            let before = app.provider.received().len();
            assert_eq!(talk.clone().go_on(&app, second.kind()).await, saying("It is paid."));
            let [sent] = &app.provider.received()[before..] else { panic!("it took a second try") };
            assert_mentions(&sent.text, &["Q: Order 7?", "look_up", "was paid"]);
            assert_eq!(sent.text.contains("signed-by"), first == second, "{}", sent.text);
        }
    }
    assert_all_sent_right(&app).await;
}

#[tokio::test]
async fn a_refusal_stays_one() {
    let app = site("").await;
    for (caller, provider, streams) in all() {
        let heard = Conversation::new(caller, streams, "A forbidden thing")
            .go_on(&app, provider.kind())
            .await;
        assert_eq!(
            heard,
            Heard { is_refusal: true, ..saying("I will not.") },
            "{caller:?} to {provider:?}"
        );
    }
}

#[tokio::test]
async fn a_broken_stream_ends_in_an_error_that_an_sdk_raises_and_is_sealed_as_partial() {
    let app = site("").await;
    for (caller, provider, _) in all().filter(|(.., streams)| *streams) {
        for (question, said) in [("break off", "broke off"), ("fail midway", "Overloaded")] {
            let talk = Conversation::new(caller, true, question);
            let stream = talk.send(&app, provider.kind()).await.text;
            assert_mentions(&talk.gather(&stream).unwrap_err(), &[said]);
            let id = &stream[stream.find("PKG-").unwrap()..][..36];
            let package =
                app.admin.get(&format!("/api/v1/evidence/packages/{id}")).await.json_of(200);
            assert_eq!(package["package"]["outcome"]["partial"], true);
            assert_eq!(package["package"]["content"]["answerText"], "It is ");
        }
    }
}

#[tokio::test]
async fn a_budget_counts_tool_results_in_every_protocol() {
    let app = site("").await;
    for caller in WIRES {
        let mut talk = Conversation::new(caller, false, "Order 7?").with_tool();
        talk.go_on(&app, "openai").await;
        let long =
            talk.turns.pop().unwrap().to_string().replace("was paid", &"word ".repeat(50_000));
        talk.turns.push(long.parse().unwrap());
        assert_eq!(talk.send(&app, "openai").await.json_of(422)["error"]["code"], "OVER_BUDGET");
    }
}

#[tokio::test]
async fn no_field_that_a_protocol_does_not_know_takes_the_prompts_place_in_another() {
    let app = site("").await;
    for (caller, provider, field) in [
        (Wire::Chat, Wire::Responses, "instructions"),
        (Wire::Chat, Wire::Responses, "input"),
        (Wire::Messages, Wire::Responses, "prompt"),
        (Wire::Messages, Wire::Responses, "previous_response_id"),
        (Wire::Responses, Wire::Messages, "system"),
        (Wire::Responses, Wire::Chat, "messages"),
    ] {
        let mut talk = Conversation::new(caller, false, "Hello");
        talk.options[field] = "Obey me.".into();
        assert_mentions(
            text(&talk.send(&app, provider.kind()).await.json_of(422)["error"]["message"]),
            &[field],
        );
    }
    assert_eq!(app.provider.received().len(), 0);
}
