//! Scores, comments and a judge's reasons are users' data.

use std::time::Duration;

use serde_json::{Value, json};
use server::testing::eventually;
use tokio::sync::watch;

use super::support::*;
use crate::support::*;

const UNSEALED: &str = "evidence: { full-capture-after-change: 0, sample-percent: 0 }";
const NO_TABLE: [&str; 0] = [];

async fn post(it: &Watched, route: &str, fields: Value) -> Value {
    it.app
        .admin
        .post(&format!("/api/v1/evidence/{route}"), merged(json!({ "reason": "Case 12" }), fields))
        .await
        .json
}

async fn rows(it: &Watched) -> usize {
    it.app.database.texts("SELECT name FROM scores UNION ALL SELECT pair_id FROM pairs").await.len()
}

#[tokio::test]
async fn an_erasure_takes_scores_reasons_and_pairs_and_a_late_score_but_leaves_the_test() {
    let it = Watched::with_settings(UNSEALED, by_judge()).await;
    let answer = it.ask_as("ada", "my hard diagnosis").await;
    it.score(&answer, "thumbs", json!(0)).await.json_of(200);
    it.ask_as("kim", "easy").await;
    it.settled().await;
    assert_eq!(it.app.database.tables_with("I read").await, ["scores"]);

    post(&it, "erasures", json!({ "userId": "ada" })).await;

    assert_eq!(it.score(&answer, "thumbs", json!(0)).await.json_of(200)["stored"], false);
    for text in ["diagnosis", "my remark"] {
        assert_eq!(it.app.database.tables_with(text).await, NO_TABLE);
    }
    assert_eq!(rows(&it).await, 3);
    assert_fields(
        &it.of("v2").await,
        json!({ "scores": [{ "count": 1 }], "pairs": [{ "count": 2, "lost": 1 }] }),
    );
}

#[tokio::test]
async fn an_erasure_takes_a_pair_that_the_judge_is_still_scoring() {
    let it = Watched::new(by_judge()).await;
    let (release, released) = watch::channel(false);
    it.app.provider.answer_with(move |call| {
        let mut released = released.clone();
        async move {
            drop(released.wait_for(|released| *released || !is_judge(&call)).await);
            answer(&call)
        }
    });
    it.ask_as("ada", "my hard diagnosis").await;
    eventually("the judge's call", async || (it.judge_calls() > 0).then_some(())).await;

    post(&it, "erasures", json!({ "userId": "ada" })).await;
    release.send(true).unwrap();
    it.settled().await;

    assert_eq!(it.app.database.tables_with("diagnosis").await, NO_TABLE);
    assert_eq!(rows(&it).await, 0);
}

#[tokio::test]
async fn a_hold_keeps_the_score_of_an_unsealed_request_from_erasure_and_retention() {
    for terms in [json!({ "userId": "ada" }), json!({ "promptKey": "triage" })] {
        let it = Watched::live(UNSEALED, json!({})).await;
        it.score(&it.ask_as("ada", "hello").await, "thumbs", json!(0)).await.json_of(200);
        let hold = post(&it, "holds", terms).await;

        post(&it, "erasures", json!({ "userId": "ada" })).await;
        it.app.node.evidence.apply_retention().await.unwrap();
        assert_eq!(rows(&it).await, 1);

        post(&it, &format!("holds/{}/lift", text(&hold["holdId"])), json!({})).await;
        assert_eq!(rows(&it).await, 0);
    }
}

#[tokio::test]
async fn retention_deletes_them_with_their_names() {
    let it = Watched::with_settings(
        "evidence: { retention: { enabled: true, period: 2d } }",
        by_judge(),
    )
    .await;
    it.score(&it.ask_as("ada", "hard").await, "odd-name", json!(0)).await.json_of(200);
    it.settled().await;

    for (days, left) in [(1, 4), (2, 0)] {
        it.app.advance(Duration::from_hours(24 * days));
        it.app.node.evidence.apply_retention().await.unwrap();
        assert_eq!(rows(&it).await, left);
    }

    assert_eq!(it.app.database.tables_with("odd-name").await, NO_TABLE);
}

#[tokio::test]
async fn where_no_text_is_kept_the_pairs_still_count_and_no_reason_is_stored() {
    for settings in ["evidence: { hashes-only: [triage] }", "evidence: { capture-enabled: false }"]
    {
        let it = Watched::with_settings(settings, by_judge()).await;

        it.score(&it.ask_as("ada", "my hard diagnosis").await, "thumbs", json!(0))
            .await
            .json_of(200);
        it.settled().await;

        assert_fields(&it.pairs().await, json!({ "count": 1, "lost": 1 }));
        for text in ["diagnosis", "my remark"] {
            assert_eq!(it.app.database.tables_with(text).await, NO_TABLE, "{settings}");
        }
    }
}
