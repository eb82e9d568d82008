use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::InputError;
use crate::release::Share;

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
    pub min_time: Period,
    /// How long a step may hold before a person is asked.
    pub deadline: Period,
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

/// What is drawn into an arm, and so what counts as one sample.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Assign {
    #[default]
    PerRequester,
    PerRequest,
}

/// A length of time, written as `10m` or `2days`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(rename = "Duration")]
pub struct Period(pub Duration);

impl Default for Guard {
    fn default() -> Self {
        Self {
            steps: [5, 25, 50].map(Share::whole_percent).into(),
            promote: Promote::Manual,
            assign: Assign::PerRequester,
            min_samples: 200,
            min_time: Period(Duration::from_mins(10)),
            deadline: Period(Duration::from_hours(24)),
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

impl Assign {
    pub fn samples(self) -> &'static str {
        match self {
            Self::PerRequester => "requesters",
            Self::PerRequest => "requests",
        }
    }
}

impl FromStr for Assign {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        let assign = serde_json::from_value(text.into());
        assign.map_err(|_| InputError::new("expected per-requester or per-request"))
    }
}

impl TryFrom<String> for Period {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        let period = humantime::parse_duration(&text).map(Self);
        period.map_err(|_| InputError::new("expected a length of time such as 30s, 10m or 24h"))
    }
}

impl fmt::Display for Period {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        humantime::format_duration(self.0).fmt(f)
    }
}

impl From<Period> for String {
    fn from(period: Period) -> String {
        period.to_string()
    }
}
