//! OTLP spans under the GenAI conventions' names, made from events and so free of any text.

use std::collections::HashMap;
use std::time::SystemTime;

use domain::usage::Cost;
use opentelemetry::propagation::TextMapPropagator as _;
use opentelemetry::trace::{Span as _, SpanBuilder, SpanKind, Status, TracerProvider as _};
use opentelemetry::{Array, KeyValue, Value};
use opentelemetry_otlp::{SpanExporter, WithExportConfig as _};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::propagation::TraceContextPropagator;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider};
use time::OffsetDateTime;

use super::event::{Assembly, HookEvent, ModelCall, Origin};
use super::hooks::Handler;
use crate::platform::settings::OtlpSettings;
use crate::platform::{Error, Result};

const TRACES_PATH: &str = "/v1/traces";

/// Less than the SDK's own batch. A slow collector then fills our queue, where a loss is counted.
const BATCH: usize = 500;

pub(super) struct Spans {
    provider: SdkTracerProvider,
    tracer: SdkTracer,
    unsent: usize,
}

impl Spans {
    pub fn new(settings: &OtlpSettings) -> Result<Self> {
        let mut exporter = SpanExporter::builder().with_http();
        // Without this, the exporter reads `OTEL_EXPORTER_OTLP_ENDPOINT`.
        if let Some(url) = &settings.endpoint {
            let base = url.as_str().trim_end_matches('/').trim_end_matches(TRACES_PATH);
            exporter = exporter.with_endpoint(format!("{base}{TRACES_PATH}"));
        }
        let exporter = exporter.build().map_err(|why| Error::invalid(format!("otlp: {why}")))?;
        let resource = Resource::builder().with_service_name(settings.service_name.clone()).build();
        let provider =
            SdkTracerProvider::builder().with_resource(resource).with_batch_exporter(exporter);
        let provider = provider.build();
        Ok(Self { tracer: provider.tracer("promptgate"), provider, unsent: 0 })
    }
}

impl Handler for Spans {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        let origin = event.origin();
        let (name, kind, start, attributes, error) = match event {
            HookEvent::PromptAssembled(assembly) => {
                let name = format!("assemble {}", origin.prompt_key);
                (name, SpanKind::Internal, assembly.at, of_assembly(assembly), None)
            }
            HookEvent::ModelCalled { call, cost } => {
                let name = format!("chat {}", call.model);
                (name, SpanKind::Client, call.started_at, of_call(call, *cost), call.error)
            }
        };
        let attributes = of_origin(origin).into_iter().chain(attributes);
        let known = attributes.filter_map(|(name, value)| Some(KeyValue::new(name, value?)));
        let header = origin.traceparent.clone().map(|value| ("traceparent".to_owned(), value));
        let headers: HashMap<String, String> = header.into_iter().collect();
        let [start, end] = [start, event.at()].map(OffsetDateTime::from).map(SystemTime::from);

        let mut span = SpanBuilder::from_name(name)
            .with_kind(kind)
            .with_start_time(start)
            .with_attributes(known)
            .start_with_context(&self.tracer, &TraceContextPropagator::new().extract(&headers));
        if let Some(code) = error {
            span.set_status(Status::error(code));
        }
        span.end_with_timestamp(end);

        self.unsent += 1;
        if self.unsent < BATCH { Ok(()) } else { self.flush() }
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        self.unsent = 0;
        Ok(self.provider.force_flush()?)
    }
}

/// One whose value is unknown is left out.
type Attribute = (&'static str, Option<Value>);

fn of_origin(origin: &Origin) -> [Attribute; 6] {
    [
        ("gen_ai.prompt.name", text(&origin.prompt_key)),
        ("gen_ai.prompt.version", text(&origin.version)),
        ("promptgate.bundle_hash", text(origin.bundle_hash)),
        ("promptgate.purpose", text(<&str>::from(origin.purpose))),
        ("promptgate.source", origin.source.map(<&str>::from).and_then(text)),
        ("promptgate.run_id", text(&origin.run_id)),
    ]
}

fn of_assembly(assembly: &Assembly) -> Vec<Attribute> {
    let payload = &assembly.payload;
    vec![
        ("promptgate.node", text(&payload.node)),
        ("promptgate.role_type", text(&payload.role_type)),
        ("promptgate.assembled_hash", text(payload.assembled_hash)),
        ("promptgate.base_template_hash", text(payload.base_template_hash)),
        ("promptgate.fragments_used", texts(&payload.fragments_used)),
        ("promptgate.total_chars", count(payload.total_chars)),
        ("promptgate.loss_count", count(assembly.losses.len())),
        ("promptgate.budget_warning", Some(assembly.budget_warning.into())),
        ("promptgate.over_budget", Some(assembly.over_budget.into())),
    ]
}

fn of_call(call: &ModelCall, cost: Option<Cost>) -> Vec<Attribute> {
    let vendor = call.kind.spec().vendor;
    let (usage, wait) = (call.usage, call.first_chunk.map(|wait| wait.as_secs_f64()));
    vec![
        ("gen_ai.operation.name", text("chat")),
        ("gen_ai.provider.name", text(vendor)),
        ("gen_ai.request.model", text(&call.model)),
        ("gen_ai.request.temperature", call.temperature.map(Value::F64)),
        ("gen_ai.request.top_p", call.top_p.map(Value::F64)),
        ("gen_ai.request.max_tokens", call.max_tokens.and_then(count)),
        ("gen_ai.request.stream", Some(call.streamed.into())),
        (
            "gen_ai.response.finish_reasons",
            call.finish_reason.as_deref().and_then(|why| texts(&[why])),
        ),
        ("gen_ai.response.time_to_first_chunk", wait.map(Value::F64)),
        ("gen_ai.usage.input_tokens", usage.and_then(|u| count(u.input_tokens))),
        ("gen_ai.usage.output_tokens", usage.and_then(|u| count(u.output_tokens))),
        ("gen_ai.usage.cache_read.input_tokens", usage.and_then(|u| count(u.cache_read_tokens))),
        ("gen_ai.usage.cache_write.input_tokens", usage.and_then(|u| count(u.cache_write_tokens))),
        ("error.type", call.error.and_then(text)),
        ("promptgate.provider", text(&call.provider)),
        ("promptgate.cost_usd", cost.map(|cost| cost.dollars().into())),
    ]
}

fn text(value: impl ToString) -> Option<Value> {
    Some(value.to_string().into())
}

fn texts(values: &[impl ToString]) -> Option<Value> {
    Some(Value::Array(Array::String(values.iter().map(|value| value.to_string().into()).collect())))
}

fn count(number: impl TryInto<i64>) -> Option<Value> {
    number.try_into().ok().map(Value::I64)
}
