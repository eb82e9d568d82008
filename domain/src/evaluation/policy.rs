use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::InputError;
use crate::input::{from_yaml, null_as_default};
use crate::release::Share;

/// What a key's evaluations must show: `prompts/suites/<key>.yaml`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    pub min_cases: usize,
    pub min_pass_rate: f64,
    /// How far the pass rate may lie below the live version's.
    pub max_drop: f64,
    pub max_p95_latency_ms: Option<u64>,
    /// Renames the columns of a CSV suite.
    #[serde(deserialize_with = "null_as_default")]
    pub columns: BTreeMap<String, String>,
    pub second_approver: bool,
    #[serde(deserialize_with = "null_as_default")]
    pub guard: Guard,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Guard {
    pub steps: Vec<Share>,
    pub promote: Promote,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Promote {
    #[default]
    Manual,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_cases: 20,
            min_pass_rate: 0.8,
            max_drop: 0.05,
            max_p95_latency_ms: None,
            columns: BTreeMap::new(),
            second_approver: false,
            guard: Guard::default(),
        }
    }
}

impl Default for Guard {
    fn default() -> Self {
        Self { steps: [5, 25, 50].map(Share::whole_percent).into(), promote: Promote::Manual }
    }
}

impl Policy {
    pub fn from_yaml(text: &str) -> Result<Self, InputError> {
        let policy = from_yaml::<Option<Self>>(text)?.unwrap_or_default();
        policy.validate().map(|()| policy)
    }

    pub fn validate(&self) -> Result<(), InputError> {
        for (name, value) in [("min-pass-rate", self.min_pass_rate), ("max-drop", self.max_drop)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(InputError::new(format!(
                    "{name}: {value} is not a fraction from 0 to 1"
                )));
            }
        }
        if self.min_cases == 0 {
            return Err(InputError::new("min-cases: must be at least 1"));
        }
        // A safeguard that is accepted but not enforced is worse than none.
        if self.second_approver {
            return Err(InputError::new(
                "second-approver: this release cannot enforce it; set it to false",
            ));
        }
        Ok(())
    }

    /// The rules that differ from an earlier policy, as `name: old → new`.
    pub fn changes_from(&self, earlier: &Self) -> Vec<String> {
        let [old, new] =
            [earlier, self].map(|policy| serde_json::to_value(policy).unwrap_or_default());
        // Column names only say how a file is read. They are no rule.
        let rules = new.as_object().into_iter().flatten().filter(|(name, _)| *name != "columns");
        let changed = rules.filter(|(name, value)| old[name] != **value);
        changed.map(|(name, value)| format!("{name}: {} → {value}", old[name])).collect()
    }
}
