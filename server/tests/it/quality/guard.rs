//! Every canary is watched, and so is the live version.

use std::time::Duration;

use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use domain::access::Role;
use serde_json::{Value, json};
use server::testing::{MockProvider, eventually};

use super::support::*;
use crate::support::*;

/// A user whom the canary, or else the live version, answers.
async fn user_of(it: &Watched, version: &str) -> String {
    for user in (0..).map(|number| format!("u{number}")) {
        if it.triage.serves(json!({ "event": { "userId": user } })).await == version {
            return user;
        }
    }
    unreachable!()
}

fn fail(it: &Watched, which: &'static str) {
    it.app.provider.answer_with(move |call| {
        std::future::ready(match call.text.contains(which) {
            true => StatusCode::INTERNAL_SERVER_ERROR.into_response(),
            false => answer(&call),
        })
    });
}

async fn events(it: &Watched) -> Vec<String> {
    let log = it.app.admin.get("/api/v1/webhooks/deliveries").await.json_of(200);
    column(&log["deliveries"], "event").into_iter().map(str::to_owned).collect()
}

async fn with_webhook() -> (MockProvider, String) {
    let receiver = MockProvider::start().await;
    let settings =
        format!("webhooks: {{ ops: {{ url: '{}', secret-env: WEBHOOK_SECRET }} }}", receiver.url);
    (receiver, settings)
}

#[tokio::test]
async fn a_plain_canary_is_stopped_on_pairs_that_began_in_shadow_and_stays_marked() {
    let (_receiver, settings) = with_webhook().await;
    let it = Watched::with_settings(&settings, by_judge()).await;
    it.traffic("hard in shadow", 5).await;
    it.triage.canary("v2", 10).await.json_of(200);
    assert_eq!(it.rollout().await["status"], "WATCHING");

    it.traffic("hard", 5).await;

    let rollout = it.rollout().await;
    assert_fields(
        &rollout,
        json!({ "status": "STOPPED", "pairs": [{ "count": 10, "verdict": "WORSE" }] }),
    );
    assert_mentions(
        text(&rollout["explanation"]),
        &["On `right` it lost 10 and won 0 of 10 pairs"],
    );
    let told = events(&it).await;
    assert!(
        ["quality.regression", "rollout.alarm"]
            .iter()
            .all(|event| told.contains(&event.to_string()))
    );
    assert_eq!(
        blockers(it.triage.canary("v2", 10).await),
        ["TRAFFIC_REGRESSION", "STOPPED_BY_GUARD"]
    );

    // Neither a new name nor dropping the monitor clears the mark. Rejecting the stop does.
    it.set_policy(json!({})).await;
    it.triage.add_file("v3", &prompt_file("", "You are v2.", ECHO)).await;
    it.triage.move_to("v3", "SHADOW").await.json_of(200);
    assert_eq!(blockers(it.triage.canary("v3", 10).await), ["STOPPED_BY_GUARD"]);
    let stop = it.triage.report("/bundles", "").await.json["bundles"][0]["stoppedByGuard"].take();
    let reject = format!("{RELEASES}/rollback/{}/reject", text(&stop));
    it.app.admin.post(&reject, json!({ "reason": "The monitor was wrong" })).await.json_of(200);
    it.triage.canary("v3", 10).await.json_of(200);
}

#[tokio::test]
async fn a_waived_regression_does_not_stop_the_canary_and_outlasts_new_pairs() {
    let it = Watched::new(by_check()).await;
    it.traffic("hard", 10).await;
    let waive =
        json!({ "canaryPercent": 10, "waive": true, "rationale": "It is meant to refuse these" });
    let asked = it.triage.transition("v2", "CANARY", waive).await.json_of(202);
    it.traffic("more hard", 2).await;

    let approve = format!("{RELEASES}/rollback/{}/approve", text(&asked["executionKey"]));
    it.app.add_user("kim", Role::Admin).await.post(&approve, json!({})).await.json_of(200);

    assert_eq!(it.rollout().await["status"], "WATCHING");
}

#[tokio::test]
async fn only_no_guard_runs_unwatched() {
    let it = Watched::new(by_check()).await;
    it.triage
        .transition("v2", "CANARY", json!({ "canaryPercent": 10, "guard": false }))
        .await
        .json_of(200);
    it.traffic("hard", 10).await;

    assert_eq!(it.rollout().await, Value::Null);
    assert_eq!(it.triage.states().await["v2"], "CANARY");
    assert_eq!(blockers(it.triage.canary("v2", 20).await), ["TRAFFIC_REGRESSION"]);
}

