//! This node's Prometheus metrics. No label's value comes from a caller or from a provider.

use std::collections::HashSet;
use std::fmt;
use std::sync::atomic::AtomicU64;

use domain::usage::{Cost, Purpose};
use domain::{PromptKey, Version};
use prometheus_client::encoding::{EncodeLabelSet, LabelSetEncoder, text};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use super::event::{Assembly, HookEvent, ModelCall, Origin};
use super::hooks::{Faults, Handler};
use crate::platform::Runner;

/// Versions that are first used after this many share one series.
pub const MAX_LABELLED_VERSIONS: usize = 500;

type Label<V = &'static str> = [(&'static str, V); 1];
type Timings = Family<Label<String>, Histogram>;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct SeriesLabels {
    version: Option<(PromptKey, Version)>,
    purpose: Purpose,
}

impl EncodeLabelSet for SeriesLabels {
    fn encode(&self, encoder: &mut LabelSetEncoder<'_>) -> fmt::Result {
        let named = self.version.as_ref().map(|(key, version)| (key.as_str(), version.as_str()));
        let (prompt, version) = named.unwrap_or(("(other)", "(other)"));
        [("prompt", prompt), ("version", version), ("purpose", self.purpose.into())].encode(encoder)
    }
}

pub(super) struct Metrics {
    registry: Registry,
    dropped: Family<Label, Counter>,
    failed: Family<Label, Counter>,
    pub degraded: Gauge,
    pub reserved_bytes: Gauge,
}

/// The handler that feeds the metrics.
pub(super) struct Meter {
    labelled: HashSet<(PromptKey, Version)>,
    assemblies: Family<SeriesLabels, Counter>,
    notices: Family<(SeriesLabels, Label), Counter>,
    calls: Family<(SeriesLabels, Label), Counter>,
    tokens: Family<(SeriesLabels, Label), Counter>,
    cost: Family<SeriesLabels, Counter<f64, AtomicU64>>,
    duration: Timings,
    first_chunk: Timings,
}

impl Metrics {
    pub fn new(runner: &Runner) -> (Self, Meter) {
        fn add<M: Metric + Clone>(to: &mut Registry, name: &str, help: &str, metric: M) -> M {
            to.register(name, help, metric.clone());
            metric
        }
        let timings =
            || Timings::new_with_constructor(|| Histogram::new(exponential_buckets(0.01, 2.0, 14)));
        let mut registry = Registry::with_prefix("promptgate");
        let to = &mut registry;
        let meter = Meter {
            labelled: HashSet::new(),
            assemblies: add(to, "assemblies", "Prompts assembled", Family::default()),
            notices: add(to, "assembly_notices", "Assemblies cut or too long", Family::default()),
            calls: add(to, "model_calls", "Calls to a provider, by outcome", Family::default()),
            tokens: add(to, "tokens", "Tokens, each under one kind", Family::default()),
            cost: add(to, "cost_usd", "The cost of the calls that have a price", Family::default()),
            duration: add(to, "model_call_seconds", "The length of a call", timings()),
            first_chunk: add(to, "first_chunk_seconds", "The wait for a stream", timings()),
        };
        let dropped = add(to, "hook_events_dropped", "Events a handler missed", Family::default());
        let failed = add(to, "hook_failures", "A handler's errors and panics", Family::default());
        add(to, "job_rounds", "Rounds of the background jobs, by outcome", runner.rounds.clone());
        let degraded =
            add(to, "degraded", "1 while the node serves without the database", Gauge::default());
        let reserved_bytes = add(to, "reserved_bytes", "Of the memory budget", Gauge::default());
        (Self { registry, dropped, failed, degraded, reserved_bytes }, meter)
    }

    pub fn faults_of(&self, handler: &'static str) -> Faults {
        let label = [("handler", handler)];
        Faults {
            dropped: self.dropped.get_or_create_owned(&label),
            failed: self.failed.get_or_create_owned(&label),
        }
    }

    pub fn encode(&self) -> Result<String, fmt::Error> {
        let mut encoded = String::new();
        text::encode(&mut encoded, &self.registry).map(|()| encoded)
    }
}

impl Meter {
    fn subject(&mut self, origin: &Origin) -> SeriesLabels {
        let version = (origin.prompt_key.clone(), origin.version.clone());
        let is_labelled = self.labelled.contains(&version)
            || (self.labelled.len() < MAX_LABELLED_VERSIONS
                && self.labelled.insert(version.clone()));
        SeriesLabels { version: is_labelled.then_some(version), purpose: origin.purpose }
    }

    fn count_assembly(&self, subject: &SeriesLabels, assembly: &Assembly) {
        self.assemblies.get_or_create(subject).inc();
        let notices = [
            ("loss", !assembly.losses.is_empty()),
            ("budget_warning", assembly.budget_warning),
            ("over_budget", assembly.over_budget),
        ];
        for (kind, _) in notices.into_iter().filter(|(_, applies)| *applies) {
            self.notices.get_or_create(&(subject.clone(), [("kind", kind)])).inc();
        }
    }

    fn count_call(&self, subject: &SeriesLabels, call: &ModelCall, cost: Option<Cost>) {
        let outcome = [("outcome", call.error.unwrap_or("ok"))];
        self.calls.get_or_create(&(subject.clone(), outcome)).inc();
        if let Some(usage) = call.usage {
            let (read, written) = (usage.cache_read_tokens, usage.cache_write_tokens);
            let kinds = [
                ("uncached_input", usage.input_tokens.saturating_sub(read).saturating_sub(written)),
                ("cache_read", read),
                ("cache_write", written),
                ("output", usage.output_tokens),
            ];
            for (kind, tokens) in kinds {
                self.tokens.get_or_create(&(subject.clone(), [("kind", kind)])).inc_by(tokens);
            }
        }
        if let Some(cost) = cost {
            self.cost.get_or_create(subject).inc_by(cost.dollars());
        }
        let provider = [("provider", call.provider.clone())];
        self.duration.get_or_create(&provider).observe(call.duration.as_secs_f64());
        if let Some(wait) = call.first_chunk {
            self.first_chunk.get_or_create(&provider).observe(wait.as_secs_f64());
        }
    }
}

impl Handler for Meter {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        let subject = self.subject(event.origin());
        match event {
            HookEvent::PromptAssembled(assembly) => self.count_assembly(&subject, assembly),
            HookEvent::ModelCalled { call, cost } => self.count_call(&subject, call, *cost),
        }
        Ok(())
    }
}
