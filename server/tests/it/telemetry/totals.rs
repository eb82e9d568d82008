use axum::http::StatusCode;
use domain::Digest;
use serde_json::{Value, json};
use server::testing::{TestApp, eventually};

use super::support::*;
use crate::support::*;

/// The rows of `triage`, once its oldest version has had this many calls.
async fn rows_after(app: &TestApp, calls: u64) -> Value {
    eventually("the totals", async || {
        let rows =
            app.admin.get("/api/v1/usage?promptKey=triage").await.json_of(200)["rows"].take();
        (items(&rows).last().unwrap()["calls"].as_u64() >= Some(calls)).then_some(rows)
    })
    .await
}

#[tokio::test]
async fn each_version_has_its_pins_fragments_tokens_cost_and_hit_rate() {
    let app = TestApp::with_settings(PRICES).await;
    let prompt = live_with_skill(&app, "triage", &prompt_file("", "Sort.", ECHO), "Kind.").await;
    prompt.add("v2").await;
    let instructions = json!({ "extraInstructions": ["x".repeat(101)] });
    prompt.render(json!({ "assembly": instructions })).await.json_of(200);
    answer_from_cache(&app);
    let system = json!({ "role": "system", "content": "Be brief." });
    prompt.chat(json!({ "messages": [system, system] })).await.json_of(200);
    prompt.chat(json!({})).await.json_of(200);
    app.provider.answer_with(async |_| StatusCode::TOO_MANY_REQUESTS);
    prompt.chat(json!({})).await;

    let unused = json!({
        "promptVersion": "v2", "state": "AVAILABLE", "assemblies": 0, "calls": 0,
        "inputTokens": null, "cacheHitRate": null, "costUsd": null,
    });
    let used = json!({
        "promptKey": "triage", "promptVersion": "v1", "state": "ACTIVE", "model": "mock/small",
        "pins": { "TRIAGE_SYSTEM": Digest::of("Sort.").short() },
        "fragments": { "tone:1.0": 4, "bootstrap-extra:1": 1, "override-append:triage_system": 1 },
        "assemblies": 4, "withLosses": 1,
        "calls": 3, "failedCalls": 1, "meteredCalls": 2, "pricedCalls": 2,
        "inputTokens": 2000, "outputTokens": 100, "cacheReadTokens": 1600, "cacheHitRate": 0.8,
        "costUsd": 2.0 * CACHED_COST,
        "byPurpose": { "gateway": { "calls": 3 }, "render": { "assemblies": 1, "costUsd": null } },
    });
    assert_fields(&rows_after(&app, 3).await, json!([unused, used]));
    let unknown = app.admin.get("/api/v1/usage?promptKey=nope").await;
    assert_problem(unknown, 404, "UNKNOWN_PROMPT_KEY", &["nope"]);
}

#[tokio::test]
async fn totals_add_up_over_nodes_and_survive_a_restart_in_one_row() {
    let first = TestApp::start().await;
    let prompt = Prompt::live(&first, "triage").await;
    let second = first.another_node("").await;
    for node in [&first, &second, &first, &second, &second] {
        prompt.on(node).chat(json!({})).await.json_of(200);
    }
    tokio::join!(first.node.stop(), second.node.stop());

    let restarted = first.another_node("").await;
    assert_fields(&rows_after(&restarted, 0).await, json!([{ "calls": 5, "inputTokens": 55 }]));
    prompt.on(&restarted).chat(json!({})).await.json_of(200);
    assert_fields(&rows_after(&restarted, 6).await, json!([{ "calls": 6, "costUsd": null }]));
    assert_eq!(first.database.texts("SELECT purpose FROM usage_totals").await, ["gateway"]);
}

#[tokio::test]
async fn totals_wait_in_memory_while_they_cannot_be_saved() {
    let log = Log::capture();
    let app = TestApp::start().await;
    let prompt = Prompt::live(&app, "triage").await;
    app.database.execute("ALTER TABLE usage_totals RENAME TO away").await;
    prompt.chat(json!({})).await.json_of(200);
    eventually("the warning", async || log.lines_with("keeping usage totals").pop()).await;

    prompt.chat(json!({})).await.json_of(200);
    app.database.execute("ALTER TABLE away RENAME TO usage_totals").await;
    assert_fields(&rows_after(&app, 2).await, json!([{ "calls": 2, "assemblies": 2 }]));
}

#[tokio::test]
async fn absurd_usage_from_a_provider_overflows_nothing() {
    let app = TestApp::with_settings(PRICES).await;
    let prompt = Prompt::live(&app, "triage").await;
    let usage = |input: u64| {
        let details = json!({ "cached_tokens": u64::MAX });
        json!({ "prompt_tokens": input, "completion_tokens": 1, "prompt_tokens_details": details })
    };
    for input in [1, u64::MAX - 1, u64::MAX - 1] {
        answer_with_usage(&app, usage(input));
        prompt.chat(json!({})).await.json_of(200);
    }
    let totals = json!([{ "inputTokens": u64::MAX, "cacheHitRate": 1.0 }]);
    assert_fields(&rows_after(&app, 3).await, totals);
}
