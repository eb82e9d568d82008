//! Where pairs come from, and what the gate makes of them.

use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use serde_json::json;
use server::testing::eventually;

use super::support::*;
use crate::support::*;

#[tokio::test]
async fn a_fluent_wrong_shadow_is_condemned_before_any_user_has_met_it() {
    let it = Watched::new(by_judge()).await;

    it.traffic("easy", 3).await;
    it.traffic("hard", 10).await;

    assert_fields(
        &it.pairs().await,
        json!({ "name": "right", "count": 13, "won": 0, "lost": 10, "verdict": "WORSE" }),
    );
    assert_fields(
        &it.of("v1").await["scores"],
        json!([{ "source": "MONITOR", "count": 13, "mean": 1.0 }]),
    );
    assert_eq!(blockers(it.triage.canary("v2", 5).await), ["TRAFFIC_REGRESSION"]);
    assert_fields(
        &it.quality().await["alarms"],
        json!([{ "kind": "WORSE", "promptVersion": "v2" }]),
    );
    // Equal answers are judged once, and no call tells the judge a version.
    assert_eq!(it.judge_calls(), 3 + 2 * 10);
    assert!(
        !it.app
            .provider
            .received()
            .iter()
            .any(|call| is_judge(call) && call.text.contains("You are v"))
    );
}

#[tokio::test]
async fn active_needs_enough_pairs_and_the_receipt_says_what_it_rested_on() {
    let it = Watched::new(merged(by_check(), json!({ "traffic": { "min-pairs": 4 } }))).await;
    let none = json!({ "restedOn": { "requests": 0, "pairs": 0, "scores": 0 } });
    it.traffic("easy", 0).await;
    assert_fields(
        &it.triage
            .transition("v2", "CANARY", json!({ "canaryPercent": 5, "dryRun": true }))
            .await
            .json,
        none,
    );
    it.traffic("easy", 3).await;
    it.triage.canary("v2", 50).await.json_of(200);
    assert_eq!(blockers(it.triage.move_to("v2", "ACTIVE").await), ["TRAFFIC_EVIDENCE_MISSING"]);
    assert_eq!(blockers(it.triage.canary("v2", 51).await), ["TRAFFIC_EVIDENCE_MISSING"]);

    it.traffic("more", 1).await;

    let receipt = it.triage.move_to("v2", "ACTIVE").await.json_of(200);
    assert_fields(&receipt["restedOn"], json!({ "pairs": 4, "scores": 4 }));
    assert_fields(&it.pairs().await, json!({ "baseVersion": "v1", "count": 4 }));
}

#[tokio::test]
async fn an_input_counts_once_across_users_unread_variables_nodes_and_restarts() {
    let it = Watched::new(by_check()).await;
    let other = it.app.another_node("").await;
    let ask = async |triage: Prompt, number: usize| {
        let ours = json!({ "variables": { "time": number, "ticket": "hard" }, "event": { "userId": number } });
        triage.chat(json!({ "promptgate": ours })).await.json_of(200)
    };
    futures::future::join_all(
        (0..12).map(|number| ask(it.triage.on([&it.app, &other][number % 2]), number)),
    )
    .await;
    Watched { triage: it.triage.on(&other), app: other }.settled().await;
    it.settled().await;

    let app = it.app.another_node("").await;
    it.app.node.stop().await;
    let it = Watched { triage: it.triage.on(&app), app };
    let calls = it.app.provider.received().len();
    ask(it.triage.clone(), 99).await;
    it.settled().await;

    assert_fields(&it.pairs().await, json!({ "count": 1, "lost": 1, "verdict": "UNDECIDED" }));
    assert_eq!(it.app.provider.received().len(), calls + 1);
}

#[tokio::test]
async fn a_pair_belongs_to_the_content_and_to_the_monitors_definition() {
    let it = Watched::new(by_check()).await;
    it.traffic("hard", 10).await;
    it.triage.move_to("v2", "AVAILABLE").await.json_of(200);
    it.triage.add_file("v3", &prompt_file("", "You are v2.", ECHO)).await;
    it.triage.move_to("v3", "SHADOW").await.json_of(200);
    assert_eq!(blockers(it.triage.canary("v3", 5).await), ["TRAFFIC_REGRESSION"]);

    it.set_policy(json!({ "monitors": { "renamed": { "not-contains": "wrong" } } })).await;
    assert_eq!(blockers(it.triage.canary("v3", 5).await), ["TRAFFIC_REGRESSION"]);
    it.set_policy(json!({ "monitors": { "right": { "not-contains": "rude" } } })).await;

    assert_fields(&it.of("v3").await["pairs"], json!([{ "count": 0, "verdict": "UNDECIDED" }]));
    assert_eq!(it.of("v1").await["scores"], json!([]));
}

#[tokio::test]
async fn on_the_render_route_both_versions_are_asked_and_the_comparison_shows_the_scores() {
    let it = Watched::with_settings(
        "evidence: { full-capture-after-change: 0, sample-percent: 0 }",
        by_check(),
    )
    .await;

    let rendered =
        it.triage.render(json!({ "variables": { "ticket": "hard" } })).await.json_of(200);
    it.settled().await;

    assert_eq!(rendered["capture"], false);
    assert_fields(
        &it.triage.report("/compare", "base=v1&candidate=v2").await.json_of(200),
        json!({
            "monitors": [{ "count": 1, "lost": 1 }],
            "cases": { "paired": 1, "pairs": [{ "decisionAction": "hard", "shadowAction": "wrong", "scores": [{ "base": 1.0, "candidate": 0.0 }] }] },
        }),
    );
}

