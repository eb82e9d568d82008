use engine::input::from_embedded_json;
use engine::prompt::Schema;
use engine::text::{excerpt, json_field};
use indexmap::IndexMap;
use regex::RegexBuilder;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::InputError;

/// Bounds the memory, and so the time, that one pattern may take.
const PATTERN_BYTES: usize = 1 << 20;

/// What an answer must satisfy: all of the checks that are given.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Expectation {
    /// The whole answer, but for white space around it.
    #[serde(skip_serializing_if = "Option::is_none")]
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
    /// What the policy's judge is asked of an answer that passes the other checks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rubric: Option<String>,
}

impl Expectation {
    pub fn equals(answer: &str) -> Self {
        Self { equals: Some(answer.to_owned()), ..Self::default() }
    }

    /// Refuses what cannot be run, and what no answer could fail.
    pub fn validate(&self) -> Result<(), InputError> {
        if *self == Self::default() {
            return Err(InputError::new("`expect` has no check, so the case could never fail"));
        }
        if [&self.contains, &self.not_contains, &self.regex, &self.rubric]
            .into_iter()
            .flatten()
            .any(String::is_empty)
        {
            return Err(InputError::new("`expect` has an empty text or pattern"));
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
        if let Some(text) = &self.equals {
            require(answer.trim() == text.trim(), "", text)?;
        }
        if let Some(text) = &self.contains {
            require(answer.contains(text), "it to contain ", text)?;
        }
        if let Some(text) = &self.not_contains {
            require(!answer.contains(text), "it not to contain ", text)?;
        }
        if let Some(source) = &self.regex {
            let matches = pattern(source).map_err(|e| e.to_string())?.is_match(answer);
            require(matches, "a match of ", source)?;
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
            Some(actual) if same(actual, expected) => Ok(()),
            Some(actual) => Err(format!(
                "expected {path} to be {expected}, not {}",
                excerpt(&actual.to_string(), 80)
            )),
            None => Err(format!("expected a field {path}")),
        })
    }
}

/// JSON does not tell 1 from 1.0, though serde_json does.
fn same(actual: &Value, expected: &Value) -> bool {
    actual == expected
        || ((actual.is_f64() || expected.is_f64()) && actual.as_f64() == expected.as_f64())
}

fn pattern(source: &str) -> Result<regex::Regex, InputError> {
    RegexBuilder::new(source)
        .size_limit(PATTERN_BYTES)
        .build()
        .map_err(|error| InputError::new(format!("regex: {error}")))
}
