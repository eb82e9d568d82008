//! Deliveries as a receiver on loopback sees them.

use std::time::Duration;

use axum::http::StatusCode;
use domain::access::Role;
use domain::webhook::SigningSecret;
use serde_json::{Value, json};
use server::testing::{MockProvider, Received, TestApp, TestDatabase, WEBHOOK_SECRET, eventually};
use server::{Clock, Node, Settings};

use crate::support::*;

const LOG: &str = "/api/v1/webhooks/deliveries";

fn settings(receiver: &MockProvider, more: &str) -> String {
    let url = &receiver.url;
    format!("webhooks: {{ ops: {{ url: '{url}/hidden', secret-env: WEBHOOK_SECRET, {more} }} }}")
}

async fn start(more: &str) -> (TestApp, MockProvider) {
    let receiver = MockProvider::start().await;
    (TestApp::with_settings(&settings(&receiver, more)).await, receiver)
}

async fn received(receiver: &MockProvider, count: usize) -> Vec<Received> {
    eventually("deliveries", async || Some(receiver.received()).filter(|all| all.len() >= count))
        .await
}

/// The newest delivery, once it has had this many attempts.
async fn after_attempts(app: &TestApp, count: usize) -> Value {
    eventually("an attempt", async || {
        let newest = app.admin.get(LOG).await.json_of(200)["deliveries"][0].take();
        (items(&newest["attempts"]).len() == count).then_some(newest)
    })
    .await
}

fn header<'a>(request: &'a Received, name: &str) -> &'a str {
    request.headers[name].to_str().unwrap()
}

