//! The providers `first` and `second` are the one mock, and tell it their names in a header.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Response};
use serde_json::{Value, json};
use server::testing::{Reply, TestApp};

use super::callers::Conversation;
use super::stand_ins::{WIRES, Wire, agent_file, answer, as_stream, failure, go_live, site};
use crate::support::*;

const PROVIDERS: &str = "\
    first: { kind: openai, base-url: MOCK_URL, headers: { who: first }, failover: [second] }, \
    second: { kind: openai, base-url: MOCK_URL, headers: { who: second } }";
const FALLBACK: &str = "fallback: [anthropic/other]";

type Fault = fn() -> Response;

fn down() -> Response {
    StatusCode::SERVICE_UNAVAILABLE.into_response()
}

/// Has the providers that are named in the list which it returns answer with `fault`.
fn break_some(
    app: &TestApp,
    names: &[&'static str],
    fault: Fault,
) -> Arc<Mutex<Vec<&'static str>>> {
    let broken = Arc::new(Mutex::new(names.to_vec()));
    let shared = broken.clone();
    app.provider.answer_with(move |request| {
        let who = request.headers.get("who").map_or("other", |who| who.to_str().unwrap());
        std::future::ready(if shared.lock().unwrap().contains(&who) {
            fault()
        } else {
            answer(&request)
        })
    });
    broken
}

async fn ask(app: &TestApp) -> Reply {
    Conversation::new(Wire::Chat, false, "Hi").send(app, "agent").await
}

fn route(reply: &Reply) -> (&str, Option<&str>) {
    (reply.header("x-promptgate-model").unwrap(), reply.header("x-promptgate-attempts"))
}

async fn package(app: &TestApp, reply: &Reply) -> Value {
    let id = reply.header("x-promptgate-package-id").unwrap();
    app.admin.get(&format!("/api/v1/evidence/packages/{id}")).await.json_of(200)["package"].take()
}

#[tokio::test]
async fn every_kind_of_outage_before_the_first_word_is_hidden_from_every_caller() {
    let app = site(PROVIDERS).await;
    go_live(&app, "agent", "first", "").await;
    fn hello() -> Value {
        json!({ "choices": [{ "delta": { "role": "assistant", "content": "" } }] })
    }
    let faults: [Fault; 6] = [
        down,
        || StatusCode::TOO_MANY_REQUESTS.into_response(),
        || "<html>".into_response(),
        || axum::Json(failure(Wire::Chat)).into_response(),
        || as_stream(&[hello()]),
        || as_stream(&[hello(), failure(Wire::Chat)]),
    ];
    for fault in faults {
        break_some(&app, &["first"], fault);
        for (caller, streams) in WIRES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
            app.advance(Duration::from_secs(31));
            let before = app.provider.received().len();
            assert_eq!(
                Conversation::new(caller, streams, "Hi").go_on(&app, "agent").await.text,
                "It is paid."
            );
            assert_eq!(app.provider.received().len() - before, 2);
        }
    }
}

#[tokio::test]
async fn the_headers_and_the_package_name_who_answered_and_every_attempt() {
    let app = site(PROVIDERS).await;
    go_live(&app, "agent", "first", FALLBACK).await;
    break_some(&app, &["first", "second"], down);

    let reply = ask(&app).await;

    let attempts = "first/small=PROVIDER_ERROR, second/small=PROVIDER_ERROR";
    assert_eq!((reply.status, route(&reply)), (200, ("anthropic/other", Some(attempts))));
    let package = package(&app, &reply).await;
    assert_fields(&package, json!({ "model": "anthropic/other", "protocol": "anthropic" }));
    assert_fields(&package["outcome"], json!({ "status": 200, "error": null, "byFallback": true }));
    assert_eq!(column(&package["outcome"]["attempts"], "model"), ["first/small", "second/small"]);
    assert_eq!(package["content"]["request"], app.provider.received()[2].text);
}

#[tokio::test]
async fn a_provider_that_is_down_is_asked_last_until_it_has_cooled_down() {
    let app = site(PROVIDERS).await;
    go_live(&app, "agent", "first", "").await;
    let broken = break_some(&app, &["first"], down);
    assert_eq!(route(&ask(&app).await), ("second/small", Some("first/small=PROVIDER_ERROR")));

    broken.lock().unwrap().clear();
    assert_eq!(route(&ask(&app).await), ("second/small", None));
    app.advance(Duration::from_secs(31));
    for _ in 0..2 {
        assert_eq!(route(&ask(&app).await), ("first/small", None));
    }

    *broken.lock().unwrap() = vec!["first", "second"];
    let failed = ask(&app).await;
    assert_eq!((failed.status, failed.header("x-should-retry")), (503, Some("false")));
    broken.lock().unwrap().remove(1);
    assert_eq!(ask(&app).await.status, 200, "one that cools down is better than none");
}

#[tokio::test]
async fn a_refused_request_and_an_answer_that_has_begun_go_nowhere_else() {
    let app = site(PROVIDERS).await;
    go_live(&app, "agent", "first", FALLBACK).await;
    let talk = Conversation::new(Wire::Chat, true, "break off");
    assert!(talk.gather(&talk.send(&app, "agent").await.text).is_err());

    break_some(&app, &["first"], || StatusCode::BAD_REQUEST.into_response());
    let refused = ask(&app).await;
    assert_eq!((refused.status, refused.header("x-should-retry")), (400, None));
    assert_eq!(app.provider.received().len(), 2);
}

