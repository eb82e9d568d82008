use std::time::Duration;

use engine::registry::{Assign, Share};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{InputError, parse_duration};

const MOST_STEPS: usize = 10;

/// The `guard` block of a key's policy.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Guard {
    pub steps: Vec<Share>,
    pub promote: Promote,
    pub assign: Assign,
    /// In each arm, counted afresh in each step.
    pub min_samples: u64,
    pub min_time: GuardPeriod,
    /// How long a step may hold before a person is asked.
    pub deadline: GuardPeriod,
    /// How far the canary's failure rate may lie above the live one's, for automatic promotion.
    pub margin: f64,
    pub max_latency_ms: Option<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Promote {
    #[default]
    Manual,
    #[serde(alias = "automatic")]
    Auto,
}

/// A length of time, written as `10m` or `2days`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[derive(derive_more::Display)]
#[serde(try_from = "String", into = "String")]
#[schemars(rename = "Duration")]
#[display("{}", humantime::format_duration(*_0))]
pub struct GuardPeriod(pub Duration);

impl Default for Guard {
    fn default() -> Self {
        Self {
            steps: [5, 25, 50].map(Share::whole_percent).into(),
            promote: Promote::Manual,
            assign: Assign::PerRequester,
            min_samples: 200,
            min_time: GuardPeriod(Duration::from_mins(10)),
            deadline: GuardPeriod(Duration::from_hours(24)),
            margin: 0.02,
            max_latency_ms: None,
        }
    }
}

impl Guard {
    pub fn validate(&self) -> Result<(), InputError> {
        let steps = &self.steps;
        let rules = [
            ((1..=MOST_STEPS).contains(&steps.len()), "steps: give from 1 to 10 percentages"),
            (
                steps.iter().all(|step| step.splits()),
                "steps: each must be above 0 and below 100, so that both versions get traffic",
            ),
            (steps.is_sorted_by(|a, b| a < b), "steps: each must be larger than the one before"),
            (self.min_samples > 0, "min-samples: must be at least 1"),
            (self.deadline.0 > self.min_time.0, "deadline: must be longer than min-time"),
            (
                self.margin > 0.0 && self.margin < 1.0,
                "margin: expected a fraction between 0 and 1, such as 0.02",
            ),
            (self.max_latency_ms != Some(0), "max-latency-ms: must be at least 1"),
        ];
        let broken = rules.into_iter().find(|(holds, _)| !holds);
        broken.map_or(Ok(()), |(_, rule)| Err(InputError::new(format!("guard.{rule}"))))
    }
}

impl TryFrom<String> for GuardPeriod {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        parse_duration(&text).map(Self)
    }
}

impl From<GuardPeriod> for String {
    fn from(period: GuardPeriod) -> String {
        period.to_string()
    }
}
