//! A score is a number about one answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString};

use crate::InputError;
use crate::evaluation::{LARGEST_SCORE, Policy, Rate, ScoreRange, check_score_name};

const COMMENT_CHARS: usize = 2000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum ScoreSource {
    Monitor,
    Application,
    Reviewer,
}

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum ScoreError {
    #[error("name: {}", .0.message)]
    Name(InputError),
    #[error("value: expected a number, or true or false")]
    NoNumber,
    #[error("value: {value} is outside the range of `{name}`, which is {} to {}", range.min, range.max)]
    OutOfRange { name: String, value: f64, range: ScoreRange },
    #[error("comment: it is over the limit of {COMMENT_CHARS} characters")]
    LongComment,
}

/// An application's score that the key's policy accepts.
#[derive(Debug, Clone, PartialEq)]
pub struct ReportedScore {
    /// As the policy spells it.
    pub name: String,
    pub value: f64,
    /// From 0 for the best value to 1 for the worst. None unless the policy declares the score.
    pub badness: Option<f64>,
}

impl ReportedScore {
    pub fn check(
        policy: &Policy,
        name: &str,
        value: &Value,
        comment: Option<&str>,
    ) -> Result<Self, ScoreError> {
        let name = name.trim();
        check_score_name(name).map_err(ScoreError::Name)?;
        let value =
            value.as_f64().or(value.as_bool().map(f64::from)).ok_or(ScoreError::NoNumber)?;
        if comment.is_some_and(|comment| comment.chars().count() > COMMENT_CHARS) {
            return Err(ScoreError::LongComment);
        }
        let declared = policy.declared_score(name);
        let name = declared.map_or(name, |(spelt, _)| spelt).to_owned();
        let widest =
            ScoreRange { min: -LARGEST_SCORE, max: LARGEST_SCORE, ..ScoreRange::default() };
        let range = declared.map_or(widest, |(_, range)| range);
        if !(range.min..=range.max).contains(&value) {
            return Err(ScoreError::OutOfRange { name, value, range });
        }
        Ok(Self { name, value, badness: declared.map(|_| range.badness(value)) })
    }

    /// Whether it lies in the bad half of its range. The very middle does not.
    pub fn is_low(&self) -> bool {
        self.badness.is_some_and(|badness| badness > 0.5 + f64::EPSILON)
    }
}

/// Sums of scores, which add up over periods.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moments {
    pub count: u64,
    pub sum: f64,
    pub squares: f64,
    pub least: f64,
    pub most: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mean {
    pub count: u64,
    pub mean: f64,
    /// The 95% interval. None for a single score whose range is not known.
    pub interval: Option<[f64; 2]>,
}

impl Moments {
    pub fn and(self, other: Self) -> Self {
        Self {
            count: self.count + other.count,
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            least: self.least.min(other.least),
            most: self.most.max(other.most),
        }
    }

    /// With no range, or one that the scores have left, 0 to 1 is tried.
    pub fn mean(self, range: Option<ScoreRange>) -> Mean {
        let (count, mean) = (self.count as f64, self.sum / self.count as f64);
        let holds = |range: &ScoreRange| range.min <= self.least && self.most <= range.max;
        let interval = match range.into_iter().chain([ScoreRange::default()]).find(holds) {
            // Wilson's, which does not close up when a few scores happen to be equal.
            Some(ScoreRange { min, max, .. }) => {
                let Rate { low, high, .. } =
                    Rate::among(((mean - min) / (max - min)).clamp(0.0, 1.0), count);
                Some([low, high].map(|end| min + end * (max - min)))
            }
            None => (self.count > 1).then(|| {
                let variance = (self.squares - self.sum * mean).max(0.0) / (count - 1.0);
                let spread = 1.96 * (variance / count).sqrt();
                [mean - spread, mean + spread]
            }),
        };
        Mean { count: self.count, mean, interval }
    }
}
