//! What scoring may spend, and what it does under load.

use std::time::Duration;

use serde_json::json;
use server::testing::eventually;

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn with_no_monitors_there_is_no_further_call() {
    let it = Watched::new(json!({ "scores": { "thumbs": {} } })).await;
    it.triage.canary("v2", 50).await.json_of(200);
    let calls = it.app.provider.received().len();

    it.traffic("hard", 5).await;

    assert_eq!(it.app.provider.received().len(), calls + 5);
}

#[tokio::test]
async fn the_cap_counts_the_judge_too_is_priced_and_starts_again_each_day() {
    let prices = "prices: { mock/big: { input: 1000, output: 0 } }";
    let it = Watched::with_settings(
        prices,
        merged(by_judge(), json!({ "traffic": { "daily-call-cap": 9 } })),
    )
    .await;

    for number in 0..5 {
        it.traffic(&format!("hard {number}"), 1).await;
    }

    assert_fields(
        &it.of("v2").await,
        json!({ "copies": { "sampled": 5, "capped": 2 }, "pairs": [{ "count": 3 }] }),
    );
    let calls = it.quality().await["calls"].take();
    assert_fields(&calls, json!({ "today": 9, "dailyCallCap": 9, "calls": 9, "pricedCalls": 6 }));
    assert!((calls["costUsd"].as_f64().unwrap() - 0.066).abs() < 1e-9);
    assert_eq!(it.judge_calls(), 6);

    it.app.advance(Duration::from_hours(24));
    it.traffic("easy", 1).await;
    assert_fields(&it.quality().await["calls"], json!({ "today": 2, "calls": 11 }));
}

#[tokio::test]
async fn the_live_version_gets_an_hours_calls_at_a_time_and_leaves_the_rest_to_pairs() {
    let it =
        Watched::live("", merged(by_judge(), json!({ "traffic": { "daily-call-cap": 48 } }))).await;
    it.traffic("first hour", 6).await;
    it.scored("v1", 2).await;
    it.app.advance(Duration::from_hours(12));
    it.traffic("at noon", 6).await;
    it.scored("v1", 4).await;

    it.triage.qualify("v2").await;
    it.traffic("hard", 10).await;

    assert_eq!((it.pairs().await["count"].take(), it.judge_calls()), (json!(10), 24));
}

#[tokio::test]
async fn a_shadows_own_limits_replace_the_sample() {
    let it = Watched::new(merged(by_check(), json!({ "traffic": { "sample-percent": 0 } }))).await;
    it.traffic("unseen", 2).await;
    let limits = json!({ "promptVersion": "v2", "samplePercent": 100, "dailyCallCap": 2 });
    it.triage.post(&format!("{RELEASES}/shadow"), limits).await.json_of(200);

    it.traffic("easy", 3).await;

    assert_fields(
        &it.of("v2").await,
        json!({ "copies": { "sampled": 3, "capped": 1 }, "pairs": [{ "count": 2 }] }),
    );
}

#[tokio::test]
async fn a_judge_that_hangs_holds_up_no_answer_and_no_other_prompt_and_what_is_dropped_is_counted()
{
    let it = Watched::new(by_judge()).await;
    let other = Prompt::live(&it.app, "other").await;
    other
        .push_suite(json!({ "policy": merged(by_check(), json!({ "min-cases": 2 })) }))
        .await
        .json_of(200);
    other.add("v2").await;
    it.app.provider.answer_with(async |call| match is_judge(&call) {
        true => std::future::pending().await,
        false => answer(&call),
    });

    for number in 0..260 {
        it.ask_as("ada", &format!("easy {number}")).await.json_of(200);
    }
    other.qualify("v2").await;
    other.chat(json!({})).await.json_of(200);

    assert_fields(&it.of("v2").await["copies"], json!({ "sampled": 260, "dropped": 4 }));
    eventually("the other prompt's pair", async || {
        let report = it.app.admin.get("/api/v1/quality?promptKey=other").await.json;
        (report["versions"][0]["pairs"][0]["count"] == 1).then_some(())
    })
    .await;
}

#[tokio::test]
async fn an_answer_does_not_wait_for_the_package_that_only_a_monitor_wants() {
    let it = Watched::with_settings(
        "evidence: { full-capture-after-change: 0, sample-percent: 0 }",
        by_check(),
    )
    .await;

    let stalled = it.app.stall_sealing().await;
    it.ask_as("ada", "hard").await.json_of(200);
    drop(stalled);

    it.settled().await;
    let worst =
        it.app.admin.get("/api/v1/quality/answers?promptKey=triage&name=right").await.json_of(200);
    assert_eq!(column(&worst["answers"], "promptVersion"), ["v2", "v1"]);
    for id in column(&worst["answers"], "packageId") {
        assert_eq!(
            it.app.admin.get(&format!("/api/v1/evidence/packages/{id}")).await.json["proof"]["verified"],
            true
        );
    }
}

#[tokio::test]
async fn a_judge_that_is_down_is_counted_and_spared_until_it_is_back() {
    let it = Watched::new(by_judge()).await;
    it.app.provider.answer_with(async |call| match is_judge(&call) {
        true => server::testing::completion("I am not myself."),
        false => answer(&call),
    });
    for number in 0..30 {
        it.traffic(&format!("down {number}"), 1).await;
    }
    assert!(it.judge_calls() < 12, "{}", it.judge_calls());
    assert!(it.of("v1").await["copies"]["unjudged"].as_u64().unwrap() >= 5);

    it.app.provider.answer_with(async |call| answer(&call));
    for number in 0..15 {
        it.traffic(&format!("back {number}"), 1).await;
    }
    let pairs = it.pairs().await;
    assert!(pairs["count"].as_u64().unwrap() >= 4 && pairs["fault"].is_null(), "{pairs}");
}