#[tokio::test]
async fn reasoning_whose_signature_no_longer_holds_is_left_out_in_one_more_try() {
    let app = site("").await;
    for wire in [Wire::Messages, Wire::Responses] {
        let mut talk = Conversation::new(wire, false, "Order 7?").with_tool();
        talk.go_on(&app, wire.kind()).await;
        let turns = json!(talk.turns).to_string().replace("signed-by", "stale");
        talk.turns =
            serde_json::from_str(&turns.replace("toolu_1", "t").replace("call_1", "c")).unwrap();

        let reply = talk.send(&app, wire.kind()).await;

        assert_eq!(reply.status, 200, "{}", reply.text);
        let package = package(&app, &reply).await;
        assert_eq!(package["outcome"]["attempts"][0]["status"], 400);
        assert_eq!(package["content"]["request"], app.provider.received().pop().unwrap().text);
    }
}

async fn with_candidate(app: &TestApp, expected: &str) -> Prompt {
    let prompt = go_live(app, "agent", "openai", "").await;
    let cases = [json!({ "variables": { "question": "Paid?" }, "expect": { "equals": expected } })];
    prompt.push_suite(json!({ "cases": cases, "policy": { "min-cases": 1 } })).await.json_of(200);
    prompt.add_file("v2", &agent_file("second", FALLBACK)).await;
    prompt
}

#[tokio::test]
async fn an_evaluation_holds_each_fallback_to_the_suite() {
    let app = site(PROVIDERS).await;
    let prompt = with_candidate(&app, "It is paid.").await;
    break_some(&app, &[], down);
    assert_eq!(prompt.evaluate("v2").await["passed"], true);

    app.provider.answer_with(async |request| match request.json["model"] == "other" {
        true => axum::Json(json!({ "content": [{ "type": "text", "text": "No idea." }] }))
            .into_response(),
        false => answer(&request),
    });
    let shortfalls = prompt.evaluate("v2").await["evidence"]["shortfalls"].take();
    assert_eq!(
        shortfalls,
        json!(["0.0% passed on the fallback anthropic/other and `min-pass-rate` is 80.0%"])
    );
}

#[tokio::test]
async fn a_canary_that_lives_on_its_fallback_is_stopped_though_no_request_failed() {
    let app = site(PROVIDERS).await;
    let prompt = with_candidate(&app, "It is paid.").await;
    prompt.qualify("v2").await;
    prompt.canary("v2", 50).await.json_of(200);
    break_some(&app, &["second"], down);

    for number in 0..80 {
        let talk = Conversation::new(Wire::Chat, false, &format!("Question {number}"));
        assert_eq!(talk.send(&app, "agent").await.status, 200);
        app.node.rollouts.guard_rollouts().await.unwrap();
    }
    assert_eq!(prompt.states().await, json!({ "v1": "ACTIVE", "v2": "DEPRECATED" }));
}

#[tokio::test]
async fn a_standby_with_a_wrong_key_does_not_keep_requests_from_a_provider_that_is_back() {
    let app = site(PROVIDERS).await;
    go_live(&app, "agent", "first", "").await;
    break_some(&app, &["first"], down);
    ask(&app).await.json_of(200);

    break_some(&app, &["second"], || StatusCode::UNAUTHORIZED.into_response());
    let reply = ask(&app).await;
    assert_eq!(
        (reply.status, route(&reply)),
        (200, ("first/small", Some("second/small=PROVIDER_ERROR")))
    );
}

#[tokio::test]
async fn a_fallback_that_cannot_express_the_request_is_named_and_a_cache_hint_is_no_obstacle() {
    let app = site(PROVIDERS).await;
    go_live(&app, "agent", "second", FALLBACK).await;
    break_some(&app, &["second"], down);
    for (field, status, attempts) in [
        ("seed", 503, "anthropic/other=UNSUPPORTED_BY_PROVIDER"),
        ("prompt_cache_key", 200, "second/small=PROVIDER_ERROR"),
    ] {
        app.advance(Duration::from_secs(31));
        let mut talk = Conversation::new(Wire::Chat, false, "Hi");
        talk.options[field] = "7".into();
        let reply = talk.send(&app, "agent").await;
        assert_eq!((reply.status, route(&reply).1), (status, Some(attempts)));
    }
}

#[tokio::test]
async fn an_answer_that_the_caller_cannot_be_given_is_sealed_as_a_failure() {
    let app = site("").await;
    let call = json!({ "id": "c", "function": { "name": "look_up", "arguments": "{bad" } });
    let body = json!({ "choices": [{ "message": { "tool_calls": [call] } }] });
    app.provider.answer_with(move |_| std::future::ready(axum::Json(body.clone())));
    let reply = Conversation::new(Wire::Messages, false, "Hi").send(&app, "openai").await;
    assert_eq!(package(&app, &reply).await["outcome"]["error"], "PROVIDER_BAD_ANSWER");
}