#[tokio::test]
async fn a_canary_and_a_shadow_are_both_paired_with_the_live_version_whoever_answered() {
    let it = Watched::new(merged(by_check(), json!({ "traffic": { "min-pairs": 0 } }))).await;
    it.triage.canary("v2", 100).await.json_of(200);
    it.triage.add("v3").await;
    it.triage.move_to("v3", "SHADOW").await.json_of(200);
    let calls = it.app.provider.received().len();

    it.traffic("hard", 1).await;

    assert_fields(&it.pairs().await, json!({ "count": 1, "lost": 1 }));
    assert_fields(
        &it.of("v3").await["pairs"],
        json!([{ "baseVersion": "v1", "count": 1, "lost": 0 }]),
    );
    assert_eq!(it.app.provider.received().len(), calls + 3);
    assert_eq!(
        it.triage.report("/compare", "base=v1&candidate=v2").await.json["cases"]["changed"],
        1
    );
}

#[tokio::test]
async fn a_narrowed_canary_sees_no_other_tenants_request() {
    let it = Watched::new(by_check()).await;
    let narrow = json!({ "canaryPercent": 5, "canaryTenants": "acme" });
    it.triage.transition("v2", "CANARY", narrow).await.json_of(200);

    it.traffic("hard", 2).await;

    it.scored("v1", 2).await;
    assert!(
        !it.app
            .provider
            .received()
            .iter()
            .any(|call| call.text.contains("You are v2.") && call.text.contains("hard"))
    );
}

#[tokio::test]
async fn a_call_that_fails_gives_no_pair_and_an_empty_answer_loses_its_pair() {
    let it = Watched::new(by_check()).await;
    it.app.provider.answer_with(async |call| {
        match (call.text.contains("You are v2."), call.last_message()) {
            (true, "down 0") => StatusCode::SERVICE_UNAVAILABLE.into_response(),
            (true, _) => server::testing::completion(" "),
            (false, _) => answer(&call),
        }
    });

    it.traffic("down", 2).await;

    assert_fields(
        &it.of("v2").await,
        json!({ "copies": { "sampled": 2, "failed": 1 }, "pairs": [{ "count": 1, "lost": 1 }] }),
    );
}

#[tokio::test]
async fn a_replay_makes_pairs_and_under_a_new_monitor_asks_no_version_again() {
    let it = Watched::live("", json!({})).await;
    it.traffic("hard", 10).await;
    let replay = async || {
        let started =
            it.triage.post("/api/v1/replays", json!({ "candidate": "v2" })).await.json_of(202);
        let path = format!("/api/v1/replays/{}", text(&started["replayId"]));
        eventually("the replay", async || {
            Some(it.app.admin.get(&path).await.json).filter(|it| it["status"] != "RUNNING")
        })
        .await
    };
    assert_eq!(replay().await["answered"], 10);
    it.set_policy(by_judge()).await;
    let calls = it.app.provider.received().len();

    assert_eq!(replay().await["answered"], 10);

    assert_fields(&it.pairs().await, json!({ "count": 10, "verdict": "WORSE" }));
    assert_eq!((it.app.provider.received().len() - calls, it.judge_calls()), (20, 20));
    assert_fields(&it.quality().await["calls"], json!({ "today": 0, "calls": 20 }));
    assert_problem(
        it.triage.post("/api/v1/replays", json!({ "candidate": "v2" })).await,
        422,
        "NOTHING_TO_REPLAY",
        &[],
    );
}

#[tokio::test]
async fn two_prompts_with_the_same_content_each_have_their_own_pairs() {
    let it = Watched::new(by_check()).await;
    let twin = Prompt::live(&it.app, "twin").await;
    twin.push_suite(json!({ "policy": merged(by_check(), json!({ "min-cases": 2 })) }))
        .await
        .json_of(200);
    twin.add("v2").await;
    twin.qualify("v2").await;
    it.traffic("hard", 2).await;

    twin.chat(json!({ "promptgate": { "variables": { "ticket": "hard 0" } } })).await.json_of(200);

    server::testing::eventually("the twin's pair", async || {
        let report = it.app.admin.get("/api/v1/quality?promptKey=twin").await.json;
        (report["versions"][0]["pairs"][0]["lost"] == 1).then_some(())
    })
    .await;
    assert_eq!(it.pairs().await["count"], 2);
}

#[tokio::test]
async fn more_monitors_do_not_lift_a_verdict() {
    let it = Watched::new(by_check()).await;
    it.traffic("hard", 10).await;
    let mut policy = by_check();
    (0..9)
        .for_each(|number| policy["monitors"][format!("then {number}")] = json!({ "regex": "." }));
    it.set_policy(policy).await;
    assert_fields(
        &it.pairs().await,
        json!({ "name": "right", "verdict": "WORSE", "threshold": 200.0 }),
    );
}

#[tokio::test]
async fn a_request_that_the_provider_refuses_of_the_candidate_alone_is_a_lost_pair() {
    let it = Watched::new(by_check()).await;
    it.app.provider.answer_with(async |call| match call.text.contains("You are v2.") {
        true => axum::response::IntoResponse::into_response(axum::http::StatusCode::BAD_REQUEST),
        false => answer(&call),
    });
    it.traffic("easy", 3).await;
    assert_fields(&it.pairs().await, json!({ "count": 3, "lost": 3 }));
}
