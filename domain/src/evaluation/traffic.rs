//! The part of a key's policy that is about real traffic: monitors, scores and their sample.

use std::collections::BTreeMap;

use engine::registry::Share;
use engine::text::excerpt;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::Expectation;
use crate::{Digest, InputError};

const MOST_MONITORS: usize = 10;
const NAME_CHARS: usize = 64;
/// For one key, of those that its policy declares, and again of those that it does not.
pub const MOST_SCORE_NAMES: usize = 50;
/// Sums of squares stay exact enough below this.
pub const LARGEST_SCORE: f64 = 1e9;

/// The `traffic` block.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct TrafficRules {
    pub sample_percent: Share,
    /// For the key, in a UTC day. The judge's calls count too.
    pub daily_call_cap: u32,
    /// On each monitor, before ACTIVE.
    pub min_pairs: u64,
}

impl Default for TrafficRules {
    fn default() -> Self {
        Self { sample_percent: Share::ALL, daily_call_cap: 2000, min_pairs: 50 }
    }
}

/// The values that a score may take, and which way is good.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ScoreRange {
    pub min: f64,
    pub max: f64,
    pub better: Better,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    #[default]
    Higher,
    Lower,
}

impl Default for ScoreRange {
    fn default() -> Self {
        Self { min: 0.0, max: 1.0, better: Better::Higher }
    }
}

impl ScoreRange {
    /// 0 for the best value, and 1 for the worst.
    pub fn badness(self, value: f64) -> f64 {
        let height = (value - self.min) / (self.max - self.min);
        if self.better == Better::Higher { 1.0 - height } else { height }
    }

    /// Scores compare only under the same.
    pub fn definition(self) -> Digest {
        Digest::of(serde_json::json!(self).to_string())
    }

    pub fn value_at(self, badness: f64) -> f64 {
        let height = if self.better == Better::Higher { 1.0 - badness } else { badness };
        self.min + height * (self.max - self.min)
    }
}

/// One of a policy's monitors.
#[derive(Debug, Clone)]
pub struct Monitor {
    pub name: String,
    pub expect: Expectation,
    /// Of its checks and, if it has a rubric, the judge. Scores compare only under the same.
    pub definition: Digest,
}

/// In YAML, a name with nothing after it is null.
pub(super) fn ranges<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> Result<BTreeMap<String, ScoreRange>, D::Error> {
    let given = Option::<BTreeMap<String, Option<ScoreRange>>>::deserialize(deserializer)?;
    Ok(given.into_iter().flatten().map(|(name, it)| (name, it.unwrap_or_default())).collect())
}

pub fn check_score_name(name: &str) -> Result<(), InputError> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || " ._-:/".contains(c));
    if is_plain && name == name.trim() && (1..=NAME_CHARS).contains(&name.chars().count()) {
        return Ok(());
    }
    Err(InputError::new(format!(
        "{:?} is no name: use 1 to {NAME_CHARS} letters, digits, spaces and . _ - : /",
        excerpt(name, NAME_CHARS)
    )))
}

pub(super) fn validate(
    monitors: &BTreeMap<String, Expectation>,
    scores: &BTreeMap<String, ScoreRange>,
    has_judge: bool,
) -> Result<(), InputError> {
    let refuse = |why: String| Err(InputError::new(why));
    if monitors.len() > MOST_MONITORS {
        return refuse(format!("monitors: declare at most {MOST_MONITORS}"));
    }
    if scores.len() > MOST_SCORE_NAMES {
        return refuse(format!("scores: declare at most {MOST_SCORE_NAMES}"));
    }
    let mut seen = Vec::new();
    for name in monitors.keys().chain(scores.keys()) {
        check_score_name(name)?;
        if seen.contains(&name.to_lowercase()) {
            return refuse(format!("two monitors or scores have the name `{name}`"));
        }
        seen.push(name.to_lowercase());
    }
    for (name, expect) in monitors {
        if expect.is_empty() {
            return refuse(format!(
                "monitors.{name}: give it a check, such as `regex` or `rubric`"
            ));
        }
        expect.validate().or_else(|error| refuse(format!("monitors.{name}: {}", error.message)))?;
        if expect.rubric.is_some() && !has_judge {
            return refuse(format!(
                "monitors.{name}: a rubric needs `judge: {{ model: <provider>/<id> }}`"
            ));
        }
    }
    let is_sound =
        |it: &ScoreRange| -LARGEST_SCORE <= it.min && it.min < it.max && it.max <= LARGEST_SCORE;
    match scores.iter().find(|(_, range)| !is_sound(range)) {
        Some((name, _)) => refuse(format!(
            "scores.{name}: `min` must be below `max`, and neither beyond a billion"
        )),
        None => Ok(()),
    }
}
