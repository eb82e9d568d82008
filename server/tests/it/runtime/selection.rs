use std::collections::BTreeSet;
use std::time::Duration;

use serde_json::json;
use server::testing::{TestApp, eventually};

use crate::support::*;

const USERS: usize = 64;

async fn with_canary(app: &TestApp, percent: u8) -> Prompt {
    let triage = Prompt::live(app, "triage").await;
    triage.add("v2").await;
    triage.qualify("v2").await;
    triage.canary("v2", percent).await.json_of(200);
    triage
}

async fn users_on_the_canary(prompt: &Prompt) -> BTreeSet<usize> {
    let mut users = BTreeSet::new();
    for user in 0..USERS {
        let answer = prompt.render(json!({ "event": { "userId": user } })).await.json_of(200);
        if answer["promptVersion"] == "v2" {
            assert_eq!(answer["source"], "CANARY");
            users.insert(user);
        }
    }
    users
}

async fn until_it_serves(prompt: &Prompt, version: &str) {
    let serves = async || (prompt.serves(json!({})).await == version).then_some(());
    eventually("the change to reach the node", serves).await;
}

#[tokio::test]
async fn the_request_after_a_promotion_or_a_rollback_is_already_new() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    for version in ["v2", "v3", "v4"] {
        let hash = triage.release(version).await;
        assert_eq!(triage.render(json!({})).await.json_of(200)["bundleHash"], hash);
    }
    for version in ["v3", "v2", "v1"] {
        triage.rollback(json!({})).await.json_of(200);
        assert_eq!(triage.serves(json!({})).await, version);
    }
}

#[tokio::test]
async fn a_change_on_one_node_reaches_the_other() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let second = app.another_node("").await;

    triage.release("v2").await;
    until_it_serves(&triage.on(&second), "v2").await;
    triage.on(&second).rollback(json!({})).await.json_of(200);
    until_it_serves(&triage, "v1").await;
}

#[tokio::test]
async fn a_user_keeps_their_arm_on_every_node_and_while_the_canary_grows() {
    let app = TestApp::start().await;
    let triage = with_canary(&app, 35).await;
    let second = app.another_node("").await;

    let early = users_on_the_canary(&triage).await;
    assert_eq!(users_on_the_canary(&triage.on(&second)).await, early);
    triage.canary("v2", 70).await.json_of(200);
    let later = users_on_the_canary(&triage).await;

    // The salt is random. Each of these fails by chance less than once in a billion runs.
    assert!(!early.is_empty() && later.len() < USERS, "{early:?} {later:?}");
    assert!(later.is_superset(&early) && later.len() > early.len(), "{early:?} {later:?}");
}

#[tokio::test]
async fn a_narrowed_canary_answers_only_its_tenants_and_resources() {
    let app = TestApp::start().await;
    let triage = with_canary(&app, 1).await;
    let narrowed = json!({ "canaryTenants": ["acme"], "canaryResourceFamilies": ["/docs"] });
    triage.transition("v2", "CANARY", narrowed).await.json_of(200);

    for (tenant, uri, version) in
        [("acme", "/docs/1", "v2"), ("other", "/docs/1", "v1"), ("acme", "/mail/1", "v1")]
    {
        let event = json!({ "event": { "tenantId": tenant, "resourceUri": uri } });
        assert_eq!(triage.serves(event).await, version);
    }
}

#[tokio::test]
async fn a_pin_holds_its_event_on_any_node_for_fifteen_minutes() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let first = triage.render(json!({ "event": { "id": "e1" } })).await.json_of(200);
    let pinned = |event: &str| json!({ "event": { "id": event }, "pin": first["pin"] });
    triage.release("v2").await;
    app.advance(Duration::from_mins(14));
    let second = app.another_node("").await;

    for node in [triage.clone(), triage.on(&second)] {
        assert_eq!(node.serves(pinned("e1")).await, "v1");
    }
    assert_problem(triage.render(pinned("e2")).await, 422, "INVALID_PIN", &[]);
    app.advance(Duration::from_mins(1));
    assert_eq!(triage.serves(pinned("e1")).await, "v2");
}

#[tokio::test]
async fn a_rollback_ends_a_pins_hold() {
    let app = TestApp::start().await;
    let triage = with_canary(&app, 100).await;
    let pin = triage.chat(json!({})).await.header("x-promptgate-pin").unwrap().to_owned();
    triage.canary("v2", 0).await.json_of(200);
    assert_eq!(triage.serves(json!({ "pin": pin })).await, "v2");

    triage.rollback(json!({})).await.json_of(200);

    assert_eq!(triage.serves(json!({ "pin": pin })).await, "v1");
}

#[tokio::test]
async fn the_configuration_selector_serves_what_the_settings_name_and_the_board_says_so() {
    let settings = "selector: configuration\nactive: { Fraud.first-check: v2, 상담/분류: v2 }";
    let app = TestApp::with_settings(settings).await;

    for (key, version, source) in [
        ("Fraud.first-check", "v2", "CONFIGURATION"),
        ("상담/분류", "v2", "CONFIGURATION"),
        ("unnamed", "v1", "BUILD_DEFAULT"),
    ] {
        let prompt = Prompt::live(&app, key).await;
        prompt.add("v2").await;
        let answer = prompt.render(json!({})).await.json_of(200);
        assert_fields(&answer, json!({ "promptVersion": version, "source": source }));
        assert_eq!(prompt.report("/bundles", "").await.json["gateBypassed"], true);
    }
}

#[tokio::test]
async fn the_registry_selector_ignores_a_version_in_the_settings() {
    let app = TestApp::with_settings("active: v2").await;
    let triage = Prompt::live(&app, "triage").await;
    triage.add("v2").await;

    assert_eq!(triage.serves(json!({})).await, "v1");
    assert_eq!(triage.report("/bundles", "").await.json["gateBypassed"], false);
}

#[tokio::test]
async fn a_version_that_cannot_run_falls_back_to_the_default_and_is_logged_once() {
    let log = Log::capture();
    let app = TestApp::with_settings("selector: configuration\nactive: missing").await;
    let prompt = Prompt::live(&app, "logged-once").await;

    for _ in 0..3 {
        let answer = prompt.render(json!({})).await.json_of(200);
        assert_fields(&answer, json!({ "promptVersion": "v1", "source": "BUILD_DEFAULT" }));
    }

    let lines = log.lines_with("key=logged-once");
    assert_eq!(lines.len(), 1, "{lines:?}");
    assert_mentions(&lines[0], &["version=missing", "default=v1"]);
}

#[tokio::test]
async fn a_canary_that_cannot_render_a_request_gives_it_to_the_active_version() {
    let app = TestApp::start().await;
    let triage = Prompt::live(&app, "triage").await;
    let in_english = |n| {
        merged(
            case(n),
            json!({ "variables": { "ticket": format!("ticket {n}"), "language": "en" } }),
        )
    };
    triage.push_suite(json!({ "cases": [in_english(1), in_english(2)] })).await.json_of(200);
    triage.add_file("v2", &prompt_file("", "Answer in {{ language }}.", ECHO)).await;
    triage.qualify("v2").await;
    triage.canary("v2", 100).await.json_of(200);

    let reply = triage.chat(json!({})).await;

    assert_eq!(reply.header("x-promptgate-version"), Some("v1"));
    assert_eq!(reply.header("x-promptgate-source"), Some("BUILD_DEFAULT"));
    assert_eq!(triage.serves(json!({ "variables": in_english(1)["variables"] })).await, "v2");
}
