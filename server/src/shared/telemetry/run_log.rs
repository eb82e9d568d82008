//! GEODE's RunLog: every event, in a file for each prompt key.

use std::time::Duration;

use domain::usage::{Cost, Purpose};
use domain::{Digest, PromptKey, ShortHash, Version};
use engine::prompt::Loss;
use engine::select::Source;
use indexmap::IndexMap;
use serde::Serialize;

use super::event::{Assembly, HookEvent, ModelCall};
use super::hooks::Handler;
use super::journal::{FORMAT, Journal, unix_seconds};

pub(super) struct RunLog(pub Journal);

/// GEODE's fields in GEODE's order, then ours.
#[derive(Serialize)]
struct RunLine<'a> {
    session_key: &'a PromptKey,
    event: &'static str,
    node: &'a str,
    status: &'static str,
    duration_ms: f64,
    metadata: Metadata<'a>,
    timestamp: f64,
    run_id: &'a str,
    v: u32,
    version: &'a Version,
    bundle_hash: Digest,
    purpose: Purpose,
    source: Option<Source>,
    #[serde(flatten)]
    budget: Option<BudgetFields<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Metadata<'a> {
    /// The payload less its `node`.
    Assembly {
        role_type: &'a str,
        assembled_hash: ShortHash,
        base_template_hash: ShortHash,
        fragment_count: usize,
        total_chars: usize,
        fragments_used: &'a [String],
        #[serde(skip_serializing_if = "IndexMap::is_empty")]
        skill_hashes: &'a IndexMap<String, ShortHash>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        truncation_events: &'a [String],
    },
    Call {
        provider: &'a str,
        model: &'a str,
        streamed: bool,
        first_chunk_ms: Option<f64>,
        input_tokens: Option<u64>,
        output_tokens: Option<u64>,
        cache_read_tokens: Option<u64>,
        cache_write_tokens: Option<u64>,
        cost: Option<f64>,
        finish_reason: Option<&'a str>,
        error_code: Option<&'static str>,
    },
}

#[derive(Serialize)]
struct BudgetFields<'a> {
    losses: &'a [Loss],
    input_tokens: usize,
    budget_warning: bool,
    over_budget: bool,
}

impl Handler for RunLog {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        let origin = event.origin();
        let (node, failed, duration, metadata, budget) = match event {
            HookEvent::PromptAssembled(assembly) => {
                let (node, budget) = (assembly.payload.node.as_str(), Some(assembly.into()));
                (node, false, Duration::ZERO, Metadata::of_assembly(assembly), budget)
            }
            HookEvent::ModelCalled { call, cost } => {
                ("", call.error.is_some(), call.duration, Metadata::of_call(call, *cost), None)
            }
        };
        let line = RunLine {
            session_key: &origin.prompt_key,
            event: event.name(),
            node,
            status: if failed { "error" } else { "ok" },
            duration_ms: milliseconds(duration),
            metadata,
            timestamp: unix_seconds(event.at()),
            run_id: &origin.run_id,
            v: FORMAT,
            version: &origin.version,
            bundle_hash: origin.bundle_hash,
            purpose: origin.purpose,
            source: origin.source,
            budget,
        };
        self.0.append(origin.prompt_key.as_str().replace('/', "_"), &line)
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        self.0.flush()
    }
}

impl<'a> Metadata<'a> {
    fn of_assembly(Assembly { payload, .. }: &'a Assembly) -> Self {
        Self::Assembly {
            role_type: &payload.role_type,
            assembled_hash: payload.assembled_hash,
            base_template_hash: payload.base_template_hash,
            fragment_count: payload.fragment_count,
            total_chars: payload.total_chars,
            fragments_used: &payload.fragments_used,
            skill_hashes: &payload.skill_hashes,
            truncation_events: &payload.truncation_events,
        }
    }

    fn of_call(call: &'a ModelCall, cost: Option<Cost>) -> Self {
        Self::Call {
            provider: &call.provider,
            model: &call.model,
            streamed: call.streamed,
            first_chunk_ms: call.first_chunk.map(milliseconds),
            input_tokens: call.usage.map(|usage| usage.input_tokens),
            output_tokens: call.usage.map(|usage| usage.output_tokens),
            cache_read_tokens: call.usage.map(|usage| usage.cache_read_tokens),
            cache_write_tokens: call.usage.map(|usage| usage.cache_write_tokens),
            cost: cost.map(Cost::dollars),
            finish_reason: call.finish_reason.as_deref(),
            error_code: call.error,
        }
    }
}

impl<'a> From<&'a Assembly> for BudgetFields<'a> {
    fn from(assembly: &'a Assembly) -> Self {
        Self {
            losses: &assembly.losses,
            input_tokens: assembly.input_tokens,
            budget_warning: assembly.budget_warning,
            over_budget: assembly.over_budget,
        }
    }
}

fn milliseconds(span: Duration) -> f64 {
    span.as_micros() as f64 / 1e3
}
