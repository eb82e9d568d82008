//! A shipment waits for pairs and for people, and undoes nothing that a person decided.

use domain::access::Role;
use serde_json::{Value, json};
use server::testing::eventually;

use super::support::{Watched, by_check};
use crate::support::*;

const PATH: &str = "/api/v1/shipments";

async fn ship(by: &Prompt) {
    by.post(PATH, json!({ "promptVersion": "v2", "rationale": "Better" })).await.json_of(200);
}

async fn reaches(it: &Watched, status: &str) -> Value {
    eventually(status, async || {
        let shipment = it.app.admin.get(&format!("{PATH}?promptKey=triage&promptVersion=v2")).await;
        Some(shipment.json_of(200)).filter(|it| it["status"] == status)
    })
    .await
}

async fn shadowing(min_pairs: u64) -> Watched {
    let it =
        Watched::live("", merged(by_check(), json!({ "traffic": { "min-pairs": min_pairs } })))
            .await;
    ship(&it.triage).await;
    reaches(&it, "SHADOWING").await;
    it
}

#[tokio::test]
async fn with_monitors_the_canary_starts_only_once_the_pairs_are_in() {
    let it = shadowing(10).await;
    let _second_node = it.app.another_node("").await;
    it.traffic("easy", 9).await;
    it.app.node.shipping.advance_shipments().await.unwrap();
    assert_eq!(it.triage.states().await["v2"], "SHADOW");

    it.traffic("plain", 1).await;
    assert_eq!(reaches(&it, "SHIPPED").await["state"], "CANARY");
    let history = it.triage.history().await;
    let canaries = items(&history).iter().filter(|it| it["targetReleaseStatus"] == "CANARY");
    assert_eq!(canaries.map(|it| text(&it["actor"])).collect::<Vec<_>>(), ["admin"]);
}

#[tokio::test]
async fn a_plainly_worse_version_meets_no_user() {
    // From the seventh pair on there are enough, and they lean against it.
    let it = shadowing(7).await;
    it.traffic("hard", 20).await;
    let stopped = reaches(&it, "STOPPED").await;
    assert_mentions(text(&stopped["blockers"][0]), &["TRAFFIC_REGRESSION"]);
    assert_eq!(it.triage.states().await["v2"], "SHADOW");
}

#[tokio::test]
async fn a_shadow_that_is_withdrawn_is_not_put_back() {
    let it = shadowing(10).await;
    it.triage.move_to("v2", "AVAILABLE").await.json_of(200);
    assert_mentions(text(&reaches(&it, "STOPPED").await["explanation"]), &["moved to AVAILABLE"]);
}

#[tokio::test]
async fn an_editors_shipment_waits_for_each_approval_and_ends_at_a_rejection() {
    let it = Watched::live("", json!({})).await;
    ship(&it.triage.by(&it.app.add_user("eve", Role::Editor).await)).await;
    let decide = async |verdict: &str, state: &str| {
        let waiting = eventually("a request", async || {
            Some(reaches(&it, "AWAITING_APPROVAL").await).filter(|it| it["state"] == state)
        });
        let path =
            format!("{RELEASES}/approvals/{}/{verdict}", text(&waiting.await["executionKey"]));
        it.app.admin.post(&path, json!({ "reason": "Seen" })).await.json_of(200);
    };
    decide("approve", "AVAILABLE").await;
    decide("reject", "SHADOW").await;
    reaches(&it, "STOPPED").await;
    assert_eq!(it.triage.states().await["v2"], "SHADOW");
    assert_eq!(
        it.app.admin.get(&format!("{RELEASES}/approvals")).await.json["approvals"],
        json!([])
    );
}

#[tokio::test]
async fn a_provider_that_is_down_stops_it_and_a_second_try_carries_on() {
    let it = Watched::live("", json!({})).await;
    it.app.provider.answer_with(async |_| axum::http::StatusCode::UNAUTHORIZED);
    ship(&it.triage).await;
    assert_mentions(text(&reaches(&it, "STOPPED").await["explanation"]), &["got no answer"]);

    it.app.provider.answer_with(async |call| super::support::answer(&call));
    ship(&it.triage).await;
    assert_eq!(reaches(&it, "SHIPPED").await["state"], "CANARY");
}
