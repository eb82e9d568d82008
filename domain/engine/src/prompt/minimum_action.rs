//! Rules that set the weakest action which an answer may choose for a request.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::{Display, EnumString};

use super::{Expression, Facts, NoValue, Schema};
use crate::input::from_embedded_json;
use crate::text::{excerpt, json_field, quoted_list};
use crate::{InputError, Object};

/// The name under which a rule's condition finds its `defaults`.
const RULE: &str = "rule";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[derive(Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Enforcement {
    #[default]
    #[serde(alias = "observe", alias = "OBSERVE_ONLY", alias = "observe_only")]
    Observe,
    #[serde(alias = "enforce")]
    Enforce,
}

/// What the settings offer to `freeze` for whatever a rules file leaves open.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct RuleDefaults {
    /// What `freeze` writes into rules that name no mode.
    pub mode: Enforcement,
    /// By a rule's name: values that replace its `defaults` at a freeze.
    pub rules: BTreeMap<String, Object>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MinimumActions {
    #[serde(default)]
    mode: Option<Enforcement>,
    /// The answer's field that holds the action.
    field: String,
    /// Weakest first.
    order: Vec<String>,
    /// The whole answer, for when the model stays below the floor.
    fallback: Value,
    rules: IndexMap<String, Rule>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Rule {
    code: String,
    when: Expression,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    action: Option<String>,
    /// Values that the settings may replace at a freeze: `enabled`, `action`, and the rule's own.
    #[serde(default, skip_serializing_if = "Object::is_empty")]
    defaults: Object,
}

/// The weakest action that one request allows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Floor {
    pub mode: Enforcement,
    pub action: String,
    /// The codes of the rules that fired.
    pub rules: Vec<String>,
    pub field: String,
    /// `action`, and those stronger than it.
    pub allowed: Vec<String>,
    pub fallback: Value,
}

/// How an answer stood to its floor.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ruling {
    pub mode: Enforcement,
    pub floor: String,
    pub rules: Vec<String>,
    pub result: RulingResult,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum RulingResult {
    Met,
    /// The answer was weaker, and was left as it was.
    MinimumActionViolation,
    MetOnRetry,
    Fallback,
}

impl MinimumActions {
    pub fn with_defaults(mut self, settings: &RuleDefaults) -> Result<Self, InputError> {
        self.rules.values().try_for_each(|rule| rule.when.check_calls())?;
        self.mode.get_or_insert(settings.mode);
        for (name, rule) in &mut self.rules {
            let set = settings.rules.iter().filter(|(set, _)| set.eq_ignore_ascii_case(name));
            for (key, value) in set.flat_map(|(_, values)| values) {
                let own = rule.defaults.get(key);
                if own.is_none() && key != "enabled" {
                    let message =
                        format!("rule `{name}` has no default `{key}` for the settings to set");
                    return Err(InputError::new(message));
                }
                // An environment variable can only give text.
                let typed = value.as_str().filter(|_| !own.is_some_and(Value::is_string));
                let typed = typed.and_then(|text| serde_json::from_str(text).ok());
                rule.defaults.insert(key.clone(), typed.unwrap_or_else(|| value.clone()));
            }
        }
        Ok(self)
    }

    pub fn check(&self, schema: Option<&Schema>) -> Result<(), InputError> {
        let one_of = format!("must be one of {}", quoted_list(&self.order));
        let fallback = json_field(&self.fallback, &self.field).and_then(Value::as_str);
        let fallback = (self.rank(fallback))
            .ok_or_else(|| InputError::new(format!("fallback: its `{}` {one_of}", self.field)))?;
        if let Some(violation) = schema.and_then(|schema| schema.violation(&self.fallback)) {
            let message = format!("fallback: it breaks the output schema: {violation}");
            return Err(InputError::new(message));
        }
        for (name, rule) in &self.rules {
            let fault = match self.rank(rule.action()) {
                None => format!("`action` {one_of}"),
                Some(rank) if rank > fallback => "its action is above the fallback's".to_owned(),
                _ if rule.defaults.get("enabled").is_some_and(|flag| !flag.is_boolean()) => {
                    "`enabled` must be true or false".to_owned()
                }
                _ => continue,
            };
            return Err(InputError::new(format!("rule `{name}`: {fault}")));
        }
        Ok(())
    }

    pub fn variables(&self) -> impl Iterator<Item = &String> {
        self.rules.values().flat_map(|rule| rule.when.names()).filter(|name| *name != RULE)
    }

    /// None if no rule fires. A rule whose facts are absent does not. One whose facts are
    /// misshapen does, or `"900"` for 900 would get round it.
    pub fn floor(&self, facts: &mut Facts) -> Option<Floor> {
        let mut fires = |rule: &&Rule| {
            let own =
                rule.defaults.iter().map(|(key, value)| (key.replace('-', "_"), value.clone()));
            facts.set(RULE, &own.collect());
            rule.defaults.get("enabled") != Some(&false.into())
                && rule.when.holds(facts).unwrap_or_else(|gap| gap == NoValue::Invalid)
        };
        let fired: Vec<&Rule> = self.rules.values().filter(&mut fires).collect();
        let rank = fired.iter().filter_map(|rule| self.rank(rule.action())).max()?;
        Some(Floor {
            mode: self.mode.unwrap_or_default(),
            action: self.order[rank].clone(),
            rules: fired.iter().map(|rule| rule.code.clone()).collect(),
            field: self.field.clone(),
            allowed: self.order[rank..].to_vec(),
            fallback: self.fallback.clone(),
        })
    }

    fn rank(&self, action: Option<&str>) -> Option<usize> {
        self.order.iter().position(|known| Some(known.as_str()) == action)
    }
}

impl Rule {
    fn action(&self) -> Option<&str> {
        self.action.as_deref().or_else(|| self.defaults.get("action")?.as_str())
    }
}

impl Floor {
    /// An answer with no readable action does not meet it.
    pub fn is_met_by(&self, answer: &str) -> bool {
        let answer: Value = from_embedded_json(answer).unwrap_or_default();
        let action = json_field(&answer, &self.field);
        action.is_some_and(|action| self.allowed.iter().any(|allowed| action == allowed))
    }

    /// What the model is told before its one retry.
    pub fn objection(&self) -> String {
        format!(
            "{}: under {}, `{}` must be one of {}. Answer again, in the same format.",
            RulingResult::MinimumActionViolation,
            self.rules.join(" and "),
            excerpt(&self.field, 60),
            self.allowed.join(", ")
        )
    }

    pub fn ruling(&self, result: RulingResult) -> Ruling {
        Ruling { mode: self.mode, floor: self.action.clone(), rules: self.rules.clone(), result }
    }

    /// The ruling on an answer that is left as it is.
    pub fn observe(&self, answer: &str) -> Ruling {
        self.ruling(match self.is_met_by(answer) {
            true => RulingResult::Met,
            false => RulingResult::MinimumActionViolation,
        })
    }
}
