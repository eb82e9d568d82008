//! Scenario families: the kinds of test case that a prompt can require.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const QUALITY: &str = "QUALITY";
pub const PROMPT_INJECTION: &str = "PROMPT_INJECTION";

/// A scenario family, however it was spelt.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct Family(String);

impl Family {
    /// Those that are required unless someone says otherwise.
    pub fn usual() -> Vec<Self> {
        [QUALITY, PROMPT_INJECTION].map(|name| Self(name.to_owned())).into()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for Family {
    fn from(typed: String) -> Self {
        Self(family_name(&typed))
    }
}

pub fn quality() -> String {
    QUALITY.to_owned()
}

/// `prompt injection` must not become a family of its own that no rule looks at.
pub fn family_name(typed: &str) -> String {
    match typed.trim() {
        "" => quality(),
        name => name.to_uppercase().replace([' ', '-'], "_"),
    }
}
