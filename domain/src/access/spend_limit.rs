use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const EXPECTED: &str = "expected dollars, from 0.000001 to 1000000000";

/// In dollars.
#[derive(Debug, Clone, Copy, PartialEq, derive_more::Display, Serialize, Deserialize, JsonSchema)]
#[display("${_0}")]
#[serde(try_from = "f64")]
pub struct SpendLimit(f64);

/// It is never NaN.
impl Eq for SpendLimit {}

impl SpendLimit {
    pub fn is_reached_by(self, dollars: f64) -> bool {
        dollars >= self.0
    }
}

impl TryFrom<f64> for SpendLimit {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        (1e-6..=1e9).contains(&dollars).then_some(Self(dollars)).ok_or(EXPECTED)
    }
}

impl FromStr for SpendLimit {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_start_matches('$').parse::<f64>().map_err(|_| EXPECTED)?.try_into()
    }
}
