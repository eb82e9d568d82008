use serde_json::{Value, json};

use super::support::*;
use crate::support::*;

async fn next(it: &Watched) -> Value {
    it.app.admin.get("/api/v1/quality/reviews/next?promptKey=triage").await.json_of(200)
}

async fn review(it: &Watched, pair: &Value, choice: &str) -> Value {
    it.app
        .admin
        .post("/api/v1/quality/reviews", json!({ "pairId": pair["pairId"], "choice": choice }))
        .await
        .json_of(200)
}

fn side_of_the_right_answer(pair: &Value) -> &'static str {
    if pair["a"] == "wrong" { "B" } else { "A" }
}

#[tokio::test]
async fn reviews_are_blind_take_disagreements_first_and_enter_no_test() {
    let it = Watched::new(by_judge()).await;
    it.traffic("hard", 24).await;
    it.traffic("easy", 2).await;
    let before = it.pairs().await;
    assert_fields(&next(&it).await, json!({ "waiting": 26, "differing": 24 }));

    let mut sides = std::collections::BTreeSet::new();
    for _ in 0..23 {
        let pair = next(&it).await["next"].take();
        assert_eq!(
            pair.as_object().unwrap().keys().collect::<Vec<_>>(),
            ["pairId", "input", "a", "b"]
        );
        sides.insert(side_of_the_right_answer(&pair));
        review(&it, &pair, side_of_the_right_answer(&pair)).await;
    }
    let last = next(&it).await["next"].take();
    review(&it, &last, "BOTH").await;
    review(&it, &last, if side_of_the_right_answer(&last) == "A" { "B" } else { "A" }).await;
    let easy = next(&it).await["next"].take();
    assert_eq!(
        (&easy["a"], review(&it, &easy, "NEITHER").await["packageId"].take()),
        (&easy["b"], Value::Null)
    );

    assert_eq!(sides.len(), 2);
    assert_eq!(
        it.quality().await["monitors"][0]["agreement"],
        json!({ "reviewed": 25, "agreed": 23, "opposed": 1 })
    );
    assert_fields(
        &it.of("v2").await["scores"],
        json!([{ "source": "MONITOR" }, { "source": "REVIEWER", "count": 25, "mean": 0.04 }]),
    );
    assert_eq!(it.pairs().await, before);
}

#[tokio::test]
async fn the_answer_that_a_reviewer_preferred_becomes_the_reference_of_a_case() {
    let it = Watched::new(by_judge()).await;
    it.traffic("hard", 1).await;
    let pair = next(&it).await["next"].take();
    let good = review(&it, &pair, side_of_the_right_answer(&pair)).await;

    let path = format!("/api/v1/evidence/packages/{}/case", text(&good["packageId"]));
    it.app.admin.post(&path, json!({ "inSubstance": true })).await.json_of(200);

    let suite = it.app.admin.get("/api/v1/suite-changes?promptKey=triage").await.json_of(200);
    assert_fields(
        &suite["cases"][2],
        json!({ "variables": { "ticket": "hard 0" }, "expect": { "reference": "hard 0" } }),
    );
    assert_eq!(it.triage.evaluate("v2").await["passed"], false);
}
