use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use axum::response::IntoResponse as _;
use serde_json::json;
use server::testing::{TestApp, eventually};

use super::support::*;
use crate::support::*;

const WITH_VERIFIER: &str = "verifiers: { shop: { url: MOCK_URL } }";

async fn verified_by_mock() -> (TestApp, Prompt) {
    let app = TestApp::with_settings(&format!("{BY_HAND}\n{WITH_VERIFIER}")).await;
    let prompt = orders(&app, "verifier: shop").await;
    (app, prompt)
}

#[tokio::test]
async fn the_job_runs_by_itself() {
    let app = TestApp::with_settings("inspection: { initial-delay: 0s, interval: 20ms }").await;
    let id = report(&orders(&app, "").await, "250").await;
    eventually("a verdict", async || (verdict(&app, &id).await == "PASS").then_some(())).await;
}

#[tokio::test]
async fn two_nodes_inspect_each_package_once() {
    let (app, prompt) = verified_by_mock().await;
    app.provider
        .answer_with(async |_| Json(json!({ "facts": [{ "entry": "Total", "expected": "250" }] })));
    let other = app.another_node(&format!("{BY_HAND}\n{WITH_VERIFIER}")).await;
    let mut ids = Vec::new();
    for node in [&app, &other].repeat(15) {
        ids.push(report(&prompt.on(node), "250").await);
    }

    let (here, there) = tokio::join!(inspect(&app), inspect(&other));
    assert_eq!((here + there, inspect(&app).await, inspect(&other).await), (30, 0, 0));
    let asked =
        app.provider.received().into_iter().map(|it| text(&it.json["packageId"]).to_owned());
    let mut asked: Vec<String> = asked.collect();
    [&mut asked, &mut ids].into_iter().for_each(|list| list.sort());
    assert_eq!(asked, ids);
    assert_fields(
        &get(&app, "overview").await,
        json!({ "verdicts": { "PASS": 30 }, "backlog": 0 }),
    );
}

#[tokio::test]
async fn a_lease_that_a_dead_node_left_lapses() {
    let app = TestApp::with_settings(BY_HAND).await;
    report(&orders(&app, "").await, "250").await;
    let until = (app.node.clock.now() + Duration::from_mins(2)).micros();
    app.database
        .execute(&format!("INSERT INTO leases VALUES ('inspection 0', 'gone', {until})"))
        .await;
    assert_eq!(inspect(&app).await, 0);
    app.advance(Duration::from_mins(2));
    assert_eq!(inspect(&app).await, 1);
}

#[tokio::test]
async fn a_node_takes_the_next_range_of_the_log_while_another_has_the_first() {
    let app = TestApp::with_settings(BY_HAND).await;
    let prompt = orders(&app, "").await;
    let ids = [report(&prompt, "250").await, report(&prompt, "250").await];
    let until = (app.node.clock.now() + Duration::from_mins(2)).micros();
    app.database
        .execute(&format!("INSERT INTO leases VALUES ('inspection 0', 'busy', {until})"))
        .await;
    app.database
        .execute(&format!("UPDATE packages SET leaf_index = 1000 WHERE package_id = '{}'", ids[1]))
        .await;
    assert_eq!((inspect(&app).await, inspect(&app).await), (1, 0));
    let waiting =
        app.database.texts("SELECT package_id FROM packages WHERE inspected_by = 0").await;
    assert_eq!(waiting, ids[..1]);
}

#[tokio::test]
async fn a_damaged_package_stalls_nothing() {
    let app = TestApp::with_settings(BY_HAND).await;
    let prompt = orders(&app, "").await;
    let ids = [report(&prompt, "250").await, report(&prompt, "250").await];
    let damage = format!("UPDATE packages SET dictionary = 'x' WHERE package_id = '{}'", ids[0]);
    app.database.execute(&damage).await;
    assert_eq!(inspect(&app).await, 2);
    assert_eq!([verdict(&app, &ids[0]).await, verdict(&app, &ids[1]).await], ["ERROR", "PASS"]);
}

