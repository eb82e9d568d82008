use axum::http::StatusCode;
use opentelemetry_proto::tonic::trace::v1::span::SpanKind;
use opentelemetry_proto::tonic::trace::v1::status::StatusCode as SpanStatus;
use serde_json::json;
use server::testing::{TestApp, eventually};

use super::collector::{Collector, as_json};
use super::support::*;
use crate::support::*;

const TRACE: &str = "4bf92f3577b34da6a3ce929d0e0e4736";
const PARENT: &str = "00f067aa0ba902b7";

#[tokio::test]
async fn a_call_joins_the_callers_trace_under_the_genai_names() {
    let collector = Collector::start().await;
    let app = TestApp::with_settings(&format!("{PRICES}\n{}", collector.settings())).await;
    let caller = app.admin.with_header("traceparent", &format!("00-{TRACE}-{PARENT}-01"));
    let prompt = Prompt::live(&app, "triage").await.by(&caller);
    answer_from_cache(&app);
    prompt.chat(json!({ "temperature": 0.5, "max_tokens": 64 })).await.json_of(200);

    let both = async || <[_; 2]>::try_from(collector.spans()).ok();
    let [assembly, call] = eventually("the spans", both).await;
    for span in [&assembly, &call] {
        assert_eq!(hex::encode(&span.trace_id), TRACE);
        assert_eq!(hex::encode(&span.parent_span_id), PARENT);
    }
    assert_eq!(assembly.name, "assemble triage");
    assert_eq!((call.name.as_str(), call.kind()), ("chat small", SpanKind::Client));
    assert_eq!(call.start_time_unix_nano, 1_767_225_600_000_000_000);
    assert!(call.end_time_unix_nano > call.start_time_unix_nano);
    let expected = json!({
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": "openai",
        "gen_ai.prompt.name": "triage",
        "gen_ai.prompt.version": "v1",
        "gen_ai.request.model": "small",
        "gen_ai.request.temperature": 0.5,
        "gen_ai.request.max_tokens": 64,
        "gen_ai.response.finish_reasons": ["stop"],
        "gen_ai.usage.input_tokens": 1000,
        "gen_ai.usage.output_tokens": 50,
        "gen_ai.usage.cache_read.input_tokens": 800,
        "promptgate.cost_usd": CACHED_COST,
    });
    assert_fields(&as_json(&call.attributes), expected);
    let resource = collector.decoded().remove(0).resource.unwrap();
    assert_eq!(as_json(&resource.attributes)["service.name"], "promptgate");
}

#[tokio::test]
async fn a_failed_call_has_its_code_and_no_usage_and_is_sent_before_a_stop() {
    let collector = Collector::start().await;
    let app = TestApp::with_settings(&collector.settings()).await;
    let prompt = Prompt::live(&app, "triage").await;
    app.provider.answer_with(async |_| StatusCode::SERVICE_UNAVAILABLE);
    prompt.by(&app.admin.with_header("traceparent", "nonsense")).chat(json!({})).await;
    app.node.stop().await;

    let call = collector.spans().pop().unwrap();
    assert!(call.parent_span_id.is_empty());
    assert_eq!(call.status.unwrap().code(), SpanStatus::Error);
    let attributes = as_json(&call.attributes);
    assert_eq!(attributes["error.type"], "PROVIDER_ERROR");
    assert_eq!(attributes.get("gen_ai.usage.input_tokens"), None);
}

#[tokio::test]
async fn nothing_is_sent_unless_it_is_enabled_and_the_caller_samples() {
    let collector = Collector::start().await;
    let off = format!("otlp: {{ endpoint: '{}' }}", collector.url);
    for (settings, flags) in [(off, "01"), (collector.settings(), "00")] {
        let app = TestApp::with_settings(&settings).await;
        let caller = app.admin.with_header("traceparent", &format!("00-{TRACE}-{PARENT}-{flags}"));
        Prompt::live(&app, "triage").await.by(&caller).chat(json!({})).await.json_of(200);
        app.node.stop().await;
    }
    assert_eq!(collector.spans(), []);
}

#[tokio::test]
async fn a_collector_that_refuses_is_counted_and_hurts_no_request() {
    let collector = Collector::start().await;
    let settings = format!("otlp: {{ enabled: true, endpoint: '{}/wrong' }}", collector.url);
    let app = TestApp::with_settings(&settings).await;
    Prompt::live(&app, "triage").await.chat(json!({})).await.json_of(200);
    app.node.stop().await;
    assert!(metric(&app, "hook_failures_total{handler=\"otlp\"}").unwrap() >= 1.0);
}
