use axum::http::StatusCode;
use serde_json::json;
use server::shared::telemetry::MAX_LABELLED_VERSIONS;
use server::testing::{TestApp, eventually};

use super::support::*;
use crate::support::*;

const V1: &str = r#"prompt="triage",version="v1",purpose="gateway""#;

#[tokio::test]
async fn calls_tokens_and_cost_are_served_to_a_token_alone() {
    let app = TestApp::with_settings(PRICES).await;
    let prompt = Prompt::live(&app, "triage").await;
    answer_from_cache(&app);
    prompt.chat(json!({})).await.json_of(200);
    app.provider.answer_with(async |_| StatusCode::SERVICE_UNAVAILABLE);
    assert_eq!(prompt.chat(json!({})).await.status, 503);
    let timed = async || metric(&app, r#"model_call_seconds_count{provider="mock"}"#);
    eventually("both calls", async || timed().await.filter(|count| *count == 2.0)).await;

    assert_problem(app.anonymous.get("/metrics").await, 401, "UNAUTHENTICATED", &[]);
    let reply = app.admin.get("/metrics").await;
    assert!(reply.header("content-type").unwrap().starts_with("application/openmetrics-text"));
    let expected = [
        ("assemblies", "", 2.0),
        ("model_calls", r#",outcome="ok""#, 1.0),
        ("model_calls", r#",outcome="PROVIDER_ERROR""#, 1.0),
        ("tokens", r#",kind="uncached_input""#, 200.0),
        ("tokens", r#",kind="cache_read""#, 800.0),
        ("tokens", r#",kind="output""#, 50.0),
        ("cost_usd", "", CACHED_COST),
    ];
    for (name, label, value) in expected {
        let line = format!("\npromptgate_{name}_total{{{V1}{label}}} {value}\n");
        assert_mentions(&reply.text, &[&line, "\n# EOF\n"]);
    }
}

#[tokio::test]
async fn the_number_of_series_is_bounded() {
    let app = TestApp::with_settings("logs: { enabled: false }").await;
    for number in (1..=MAX_LABELLED_VERSIONS + 7).chain([1]) {
        report_call(&app, "triage", &format!("v{number}"), number);
    }
    app.node.stop().await;

    let calls = |labels| metric(&app, &format!("model_calls_total{{{labels},outcome=\"ok\"}}"));
    assert_eq!(calls(V1), Some(2.0));
    assert_eq!(calls(r#"prompt="(other)",version="(other)",purpose="gateway""#), Some(7.0));
    let series = app.node.telemetry.metrics().unwrap().matches("model_calls_total{").count();
    assert_eq!(series, MAX_LABELLED_VERSIONS + 1);
}
