//! What a workspace sends to a server, and what came of it.

use engine::bundle::Upload;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evaluation::SuiteUpload;
use crate::{Digest, PromptKey, Version};

/// The body of `POST /push`. All of it is stored, or none.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Push {
    pub bundles: Vec<Upload>,
    pub suites: Vec<SuiteUpload>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct PushReport {
    pub bundles: Vec<PushedBundle>,
    pub suites: Vec<PushedSuite>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "lowercase")]
pub enum PushOutcome {
    Created,
    Updated,
    Unchanged,
    /// A change of policy that is in the approval queue, and not in force.
    #[strum(serialize = "waits for a second admin")]
    Pending,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PushedBundle {
    pub prompt_key: PromptKey,
    pub bundle_version: Version,
    pub bundle_hash: Digest,
    pub runnable: bool,
    pub outcome: PushOutcome,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct PushedSuite {
    pub prompt_key: PromptKey,
    pub case_count: usize,
    /// Stored cases that this push altered or removed.
    pub removed_cases: usize,
    pub cases: PushOutcome,
    pub policy: PushOutcome,
}
