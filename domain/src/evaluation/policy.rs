use std::collections::BTreeMap;

use engine::input::{from_yaml, null_as_default};
use engine::prompt::Family;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Expectation, Guard, Judge, Monitor, Repeats, ScoreRange, TrafficRules, traffic};
use crate::{Digest, InputError, Object};

const MOST_PROBES: usize = 200;

/// What a key's evaluations must show: `prompts/suites/<key>.yaml`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    pub min_cases: usize,
    pub min_pass_rate: f64,
    /// How far the pass rate may lie below the live version's.
    pub max_drop: f64,
    pub max_p95_latency_ms: Option<u64>,
    /// The mean, in dollars.
    pub max_cost_per_call: Option<f64>,
    /// Each needs an answered case before ACTIVE.
    pub required_families: Vec<Family>,
    /// The most injection probes in one run.
    pub probes: usize,
    pub repeats: Repeats,
    /// Grades by the rubrics of cases and monitors.
    pub judge: Option<Judge>,
    /// Whether the gate reads results that another tool measured.
    pub accept_imported: bool,
    /// Renames the columns of a CSV suite.
    #[serde(deserialize_with = "null_as_default")]
    pub columns: BTreeMap<String, String>,
    /// Any move that gives a version traffic, and any change of this policy, takes a second admin.
    pub second_approver: bool,
    /// Whether one admin may waive first and be reviewed afterwards. Unset, not under `second-approver`.
    pub emergency_waivers: Option<bool>,
    #[serde(deserialize_with = "null_as_default")]
    pub guard: Guard,
    /// Checks that score answers on real traffic, by name.
    #[serde(deserialize_with = "null_as_default")]
    pub monitors: BTreeMap<String, Expectation>,
    /// What applications report, by name.
    #[serde(deserialize_with = "traffic::ranges")]
    pub scores: BTreeMap<String, ScoreRange>,
    #[serde(deserialize_with = "null_as_default")]
    pub traffic: TrafficRules,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_cases: 20,
            min_pass_rate: 0.8,
            max_drop: 0.05,
            max_p95_latency_ms: None,
            max_cost_per_call: None,
            required_families: Family::usual(),
            probes: 20,
            repeats: Repeats::default(),
            judge: None,
            accept_imported: false,
            columns: BTreeMap::new(),
            second_approver: false,
            emergency_waivers: None,
            guard: Guard::default(),
            monitors: BTreeMap::new(),
            scores: BTreeMap::new(),
            traffic: TrafficRules::default(),
        }
    }
}

impl Policy {
    pub fn from_yaml(text: &str) -> Result<Self, InputError> {
        let policy = from_yaml::<Option<Self>>(text)?.unwrap_or_default();
        policy.validate().map(|()| policy)
    }

    pub fn validate(&self) -> Result<(), InputError> {
        self.guard.validate()?;
        traffic::validate(&self.monitors, &self.scores, self.judge.is_some())?;
        for (name, value) in [("min-pass-rate", self.min_pass_rate), ("max-drop", self.max_drop)] {
            if !(0.0..=1.0).contains(&value) {
                return Err(InputError::new(format!(
                    "{name}: {value} is not a fraction from 0 to 1"
                )));
            }
        }
        if self.max_cost_per_call.is_some_and(|dollars| !dollars.is_finite() || dollars < 0.0) {
            return Err(InputError::new("max-cost-per-call: expected dollars, 0 or more"));
        }
        if self.probes > MOST_PROBES {
            return Err(InputError::new(format!("probes: must be at most {MOST_PROBES}")));
        }
        if let Some(Err(error)) = self.judge.as_ref().map(Judge::bundle) {
            return Err(InputError::new(format!("judge: {}", error.message)));
        }
        if self.min_cases == 0 {
            return Err(InputError::new("min-cases: must be at least 1"));
        }
        Ok(())
    }

    pub fn monitors(&self) -> Vec<Monitor> {
        let monitor = |(name, expect): (&String, &Expectation)| {
            let judge = self.judge.as_ref().filter(|_| expect.rubric.is_some());
            let definition = Digest::of(serde_json::json!([expect, judge]).to_string());
            Monitor { name: name.clone(), expect: expect.clone(), definition }
        };
        self.monitors.iter().map(monitor).collect()
    }

    /// In any letter case, or a slip of case would keep a score from the guard.
    pub fn declared_score(&self, name: &str) -> Option<(&String, ScoreRange)> {
        let found = self.scores.iter().find(|(it, _)| it.to_lowercase() == name.to_lowercase());
        found.map(|(name, range)| (name, *range))
    }

    pub fn allows_emergency_waivers(&self) -> bool {
        self.emergency_waivers.unwrap_or(!self.second_approver)
    }

    /// Each key with the value that is in force.
    fn in_force(&self) -> Object {
        let emergency_waivers = Some(self.allows_emergency_waivers());
        match serde_json::json!(Self { emergency_waivers, ..self.clone() }) {
            serde_json::Value::Object(keys) => keys,
            _ => Object::new(),
        }
    }

    /// The keys that differ.
    pub fn rules_unlike(&self, other: &Self) -> Vec<String> {
        let other = other.in_force();
        let unlike = self.in_force().into_iter().filter(|(name, it)| other[name] != *it);
        unlike.map(|(name, _)| name).collect()
    }

    /// The rules that differ from an earlier policy, as `name: old → new`.
    pub fn changes_from(&self, earlier: &Self) -> Vec<String> {
        let (old, new) = (earlier.in_force(), self.in_force());
        // Column names only say how a file is read. They are no rule.
        let changed = self.rules_unlike(earlier).into_iter().filter(|name| name != "columns");
        changed.map(|name| format!("{name}: {} → {}", old[&name], new[&name])).collect()
    }
}