#[tokio::test]
async fn the_guard_holds_while_the_judge_fails_and_promotes_only_what_is_shown_no_worse() {
    let guard = json!({ "steps": [50], "min-samples": 1, "min-time": "0s", "promote": "auto", "margin": 0.9, "assign": "per-request" });
    let it =
        Watched::new(merged(by_judge(), json!({ "guard": guard, "traffic": { "min-pairs": 30 } })))
            .await;
    it.triage.transition("v2", "CANARY", json!({ "guard": true })).await.json_of(200);
    fail(&it, "You grade");
    it.traffic("unjudged", 30).await;

    let rollout = it.rollout().await;
    assert_fields(&rollout, json!({ "status": "HOLDING", "pairs": [{ "count": 0 }] }));
    assert_mentions(text(&rollout["explanation"]), &["`right` gives no score", "PROVIDER_ERROR"]);
    assert_eq!(it.of("v2").await["scores"], json!([]));

    it.app.provider.answer_with(async |call| answer(&call));
    // The judge is spared most of the first ten.
    for number in 0..40 {
        if it.pairs().await["count"] != 29 {
            it.traffic(&format!("easy {number}"), 1).await;
        }
    }
    assert_mentions(text(&it.rollout().await["explanation"]), &["needs 30 pairs, and has 29"]);
    it.traffic("last", 1).await;
    assert_eq!(it.rollout().await["status"], "PROMOTED");
}

#[tokio::test]
async fn a_canary_that_fails_its_one_user_is_paused_until_a_person_resumes_it() {
    let it = Watched::new(json!({})).await;
    it.triage.canary("v2", 50).await.json_of(200);
    let user = user_of(&it, "v2").await;
    let pin = it.triage.render(json!({ "event": { "userId": user } })).await.json["pin"].take();
    fail(&it, "You are v2.");

    for _ in 0..10 {
        assert_eq!(it.ask_as(&user, "hello").await.status, 500);
    }

    let rollout = it.rollout().await;
    assert_fields(&rollout, json!({ "status": "PAUSED", "asked": ["PAUSED"] }));
    assert_mentions(text(&rollout["explanation"]), &["10 of the canary's last 10 requests failed"]);
    assert_eq!(it.triage.serves(json!({ "event": { "userId": user }, "pin": pin })).await, "v1");
    assert_eq!(blockers(it.triage.move_to("v2", "ACTIVE").await), ["STOPPED_BY_GUARD"]);

    it.triage.canary("v2", 50).await.json_of(200);
    assert_eq!(it.triage.serves(json!({ "event": { "userId": user } })).await, "v2");
    assert_eq!(it.rollout().await["status"], "WATCHING");
}

#[tokio::test]
async fn an_outage_of_both_versions_pauses_nothing() {
    let it = Watched::new(json!({})).await;
    it.triage.canary("v2", 50).await.json_of(200);
    let users = [user_of(&it, "v2").await, user_of(&it, "v1").await];
    fail(&it, "You are");

    for user in users.iter().cycle().take(60) {
        it.ask_as(user, "hello").await;
    }

    assert_eq!(it.rollout().await["paused"], false);
}

#[tokio::test]
async fn low_scores_stop_a_canary_and_undeclared_ones_do_not() {
    let it = Watched::new(json!({ "scores": { "stars": { "min": 1, "max": 5 } } })).await;
    it.triage
        .transition("v2", "CANARY", json!({ "canaryPercent": 20, "assign": "per-request" }))
        .await
        .json_of(200);
    let mut answers = Vec::new();
    while answers.len() < 8 {
        let answer = it.ask_as("ada", "hello").await;
        answers.extend((answer.headers["x-promptgate-version"] == "v2").then_some(answer));
    }
    for answer in &answers {
        it.score(answer, "stars", json!(3)).await.json_of(200);
        it.score(answer, "mood", json!(0)).await.json_of(200);
    }
    assert_eq!(it.rollout().await["steps"][0]["canary"]["failedSamples"], 0);

    for answer in &answers {
        it.score(answer, "stars", json!(2)).await.json_of(200);
    }

    assert_fields(
        &it.rollout().await,
        json!({ "status": "STOPPED", "alarm": { "cause": "LOW_SCORE" } }),
    );
}

#[tokio::test]
async fn a_live_version_whose_answers_or_calls_go_bad_is_told_of_and_not_moved() {
    let (_receiver, settings) = with_webhook().await;
    let it = Watched::live(&settings, by_check()).await;
    let alarms = async |count: usize| {
        eventually("alarms", async || {
            it.app.node.quality.watch_live_versions().await.unwrap();
            Some(it.quality().await["alarms"].take()).filter(|all| items(all).len() == count)
        })
        .await
    };
    it.traffic("easy", 60).await;
    it.scored("v1", 60).await;
    alarms(0).await;
    it.app.advance(Duration::from_secs(60));

    it.traffic("wrong", 25).await;
    assert_fields(
        &alarms(1).await,
        json!([{ "kind": "FELL", "promptVersion": "v1", "score": "right" }]),
    );
    fail(&it, "You are");
    for _ in 0..25 {
        it.ask_as("ada", "hello").await;
    }

    assert_mentions(
        text(&alarms(2).await[0]["explanation"]),
        &["requests failed, against 0.0% before"],
    );
    assert_eq!(events(&it).await.iter().filter(|event| *event == "quality.fell").count(), 2);
    assert_eq!(it.triage.states().await["v1"], "ACTIVE");
}
