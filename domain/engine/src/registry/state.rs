use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::InputError;
use crate::text::excerpt;

/// Where a version stands in one scope. Only ACTIVE and CANARY answer requests.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, VariantArray, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE", try_from = "String")]
#[strum(serialize_all = "UPPERCASE")]
pub enum State {
    /// Registered and idle.
    Available,
    /// Chosen to be tried out; it decides nothing.
    Shadow,
    /// Answers a share of the requests.
    Canary,
    /// Answers the rest.
    Active,
    /// Taken out of service, and kept to roll back to.
    Deprecated,
    /// History only.
    Retired,
}

impl State {
    /// The older names that mean this state.
    pub fn aliases(self) -> &'static [&'static str] {
        match self {
            Self::Available => &["DRAFT", "COLLECTING", "REVIEW_ONLY"],
            Self::Shadow => &["EVAL_ONLY", "SHADOW_READY", "REPLAY_READY"],
            Self::Canary => &["ACTIVE_FOR_SCOPE", "CANARY_READY"],
            Self::Active => &[
                "PRODUCTION",
                "PROMOTED",
                "RELEASED",
                "CURRENT",
                "RUNTIME_APPROVED",
                "PRODUCTION_APPROVED",
            ],
            Self::Deprecated => &["ROLLED_BACK", "WITHDRAWN", "KILL_SWITCH_ACTIVE"],
            Self::Retired => &[],
        }
    }

    /// The legal moves, the usual one first. A first version's way to ACTIVE is the gate's exception.
    pub fn successors(self) -> &'static [Self] {
        match self {
            Self::Available => &[Self::Shadow, Self::Retired],
            Self::Shadow => &[Self::Canary, Self::Available, Self::Retired],
            Self::Canary => &[Self::Active, Self::Canary, Self::Deprecated, Self::Retired],
            Self::Active => &[Self::Canary, Self::Deprecated, Self::Retired],
            Self::Deprecated => &[Self::Canary, Self::Retired],
            Self::Retired => &[],
        }
    }

    pub fn serves(self) -> bool {
        matches!(self, Self::Active | Self::Canary)
    }
}

impl FromStr for State {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let name = text.trim().to_uppercase();
        let named =
            |state: &&Self| state.to_string() == name || state.aliases().contains(&name.as_str());
        Self::VARIANTS.iter().find(named).copied().ok_or_else(|| {
            InputError::new(format!(
                "unknown state {:?}: use AVAILABLE, SHADOW, CANARY, ACTIVE, DEPRECATED or RETIRED",
                excerpt(text, 40)
            ))
        })
    }
}

impl TryFrom<String> for State {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        text.parse()
    }
}
