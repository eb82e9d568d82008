use std::borrow::Cow;

use engine::input::from_embedded_json;
use engine::prompt::Schema;
use engine::text::{excerpt, json_field};
use indexmap::IndexMap;
use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::calls::{ExpectedCall, check_calls};
use crate::InputError;

/// Bounds the memory, and so the time, that one pattern may take.
const PATTERN_BYTES: usize = 1 << 20;

/// What an answer must satisfy: all of the checks that are given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expectation {
    /// The whole answer, but for white space around it.
    #[serde(deserialize_with = "text_or_number", skip_serializing_if = "Option::is_none")]
    pub equals: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contains: Option<String>,
    #[serde(alias = "notContains", skip_serializing_if = "Option::is_none")]
    pub not_contains: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regex: Option<String>,
    #[serde(alias = "jsonSchema", alias = "schema", skip_serializing_if = "Option::is_none")]
    pub json_schema: Option<Value>,
    /// Values by dotted path (`order.items.0`) or JSON Pointer.
    #[serde(alias = "jsonField", skip_serializing_if = "IndexMap::is_empty")]
    pub json_field: IndexMap<String, Value>,
    /// All the tool calls of the answer, in any order. An empty list expects none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub calls: Option<Vec<ExpectedCall>>,
    /// What the policy's judge is asked of an answer that passes the other checks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rubric: Option<String>,
    /// An answer that is known to be right, which the judge gets beside the rubric.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// For `equals`, `contains`, `not-contains`, and the texts in `json-field` and `calls`.
    #[serde(alias = "ignoreCase", skip_serializing_if = "std::ops::Not::not")]
    pub ignore_case: bool,
    /// How far a number may lie from that of `equals`, `json-field` or `calls`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance: Option<f64>,
}

fn text_or_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::Null => Ok(None),
        Value::String(text) => Ok(Some(text)),
        Value::Number(number) => Ok(Some(number.to_string())),
        _ => Err(serde::de::Error::custom("expected text or a number")),
    }
}

impl Expectation {
    pub fn equals(answer: &str) -> Self {
        Self { equals: Some(answer.to_owned()), ..Self::default() }
    }

    /// Has the judge say whether an answer means the same as this one.
    pub fn like(reference: &str) -> Self {
        let rubric = "Agrees in substance with the reference answer.".to_owned();
        Self { rubric: Some(rubric), reference: Some(reference.to_owned()), ..Self::default() }
    }

    /// Whether no answer could fail it. Case, tolerance and reference only qualify a check.
    pub fn is_empty(&self) -> bool {
        let Self { equals, contains, not_contains, regex, rubric, .. } = self;
        [equals, contains, not_contains, regex, rubric].iter().all(|check| check.is_none())
            && self.json_schema.is_none()
            && self.json_field.is_empty()
            && self.calls.is_none()
    }

    /// Refuses what cannot be run, and what no answer could fail.
    pub fn validate(&self) -> Result<(), InputError> {
        let texts =
            [&self.contains, &self.not_contains, &self.regex, &self.rubric, &self.reference];
        let has_number = self.equals.as_deref().and_then(number).is_some()
            || self.json_field.values().any(Value::is_number)
            || self.calls.is_some();
        let faults = [
            (self.is_empty(), "`expect` has no check, so the case could never fail"),
            (
                texts.into_iter().flatten().any(String::is_empty),
                "`expect` has an empty text or pattern",
            ),
            (self.reference.is_some() && self.rubric.is_none(), "`reference` goes with a `rubric`"),
            (
                self.tolerance.is_some_and(|it| !it.is_finite() || it < 0.0),
                "tolerance: expected a number, 0 or more",
            ),
            (
                self.tolerance.is_some() && !has_number,
                "`tolerance` goes with a number in `equals` or `json-field`",
            ),
        ];
        if let Some((_, fault)) = faults.into_iter().find(|(applies, _)| *applies) {
            return Err(InputError::new(fault));
        }
        self.regex.as_deref().map(pattern).transpose()?;
        self.json_schema.clone().map(Schema::try_from).transpose()?;
        Ok(())
    }

