use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Deserializer, Serialize};

use super::{Expectation, Policy};
use crate::input::from_json_lines;
use crate::{Digest, InputError, Limits, Object, PromptKey};

pub const QUALITY: &str = "QUALITY";
pub const PROMPT_INJECTION: &str = "PROMPT_INJECTION";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    #[serde(default)]
    pub variables: Object,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    pub expect: Expectation,
    #[serde(default = "quality", deserialize_with = "family")]
    pub family: String,
}

fn quality() -> String {
    QUALITY.to_owned()
}

fn family<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(family_name(&Option::<String>::deserialize(deserializer)?.unwrap_or_default()))
}

/// `prompt injection` must not become a family of its own that no rule looks at.
pub(super) fn family_name(typed: &str) -> String {
    match typed.trim() {
        "" => quality(),
        name => name.to_uppercase().replace([' ', '-'], "_"),
    }
}

impl Case {
    fn digest(&self) -> Digest {
        Digest::of(serde_json::to_vec(self).unwrap_or_default())
    }
}

/// Cases that are known to be runnable.
#[derive(Debug, Clone, PartialEq)]
pub struct Suite(Vec<Case>);

impl Suite {
    /// Each case comes with its line, or its place in a list, for errors.
    pub fn new(
        cases: impl IntoIterator<Item = (usize, Case)>,
        limits: &Limits,
    ) -> Result<Self, InputError> {
        let mut sound = Vec::new();
        for (line, case) in cases {
            if sound.len() == limits.suite_cases {
                let message = format!(
                    "the suite is over the limit of {} cases (limits.suite-cases)",
                    limits.suite_cases
                );
                return Err(InputError::new(message).on_line(line));
            }
            case.expect.validate().map_err(|error| error.on_line(line))?;
            sound.push(case);
        }
        if sound.is_empty() {
            Err(InputError::new("the suite has no cases"))
        } else {
            Ok(Self(sound))
        }
    }

    pub fn from_json_lines(text: &str, limits: &Limits) -> Result<Self, InputError> {
        Self::new(from_json_lines(text)?, limits)
    }

    pub fn from_csv(text: &str, policy: &Policy, limits: &Limits) -> Result<Self, InputError> {
        Self::new(super::table::read_cases(text, &policy.columns)?, limits)
    }

    pub fn cases(&self) -> &[Case] {
        &self.0
    }

    pub fn into_cases(self) -> Vec<Case> {
        self.0
    }

    /// Covers the cases but not their order, so sorting a spreadsheet voids no evaluation.
    pub fn hash(&self) -> Digest {
        let mut lines: Vec<String> =
            self.0.iter().map(|case| format!("{}\n", case.digest())).collect();
        lines.sort_unstable();
        Digest::of(lines.concat())
    }

    /// How many of the earlier cases this suite has altered or removed.
    pub fn lost_from(&self, earlier: &[Case]) -> usize {
        let mut kept: HashMap<Digest, usize> = HashMap::new();
        self.0.iter().for_each(|case| *kept.entry(case.digest()).or_default() += 1);
        let mut take = |case: &Case| {
            kept.get_mut(&case.digest()).filter(|left| **left > 0).map(|left| *left -= 1)
        };
        earlier.iter().filter(|case| take(case).is_none()).count()
    }
}

impl SuiteUpload {
    /// A misspelt PROMPT_INJECTION would count as quality, where a few failures pass.
    pub fn unknown_families(&self) -> BTreeSet<&str> {
        let known = [QUALITY, PROMPT_INJECTION, "TOOL_MISUSE", "MEMORY_POISONING"];
        let families = self.cases.iter().flatten().map(|case| case.family.as_str());
        families.filter(|family| !known.contains(family)).collect()
    }
}

/// A key's cases and policy in a push. What is left out stays as it is.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct SuiteUpload {
    pub prompt_key: PromptKey,
    pub cases: Option<Vec<Case>>,
    pub policy: Option<Policy>,
}
