//! GEODE's usage log: a line for each model call, in a file for each month.

use domain::usage::{Cost, Purpose};
use domain::{PromptKey, Version};
use serde::Serialize;

use super::event::HookEvent;
use super::hooks::Handler;
use super::journal::{FORMAT, Journal, unix_seconds};

pub(super) struct UsageLog(pub Journal);

/// GEODE's fields, then ours.
#[derive(Serialize)]
struct UsageLine<'a> {
    ts: f64,
    model: &'a str,
    /// Holds `cache_w` and `cache_r`, whichever way the provider counts.
    r#in: Option<u64>,
    out: Option<u64>,
    cost: Option<f64>,
    session: &'a PromptKey,
    subject: &'a Version,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_w: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_r: Option<u64>,
    source: Purpose,
    #[serde(skip_serializing_if = "Option::is_none")]
    eval_id: Option<&'a str>,
    v: u32,
    provider: &'a str,
    run_id: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    error_code: Option<&'static str>,
}

impl Handler for UsageLog {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        let HookEvent::ModelCalled { call, cost } = event else { return Ok(()) };
        let (origin, usage) = (&call.origin, call.usage);
        let line = UsageLine {
            ts: unix_seconds(event.at()),
            model: &call.model,
            r#in: usage.map(|usage| usage.input_tokens),
            out: usage.map(|usage| usage.output_tokens),
            cost: cost.map(Cost::dollars),
            session: &origin.prompt_key,
            subject: &origin.version,
            cache_w: usage.map(|usage| usage.cache_write_tokens).filter(|tokens| *tokens > 0),
            cache_r: usage.map(|usage| usage.cache_read_tokens).filter(|tokens| *tokens > 0),
            source: origin.purpose,
            eval_id: (origin.purpose == Purpose::Evaluation).then_some(&origin.run_id),
            v: FORMAT,
            provider: &call.provider,
            run_id: &origin.run_id,
            error_code: call.error,
        };
        let mut month = event.at().date();
        month.truncate("YYYY-MM".len());
        self.0.append(month, &line)
    }

    fn flush(&mut self) -> anyhow::Result<()> {
        self.0.flush()
    }
}
