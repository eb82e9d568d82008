use std::fs;
use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use serde_json::{Value, json};
use server::shared::telemetry::HookEvent;
use server::testing::{TestApp, eventually};

use super::support::*;
use crate::support::*;

const JANUARY: &str = "usage/2026-01.jsonl";

#[tokio::test]
async fn the_run_log_has_geodes_fields_in_order_in_a_file_named_after_the_key() {
    let app = TestApp::start().await;
    let file = prompt_file("assembly: { max-skill-chars: 4, max-memory-chars: 6 }", "Sort.", ECHO);
    let prompt = live_with_skill(&app, "support/분류", &file, "Be kind.").await;
    let recorder = Recorder::on(&app);
    let fields = json!({
        "variables": { "ticket": "hello" },
        "event": { "sessionId": "../s1" },
        "assembly": { "memoryContext": { "_llm_summary": "Earlier" } },
    });
    prompt.chat(json!({ "promptgate": fields })).await.json_of(200);

    let lines = logged(&app, "runs/support_분류.jsonl", 2).await;
    let names: Vec<&str> = lines[0].as_object().unwrap().keys().map(String::as_str).collect();
    let geodes = "session_key event node status duration_ms metadata timestamp run_id";
    assert_eq!(names[..8].join(" "), geodes);
    let assembled = json!({
        "session_key": "support/분류", "event": "prompt_assembled", "node": "support/분류",
        "status": "ok", "timestamp": 1_767_225_600.0, "v": 1, "version": "v1",
        "purpose": "gateway", "budget_warning": false, "over_budget": false,
        "losses": [{ "kind": "skill_cut", "name": "tone" }, { "kind": "memory_cut" }],
    });
    assert_fields(&lines[0], assembled);
    let HookEvent::PromptAssembled(event) = &recorder.at_least(1).await[0] else {
        panic!("the assembly comes first");
    };
    assert_eq!(
        merged(json!({ "node": "support/분류" }), lines[0]["metadata"].clone()),
        json!(event.payload)
    );
    let metadata = json!({ "model": "small", "input_tokens": 11, "finish_reason": "stop" });
    let called = json!({ "event": "model_called", "run_id": lines[0]["run_id"] });
    assert_fields(&lines[1], merged(called, json!({ "status": "ok", "metadata": metadata })));
    assert_eq!(files_in(&app, "runs").len(), 1);
}

#[tokio::test]
async fn cache_tokens_count_once_whichever_way_the_provider_reports_them() {
    let openai = TestApp::with_settings(PRICES).await;
    answer_from_cache(&openai);
    let kind = "providers: { mock: { kind: anthropic, base-url: MOCK_URL } }";
    let anthropic = TestApp::with_settings(&format!("{PRICES}\n{kind}")).await;
    anthropic.provider.answer_with(async |_| {
        let usage = json!({
            "input_tokens": 100, "output_tokens": 50,
            "cache_read_input_tokens": 800, "cache_creation_input_tokens": 100,
        });
        let content = json!([{ "type": "text", "text": "fine" }]);
        Json(json!({ "content": content, "stop_reason": "end_turn", "usage": usage }))
    });

    for (app, written, cost) in
        [(openai, Value::Null, CACHED_COST), (anthropic, json!(100), 0.00135)]
    {
        Prompt::live(&app, "triage").await.chat(json!({ "max_tokens": 99 })).await.json_of(200);
        let line = &logged(&app, JANUARY, 1).await[0];
        let expected = json!({
            "v": 1, "model": "small", "provider": "mock", "session": "triage", "subject": "v1",
            "source": "gateway", "in": 1000, "out": 50, "cache_r": 800, "cost": cost,
        });
        assert_fields(line, expected);
        assert_eq!(line["cache_w"], written);
    }
}

