//! Says in the log when prompts grow too long, once a minute at most for each version.

use std::collections::HashMap;
use std::time::Duration;

use domain::{PromptKey, Timestamp, Version};

use super::event::{Assembly, HookEvent};
use super::hooks::Handler;

const QUIET: Duration = Duration::from_mins(1);
const LONG_SYSTEM_TEXT: &str = "the system text is longer than the bundle's `warn-system-chars`";
const OVER_BUDGET: &str = "a request is over the bundle's `max-input-tokens`, and was let through";

#[derive(Default)]
pub(super) struct Warnings(HashMap<(PromptKey, Version, &'static str), Silence>);

struct Silence {
    until: Timestamp,
    /// Since the last warning was logged.
    requests: u64,
}

impl Warnings {
    fn warn(&mut self, assembly: &Assembly, message: &'static str) {
        let (key, version) = (&assembly.origin.prompt_key, &assembly.origin.version);
        let subject = (key.clone(), version.clone(), message);
        let silence = self.0.entry(subject).or_insert(Silence { until: assembly.at, requests: 0 });
        silence.requests += 1;
        if assembly.at >= silence.until {
            let (chars, tokens) = (assembly.payload.total_chars, assembly.input_tokens);
            tracing::warn!(%key, %version, chars, tokens, requests = silence.requests, "{message}");
            *silence = Silence { until: assembly.at + QUIET, requests: 0 };
        }
    }
}

impl Handler for Warnings {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        let HookEvent::PromptAssembled(assembly) = event else { return Ok(()) };
        if assembly.budget_warning {
            self.warn(assembly, LONG_SYSTEM_TEXT);
        }
        if assembly.over_budget {
            self.warn(assembly, OVER_BUDGET);
        }
        Ok(())
    }
}
