use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Protocol;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    /// All of them, cached or not, whichever way the provider counts.
    pub input_tokens: u64,
    /// Reasoning included.
    pub output_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    pub cache_read_tokens: u64,
    /// The part of the input that was written to it.
    pub cache_write_tokens: u64,
    /// The part of the output that was spent on reasoning, if the provider says.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_tokens: Option<u64>,
}

impl Usage {
    /// As an application reports it: under our names, or as any kind of provider gave it.
    pub fn reported(usage: &Value) -> Option<Self> {
        if usage["inputTokens"].is_u64() && usage["outputTokens"].is_u64() {
            return Self::deserialize(usage).ok();
        }
        // Two protocols share their main names, and only the right one finds the cached tokens.
        let readings = Protocol::all().filter_map(|it| it.codec().read_usage(usage));
        readings.max_by_key(|it| (it.cache_read_tokens, it.cache_write_tokens, it.reasoning_tokens))
    }

    pub(super) fn total(self) -> u64 {
        self.input_tokens.saturating_add(self.output_tokens)
    }
}