#[tokio::test]
async fn an_unknown_price_or_usage_is_null_and_not_zero() {
    let app = TestApp::with_settings(PRICES).await;
    let priced = Prompt::live(&app, "priced").await;
    let unpriced =
        live_with_skill(&app, "other", "---\nmodel: mock/big\n---\nSort.", "Kind.").await;
    unpriced.chat(json!({})).await.json_of(200);
    answer_with_usage(&app, Value::Null);
    priced.chat(json!({})).await.json_of(200);
    app.provider.answer_with(async |_| StatusCode::TOO_MANY_REQUESTS);
    assert_eq!(priced.chat(json!({})).await.status, 429);

    let lines = logged(&app, JANUARY, 3).await;
    assert_fields(&lines[0], json!({ "in": 11, "out": 2, "cost": null }));
    assert_fields(&lines[1], json!({ "in": null, "out": null, "cost": null }));
    assert_fields(&lines[2], json!({ "in": null, "cost": null, "error_code": "PROVIDER_ERROR" }));
    assert_eq!(logged(&app, "runs/priced.jsonl", 4).await[3]["status"], "error");
}

#[tokio::test]
async fn usage_goes_to_the_file_of_its_month_and_names_its_evaluation() {
    let app = TestApp::start().await;
    let prompt = Prompt::live(&app, "triage").await;
    prompt.chat(json!({})).await.json_of(200);
    app.advance(Duration::from_hours(24 * 31));
    let run = prompt.evaluate("v1").await;

    assert_eq!(logged(&app, JANUARY, 1).await[0].get("eval_id"), None);
    for line in logged(&app, "usage/2026-02.jsonl", 12).await {
        assert_fields(&line, json!({ "source": "evaluation", "eval_id": run["evaluationId"] }));
    }
}

#[tokio::test]
async fn the_logs_stay_within_their_size_and_keep_the_newest_lines_up_to_a_stop() {
    const MAX_BYTES: u64 = 200_000;
    let app = TestApp::with_settings(&format!("logs: {{ max-bytes: {MAX_BYTES} }}")).await;
    fs::create_dir(data(&app, "runs")).unwrap();
    fs::write(data(&app, "runs/notes.txt"), "not ours").unwrap();
    (0..500).for_each(|run| report_call(&app, &format!("key-{run}"), "v1", run));
    (500..5000).for_each(|run| report_call(&app, "busy", "v1", run));
    app.node.stop().await;

    assert_eq!(fs::read_to_string(data(&app, "runs/notes.txt")).unwrap(), "not ours");
    fs::remove_file(data(&app, "runs/notes.txt")).unwrap();
    for folder in ["runs", "usage"] {
        let files = files_in(&app, folder);
        let all: String = files.iter().map(|file| fs::read_to_string(file).unwrap()).collect();
        let size = all.len() as u64;
        assert!((MAX_BYTES / 4..=MAX_BYTES / 2).contains(&size), "{folder}: {size}");
        let run = |line: &Value| text(&line["run_id"]).parse().unwrap();
        let mut runs: Vec<usize> = parse_lines(&all).iter().map(run).collect();
        runs.sort_unstable();
        assert_eq!(runs, (5000 - runs.len()..5000).collect::<Vec<_>>());
    }
}

#[tokio::test]
async fn a_log_that_cannot_be_written_hurts_nothing_and_resumes_when_it_can() {
    let app = TestApp::start().await;
    let prompt = Prompt::live(&app, "triage").await;
    fs::write(data(&app, "runs"), "in the way").unwrap();

    prompt.chat(json!({})).await.json_of(200);
    logged(&app, JANUARY, 1).await;
    let failures = async || metric(&app, "hook_failures_total{handler=\"run-log\"}");
    eventually("a failure", async || failures().await.filter(|count| *count > 0.0)).await;

    fs::remove_file(data(&app, "runs")).unwrap();
    prompt.render(json!({})).await.json_of(200);
    app.node.stop().await;
    let lines = parse_lines(&fs::read_to_string(data(&app, "runs/triage.jsonl")).unwrap());
    assert_eq!(lines.last().unwrap()["purpose"], "render");
}

#[tokio::test]
async fn the_logs_can_be_switched_off() {
    let app = TestApp::with_settings("logs: { enabled: false }").await;
    Prompt::live(&app, "triage").await.chat(json!({})).await.json_of(200);
    app.node.stop().await;
    assert!(!data(&app, "runs").exists() && !data(&app, "usage").exists());
}
