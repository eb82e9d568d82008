//! Requests over time, from all nodes.

use std::time::Duration;

use serde_json::{Value, json};
use server::testing::{TestApp, eventually};

use crate::support::*;

async fn points(app: &TestApp, query: &str, calls: u64) -> Vec<Value> {
    eventually("the counts", async || {
        let report =
            app.admin.get(&format!("/api/v1/traffic?promptKey=triage&{query}")).await.json_of(200);
        let points = items(&report["points"]);
        (points.iter().map(|it| it["calls"].as_u64().unwrap()).sum::<u64>() == calls)
            .then(|| points.to_vec())
    })
    .await
}

#[tokio::test]
async fn nodes_add_up_by_period_and_scope_and_an_evaluation_is_no_traffic() {
    let settings = "scopes: { staging: { gate: open }, eu: {} }\nprices: { mock/small: { input: 1000, output: 2000 } }";
    let app = TestApp::with_settings(settings).await;
    let triage = Prompt::live(&app, "triage").await;
    triage.evaluate("v1").await;
    let other = app.another_node(settings).await;
    for caller in [triage.clone(), triage.on(&other), triage.within("eu"), triage.within("staging")]
    {
        caller.chat(json!({})).await.json_of(200);
    }
    app.advance(Duration::from_mins(2));
    app.provider.answer_with(async |_| axum::http::StatusCode::INTERNAL_SERVER_ERROR);
    triage.render(json!({})).await.json_of(200);
    triage.chat(json!({})).await;

    let figures = |it: &Value| json!([it["requests"], it["calls"], it["failed"], it["priced"]]);
    let minutes = points(&app, "period=hour", 4).await;
    assert_eq!(minutes.iter().map(figures).collect::<Value>(), json!([[3, 3, 0, 3], [2, 1, 1, 0]]));
    assert!((minutes[0]["costUsd"].as_f64().unwrap() - 0.045).abs() < 1e-9);
    assert_eq!(
        points(&app, "period=month", 4).await.iter().map(figures).collect::<Value>(),
        json!([[5, 4, 1, 3]])
    );
    points(&app, "registryScope=staging", 1).await;

    app.advance(Duration::from_hours(4));
    app.node.traffic.forget_old_counts().await.unwrap();
    assert_eq!(points(&app, "period=hour", 0).await.len(), 0);
    assert_eq!(points(&app, "period=day", 4).await.len(), 1);
}