    /// Says why an answer fails. The rubric is left to the judge.
    pub fn check(&self, answer: &str) -> Result<(), String> {
        let require = |holds: bool, what: &str, text: &str| {
            if holds { Ok(()) } else { Err(format!("expected {what}{:?}", excerpt(text, 80))) }
        };
        let has = |text: &str| self.folded(answer).contains(&*self.folded(text));
        if let Some(text) = &self.equals {
            let is_near = number(answer).zip(number(text)).is_some_and(|(a, b)| self.is_near(a, b));
            require(is_near || self.folded(answer.trim()) == self.folded(text.trim()), "", text)?;
        }
        if let Some(text) = &self.contains {
            require(has(text), "it to contain ", text)?;
        }
        if let Some(text) = &self.not_contains {
            require(!has(text), "it not to contain ", text)?;
        }
        if let Some(source) = &self.regex {
            let matches = pattern(source).map_err(|e| e.to_string())?.is_match(answer);
            require(matches, "a match of ", source)?;
        }
        if let Some(expected) = &self.calls {
            check_calls(expected, answer, |actual, expected| self.same(actual, expected))?;
        }
        if self.json_schema.is_some() || !self.json_field.is_empty() {
            self.check_json(
                &from_embedded_json(answer).map_err(|error| format!("not JSON: {error}"))?,
            )?;
        }
        Ok(())
    }

    fn check_json(&self, answer: &Value) -> Result<(), String> {
        if let Some(schema) = &self.json_schema {
            let schema = Schema::try_from(schema.clone()).map_err(|error| error.to_string())?;
            schema.violation(answer).map_or(Ok(()), Err)?;
        }
        self.json_field.iter().try_for_each(|(path, expected)| match json_field(answer, path) {
            Some(actual) if self.same(actual, expected) => Ok(()),
            Some(actual) => Err(format!(
                "expected {path} to be {expected}, not {}",
                excerpt(&actual.to_string(), 80)
            )),
            None => Err(format!("expected a field {path}")),
        })
    }

    fn same(&self, actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (Value::String(a), Value::String(b)) => self.folded(a) == self.folded(b),
            (Value::Number(a), Value::Number(b)) => {
                let both = a.as_f64().zip(b.as_f64());
                // JSON does not tell 1 from 1.0, though serde_json does.
                let is_equal = a == b || ((a.is_f64() || b.is_f64()) && a.as_f64() == b.as_f64());
                is_equal || both.is_some_and(|(a, b)| self.is_near(a, b))
            }
            (Value::Array(a), Value::Array(b)) => {
                a.len() == b.len() && a.iter().zip(b).all(|(a, b)| self.same(a, b))
            }
            (Value::Object(a), Value::Object(b)) => {
                let is_there = |(name, b)| a.get(name).is_some_and(|a| self.same(a, b));
                a.len() == b.len() && b.iter().all(is_there)
            }
            _ => actual == expected,
        }
    }

    /// The slack is for binary fractions: 1.1 − 1.0 is a little over 0.1.
    fn is_near(&self, actual: f64, expected: f64) -> bool {
        let slack = 4.0 * f64::EPSILON * expected.abs().max(actual.abs());
        self.tolerance.is_some_and(|tolerance| (actual - expected).abs() <= tolerance + slack)
    }

    fn folded<'a>(&self, text: &'a str) -> Cow<'a, str> {
        // By way of capitals, so that `ß` meets `SS` and both Greek sigmas meet.
        if self.ignore_case { text.to_lowercase().to_uppercase().into() } else { text.into() }
    }
}

fn number(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn pattern(source: &str) -> Result<regex::Regex, InputError> {
    RegexBuilder::new(source)
        .size_limit(PATTERN_BYTES)
        .build()
        .map_err(|error| InputError::new(format!("regex: {error}")))
}