#[tokio::test]
async fn a_verifier_that_fails_costs_only_its_own_check() {
    let (app, prompt) = verified_by_mock().await;
    let ids = [report(&prompt, "250").await, report(&prompt, "250").await];
    let first = ids[0].clone();
    app.provider.answer_with(move |asked| {
        let facts = Json(json!({ "facts": [{ "entry": "Total", "expected": "900" }] }));
        let fails = asked.json["packageId"] == first;
        async move {
            if fails { StatusCode::BAD_GATEWAY.into_response() } else { facts.into_response() }
        }
    });
    assert_eq!(inspect(&app).await, 2);
    assert_eq!(
        [verdict(&app, &ids[0]).await, verdict(&app, &ids[1]).await],
        ["INCOMPLETE", "FAIL"]
    );
    assert_fields(&app.provider.received()[0].json, json!({ "variables": { "total": 250 } }));

    app.provider.answer_with(async |_| StatusCode::BAD_GATEWAY);
    let damaged = report(&prompt, "25").await;
    inspect(&app).await;
    assert_eq!(verdict(&app, &damaged).await, "FAIL");
}

#[tokio::test]
async fn an_older_inspectors_results_are_made_again_and_the_sample_is_stable() {
    let app = TestApp::with_settings("inspection: { enabled: false, sample-percent: 50 }").await;
    let prompt = orders(&app, "").await;
    for _ in 0..40 {
        report(&prompt, "250").await;
    }
    let sampled = inspect(&app).await;
    assert!((1..40).contains(&sampled), "{sampled}");
    let before = get(&app, "packages?size=200").await;

    app.database.execute("UPDATE packages SET inspected_by = inspected_by - 1").await;
    assert_eq!(inspect(&app).await, sampled);
    assert_eq!(get(&app, "packages?size=200").await, before);
}

#[tokio::test]
async fn only_a_clean_package_gets_the_shorter_retention() {
    let app = TestApp::with_settings(BY_HAND).await;
    let prompt = orders(&app, "").await;
    report(&prompt, "250").await;
    let failed = report(&prompt, "25").await;
    inspect(&app).await;
    app.advance(Duration::from_hours(31 * 24));
    app.node.evidence.apply_retention().await.unwrap();
    let left = app.admin.get("/api/v1/evidence/packages").await.json_of(200);
    assert_eq!(column(&left["rows"], "packageId"), [failed]);
}

#[tokio::test]
async fn a_webhook_hears_of_a_batch_with_failures_and_of_none_of_its_text() {
    let hook = "webhooks: { ops: { url: MOCK_URL, secret-env: WEBHOOK_SECRET, events: [inspection.failed] } }";
    let app = TestApp::with_settings(&format!("{BY_HAND}\n{hook}")).await;
    let prompt = orders(&app, "").await;
    report(&prompt, "250").await;
    let failed = report(&prompt, "twelve").await;
    inspect(&app).await;
    let heard = eventually("the delivery", async || app.provider.received().pop()).await;
    let checks = ["RENDER_MATCH", "FACT_ACCURACY"];
    let data = json!({ "inspected": 2, "failed": 1, "checkCodes": checks, "packageIds": [failed] });
    assert_fields(&heard.json, json!({ "type": "inspection.failed", "data": data }));
    assert!(!heard.text.contains("twelve"));
}

#[tokio::test]
async fn a_batch_ends_early_at_packages_that_are_large_in_memory() {
    let hook = "webhooks: { ops: { url: MOCK_URL, secret-env: WEBHOOK_SECRET, events: [inspection.failed] } }";
    let app = TestApp::with_settings(&format!("{BY_HAND}\n{hook}")).await;
    let prompt = orders(&app, "").await;
    for _ in 0..3 {
        report_with(&prompt, json!({ "total": 250, "unused": vec![[0]; 5000] }), "twelve").await;
    }
    assert_eq!(inspect(&app).await, 3);
    let batches = async || {
        let size = |heard: server::testing::Received| heard.json["data"]["inspected"].as_u64();
        let sizes: Vec<u64> = app.provider.received().into_iter().filter_map(size).collect();
        (sizes.iter().sum::<u64>() == 3).then_some(sizes.len())
    };
    assert_eq!(eventually("every delivery", batches).await, 2);
}