#[tokio::test]
async fn a_release_and_its_stop_are_told_in_order_signed_and_with_no_prompt_text() {
    let (app, receiver) = start("").await;
    let (triage, kim) =
        (Prompt::live(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    triage.release("v2").await;
    triage.move_to("v2", "RETIRED").await.json_of(422);
    triage.transition("v1", "RETIRED", json!({ "dryRun": true })).await.json_of(200);
    triage.rollback(json!({ "toVersion": "v9" })).await.json_of(422);
    let stop = triage.rollback(json!({ "emergency": true, "reason": "Leaks" })).await.json_of(200);
    let approve = format!("{RELEASES}/approvals/{}/approve", text(&stop["executionKey"]));
    app.admin.post(&approve, json!({})).await.json_of(422);
    kim.post(&approve, json!({})).await.json_of(200);

    let all = received(&receiver, 7).await;
    let kinds: Vec<&str> = all.iter().map(|request| text(&request.json["type"])).collect();
    assert_eq!(kinds[..4], ["release.transition"; 4]);
    assert_eq!(kinds[4..], ["release.rollback", "approval.wanted", "approval.decided"]);
    assert_fields(
        &all[2].json["data"],
        json!({
            "promptKey": "triage", "promptVersion": "v2", "actor": "admin",
            "targetReleaseStatus": "CANARY", "canaryPercent": 10,
        }),
    );
    assert_fields(&all[6].json["data"], json!({ "actor": "kim", "approved": true }));
    let secret: SigningSecret = WEBHOOK_SECRET.parse().unwrap();
    for request in &all {
        let (id, at) = (header(request, "webhook-id"), header(request, "webhook-timestamp"));
        let signature = secret.sign(id, at.parse().unwrap(), &request.text);
        assert_eq!(header(request, "webhook-signature"), signature);
        assert!(!request.text.contains("You are") && !request.text.contains("ticket"));
    }
}

#[tokio::test]
async fn a_waiver_is_told_when_it_is_asked_for_decided_and_used() {
    let (app, receiver) = start("").await;
    let (triage, kim) =
        (Prompt::live(&app, "triage").await, app.add_user("kim", Role::Admin).await);
    triage.add("v2").await;
    triage.move_to("v2", "SHADOW").await.json_of(200);
    let waiver = json!({ "canaryPercent": 5, "waive": true, "rationale": "No suite fits" });
    triage.transition("v2", "CANARY", waiver.clone()).await.json_of(202);
    let asked = triage.transition("v2", "CANARY", waiver).await.json_of(202);
    let approve = format!("{RELEASES}/approvals/{}/approve", text(&asked["executionKey"]));
    kim.post(&approve, json!({})).await.json_of(200);

    let all = received(&receiver, 5).await;
    let said: Vec<&str> = all[2..].iter().map(|it| text(&it.json["data"]["summary"])).collect();
    let expected = [
        "triage: admin needs a second person to approve the waiver for v2 SHADOW → CANARY 5%. \
         Reason: “No suite fits”",
        "triage: kim approved the waiver for v2 SHADOW → CANARY 5%.",
        "triage: admin moved v2 from SHADOW to CANARY 5%, with EMPIRICAL_EVAL_MISSING waived. \
         Reason: “No suite fits”",
    ];
    assert_eq!(said, expected);
}

#[tokio::test]
async fn a_failed_delivery_is_tried_again_under_its_id_by_the_next_node() {
    let (app, receiver) = start("").await;
    receiver.answer_with(async |_| (StatusCode::SERVICE_UNAVAILABLE, [("retry-after", "60")]));
    Prompt::live(&app, "triage").await;
    assert_fields(
        &after_attempts(&app, 1).await,
        json!({
            "status": "PENDING", "nextAttemptAt": "2026-01-01T00:01:00.000000Z",
            "attempts": [{ "httpStatus": 503 }],
        }),
    );
    app.node.stop().await;

    receiver.answer_with(async |_| StatusCode::NO_CONTENT);
    let restarted = app.another_node(&settings(&receiver, "")).await;
    restarted.advance(Duration::from_mins(1));
    assert_eq!(after_attempts(&restarted, 2).await["status"], "DELIVERED");
    let [first, second] = <[Received; 2]>::try_from(receiver.received()).unwrap();
    assert_eq!(header(&first, "webhook-id"), header(&second, "webhook-id"));
    assert_eq!(first.text, second.text);
    assert_eq!(header(&second, "webhook-timestamp"), "1767225660");
}

#[tokio::test]
async fn one_that_was_given_up_can_be_sent_again_and_no_redirect_is_followed() {
    let (app, receiver) = start("").await;
    receiver.answer_with(async |_| StatusCode::GONE);
    Prompt::live(&app, "triage").await;
    let failed = after_attempts(&app, 1).await;
    assert_fields(&failed, json!({ "status": "FAILED", "nextAttemptAt": null }));
    for (status, count) in [("failed", 1), ("DELIVERED", 0), ("", 1)] {
        let log = app.admin.get(&format!("{LOG}?status={status}")).await.json_of(200);
        assert_eq!(items(&log["deliveries"]).len(), count, "{status}");
    }

    receiver.answer_with(async |_| (StatusCode::TEMPORARY_REDIRECT, [("location", "/other")]));
    app.admin.post(&format!("{LOG}/{}/resend", text(&failed["id"])), json!({})).await.json_of(200);
    assert_eq!(after_attempts(&app, 2).await["status"], "PENDING");
    assert!(receiver.received().iter().all(|request| request.path == "/v1/hidden"));
    let unknown = app.admin.post(&format!("{LOG}/msg_none/resend"), json!({})).await;
    assert_problem(unknown, 404, "UNKNOWN_DELIVERY", &[]);
}

#[tokio::test]
async fn a_receiver_that_never_answers_holds_up_neither_a_move_nor_another_endpoint() {
    let (silent, quick) = (MockProvider::start().await, MockProvider::start().await);
    silent.answer_with(|_| std::future::pending::<StatusCode>());
    let app = TestApp::with_settings(&format!(
        "webhooks: {{ a: {{ url: '{}', format: slack, timeout: 60s }}, b: {{ url: '{}', format: slack }} }}",
        silent.url, quick.url
    ))
    .await;
    let triage = Prompt::live(&app, "triage").await;
    received(&silent, 1).await;
    triage.release("v2").await;
    received(&quick, 4).await;
    assert_eq!(silent.received().len(), 1);
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn two_nodes_send_each_notice_once_and_the_log_has_pages() {
    let (app, receiver) = start("").await;
    let _second = app.another_node(&settings(&receiver, "")).await;
    for key in ["a", "b", "c", "d", "e"] {
        Prompt::live(&app, key).await;
    }
    received(&receiver, 5).await;
    after_attempts(&app, 1).await;
    let keys: Vec<Value> =
        receiver.received().iter().map(|it| it.json["data"]["promptKey"].clone()).collect();
    assert_eq!(keys, ["a", "b", "c", "d", "e"]);

    let page = app.admin.get(&format!("{LOG}?size=3")).await.json_of(200);
    let rest = app.admin.get(&format!("{LOG}?before={}", page["next"])).await.json_of(200);
    assert_eq!(column(&page["deliveries"], "promptKey"), ["e", "d", "c"]);
    assert_eq!(column(&rest["deliveries"], "promptKey"), ["b", "a"]);
}

#[tokio::test]
async fn a_chat_gets_only_its_events_as_text_that_pings_nobody_and_its_address_stays_hidden() {
    let (app, receiver) = start("format: slack, events: [release.rollback]").await;
    let triage = Prompt::live(&app, "triage").await;
    triage.release("v2").await;
    triage.rollback(json!({ "reason": "<!channel>\nlook" })).await.json_of(200);

    assert_eq!(
        received(&receiver, 1).await[0].json["text"],
        "triage: admin rolled v2 back to v1. Reason: “&lt;!channel&gt; look”"
    );
    let endpoints = app.admin.get("/api/v1/webhooks").await;
    assert!(endpoints.text.contains("127.0.0.1") && !endpoints.text.contains("hidden"));
}

#[tokio::test]
async fn an_endpoint_that_could_not_work_stops_the_start_by_name() {
    let database = TestDatabase::new().await;
    for (endpoint, fault) in [
        ("url: 'http://127.0.0.1/'", "`secret-env` must name"),
        ("url: 'http://127.0.0.1/', secret-env: ABSENT", "ABSENT is not set"),
        ("url: 'http://127.0.0.1/', secret-env: SHORT", "24 to 64 bytes"),
        ("url: 'ftp://127.0.0.1/', format: slack", "must start with http"),
        ("format: slack", "either `url` or `url-env`"),
    ] {
        let sources = server::platform::settings::Sources {
            file: Some((
                "promptgate.yaml".into(),
                format!("webhooks: {{ ops: {{ {endpoint} }} }}"),
            )),
            environment: vec![("SHORT".into(), "whsec_c2hvcnQ=".into())],
            flags: vec![("database".into(), database.url.clone())],
        };
        let settings = Settings::load(&sources, database.folder.path()).unwrap();
        let clock = Clock::new(|| domain::Timestamp::from_micros(0));
        let error = Node::start(settings, clock).await.err().unwrap();
        assert_mentions(&error.message, &["webhooks.ops", fault]);
    }
}
