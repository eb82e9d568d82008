//! How a canary's guard was set up.

use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Share;
use crate::{InputError, ShortHash, Timestamp};

/// The part of the policy that is fixed when a rollout starts, because its counts rest on it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub rollout_id: ShortHash,
    pub steps: Vec<Share>,
    pub assign: Assign,
    pub max_latency_ms: Option<u64>,
    pub started_by: String,
    pub started_at: Timestamp,
    /// The guard only watches: the canary keeps its one share until a person moves it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub holds: bool,
    /// The monitors whose verdict of WORSE was waived, and so does not stop this canary.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived_monitors: Vec<String>,
}

impl Plan {
    /// `5%, 25%, 50%`.
    pub fn listed_steps(&self) -> String {
        self.steps.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }
}

/// What is drawn into an arm, and so what counts as one sample.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Assign {
    #[default]
    PerRequester,
    /// Each session or conversation, also of one user.
    PerSession,
    PerRequest,
}

impl FromStr for Assign {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let assign = serde_json::from_value(text.into());
        assign.map_err(|_| InputError::new("expected per-requester, per-session or per-request"))
    }
}
