use std::num::NonZeroU16;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const MIB: usize = 1024 * 1024;
const BULK: usize = 5;

/// Bounds on input. A refusal names the setting, as `limits.<field>`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Limits {
    /// The memory that a node's requests may take together. One that finds none free for two seconds gets 503.
    pub memory_bytes: usize,
    /// A request's body. A push, an upload or a report of evidence may have five times as much.
    pub request_bytes: usize,
    /// For a request's headers to arrive, and again for its body, which earns a second more with each 128 KiB. A connection that is idle, or whose caller has stopped reading, ends then too.
    pub request_seconds: NonZeroU16,
    /// For open requests and streams to end after SIGTERM.
    pub drain_seconds: u16,
    /// What a provider may send back.
    pub answer_bytes: usize,
    /// One prompt file.
    pub prompt_file_bytes: usize,
    /// All that a bundle renders for one request.
    pub rendered_bytes: usize,
    /// The work of one template in one render: an instruction is a step, and so are 64 bytes built.
    pub template_steps: u64,
    /// Levels of nesting in JSON. The default is also the most.
    pub json_depth: usize,
    /// Values in a request's JSON, where a string is one. A push, an upload, a report of evidence and a provider's answer may have five times as many.
    pub json_values: usize,
    /// Cases in one suite.
    pub suite_cases: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            memory_bytes: 512 * MIB,
            // Twice what Anthropic takes.
            request_bytes: 64 * MIB,
            // Longer than nginx keeps an idle connection, so that it is never the one surprised.
            request_seconds: NonZeroU16::new(75).unwrap_or(NonZeroU16::MAX),
            drain_seconds: 60,
            answer_bytes: 64 * MIB,
            // A million tokens are about half of this.
            prompt_file_bytes: 8 * MIB,
            // The largest file, filled in by the largest request.
            rendered_bytes: 72 * MIB,
            template_steps: 5_000_000,
            json_depth: 128,
            json_values: 1_000_000,
            suite_cases: 100_000,
        }
    }
}

impl Limits {
    /// How a refusal names [`Self::bulk_json_values`].
    pub const BULK_SETTING: &str = "five times limits.json-values";

    /// The most that is read of a stored package, which only a tampered one reaches.
    pub const PACKAGE_BYTES: u64 = 4 << 30;

    /// For what rightly holds more than a prompt's input: suites, reports and log probabilities.
    pub fn bulk_json_values(&self) -> usize {
        self.json_values.saturating_mul(BULK)
    }

    pub fn bulk_request_bytes(&self) -> usize {
        self.request_bytes.saturating_mul(BULK)
    }

    /// What a slow line, of one megabit a second, takes to carry so much.
    pub fn time_to_send(bytes: usize) -> Duration {
        Duration::from_secs((bytes / (MIB / 8)) as u64)
    }
}
