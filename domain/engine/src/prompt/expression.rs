//! Jinja expressions over a request's variables, as dictionaries and answer checks write them.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, LazyLock};

use indexmap::IndexMap;
use minijinja::machinery::{Token, tokenize};
use minijinja::value::Serde;
use minijinja::{Environment, Error, ErrorKind, UndefinedBehavior};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use time::OffsetDateTime;
use time::format_description::well_known::Rfc3339;

use super::template::{calls, names};
use crate::text::excerpt;
use crate::{InputError, Object};

/// Fixed, so that no setting can change what a bundle draws.
const STEPS: u64 = 100_000;
/// The longest text that [`Facts::computing`] keeps.
const KEPT_BYTES: usize = 1024;

static ENGINE: LazyLock<Environment<'static>> = LazyLock::new(|| {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_debug(false);
    engine.set_fuel(Some(STEPS));
    engine.add_filter("hour", |time: &str| local(time).map(OffsetDateTime::hour));
    engine.add_filter("clock", |time: &str| {
        local(time).map(|time| format!("{:02}:{:02}", time.hour(), time.minute()))
    });
    engine.add_filter("weekday", |time: &str| {
        local(time).map(|time| format!("{:.3}", time.weekday().to_string()))
    });
    engine.add_filter("zone", |time: &str| {
        local(time).map(|time| match time.offset() {
            offset if offset.is_utc() => "UTC".to_owned(),
            offset => format!("UTC{:.6}", offset.to_string()),
        })
    });
    engine
});

/// A time in the offset that it was written with.
fn local(time: &str) -> Result<OffsetDateTime, Error> {
    OffsetDateTime::parse(time, &Rfc3339).map_err(|_| ErrorKind::InvalidOperation.into())
}

#[derive(Clone, Serialize, Deserialize, derive_more::Debug)]
#[serde(try_from = "String", into = "String")]
#[debug("{source:?}")]
pub struct Expression {
    source: Arc<str>,
    names: Arc<BTreeSet<String>>,
    compiled: Compiled,
    /// A twin that fails where the expression orders anything but numbers, if it orders at all.
    numbers_only: Option<Compiled>,
}

type Compiled = Arc<minijinja::Expression<'static, 'static>>;

/// Why there is no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoValue {
    /// Something that it needs was not given.
    Missing,
    /// Something that it needs has the wrong shape.
    Invalid,
}

/// The names that expressions can read.
#[derive(Debug, Clone, Default)]
pub struct Facts {
    known: Arc<Bindings>,
    /// What some expressions make of them, by source.
    computed: Arc<HashMap<Arc<str>, Result<minijinja::Value, NoValue>>>,
}

type Bindings = HashMap<String, minijinja::Value>;

/// Only the facts that one expression names, so that none can stand in for a function.
#[derive(Debug)]
struct Scope {
    known: Arc<Bindings>,
    names: Arc<BTreeSet<String>>,
}

impl minijinja::value::Object for Scope {
    fn get_value(self: &Arc<Self>, name: &minijinja::Value) -> Option<minijinja::Value> {
        self.get_value_by_str(name.as_str()?)
    }

    fn get_value_by_str(self: &Arc<Self>, name: &str) -> Option<minijinja::Value> {
        self.known.get(self.names.get(name)?).cloned()
    }
}

impl Expression {
    pub fn names(&self) -> &BTreeSet<String> {
        &self.names
    }

    /// Refuses, at a freeze, a call that would leave it without a value on every request.
    pub fn check_calls(&self) -> Result<(), InputError> {
        let printed = format!("{{{{ ({}) }}}}", self.source);
        let template = ENGINE.template_from_str(&printed).map_err(InputError::new)?;
        calls::reject_hopeless(&ENGINE, &template).map_err(|error| {
            InputError::new(format!("{}, in `{}`", error.message, excerpt(&self.source, 80)))
        })
    }

    pub fn value(&self, facts: &Facts) -> Result<Value, NoValue> {
        serde_json::to_value(self.evaluate(facts)?).map_err(|_| NoValue::Invalid)
    }

    pub fn holds(&self, facts: &Facts) -> Result<bool, NoValue> {
        self.evaluate(facts).map(|value| value.is_true())
    }

    fn evaluate(&self, facts: &Facts) -> Result<minijinja::Value, NoValue> {
        if let Some(computed) = facts.computed.get(&self.source) {
            return computed.clone();
        }
        let scope = Scope { known: facts.known.clone(), names: self.names.clone() };
        let scope = minijinja::Value::from_object(scope);
        match self.compiled.eval(scope.clone()) {
            Ok(_) if self.numbers_only.as_ref().is_some_and(|twin| twin.eval(scope).is_err()) => {
                Err(NoValue::Invalid)
            }
            Ok(value) if value.is_undefined() || value.is_none() => Err(NoValue::Missing),
            Ok(value) => Ok(value),
            Err(error) if error.kind() == ErrorKind::UndefinedError => Err(NoValue::Missing),
            Err(_) => Err(NoValue::Invalid),
        }
    }
}

impl Facts {
    /// The variables, and then each derived fact, which may read those before it.
    pub fn new(variables: &Object, derived: &IndexMap<String, Expression>) -> Self {
        let mut known = HashMap::with_capacity(variables.len() + derived.len());
        // A request must not be able to supply a fact that could not be derived.
        let own = variables
            .iter()
            .filter(|(name, value)| !value.is_null() && !derived.contains_key(*name));
        known.extend(own.map(|(name, value)| (name.clone(), given(value))));
        let mut facts = Self { known: Arc::new(known), computed: Arc::default() };
        for (name, expression) in derived {
            let value = match expression.evaluate(&facts) {
                Ok(value) => value,
                Err(NoValue::Missing) => continue,
                // Fails whatever reads it.
                Err(NoValue::Invalid) => Error::from(ErrorKind::InvalidOperation).into(),
            };
            Arc::make_mut(&mut facts.known).insert(name.clone(), value);
        }
        facts
    }

    /// Evaluates now what will be asked for more than once. Only small values are kept, or many
    /// expressions could each hold a copy of one long variable.
    pub fn computing<'e>(self, expressions: impl Iterator<Item = &'e Expression>) -> Self {
        let is_small = |value: &minijinja::Value| {
            value.as_object().is_none() && value.as_bytes().is_none_or(|it| it.len() <= KEPT_BYTES)
        };
        let computed = expressions.map(|it| (it.source.clone(), it.evaluate(&self)));
        let kept = computed.filter(|(_, value)| value.as_ref().ok().is_none_or(is_small));
        Self { computed: Arc::new(kept.collect()), ..self }
    }

    pub fn set(&mut self, name: &str, value: &Value) {
        Arc::make_mut(&mut self.computed).clear();
        Arc::make_mut(&mut self.known).insert(name.to_owned(), given(value));
    }
}

/// A null field counts as one that was left out.
fn given(value: &Value) -> minijinja::Value {
    match value {
        Value::Object(fields) => {
            let filled = filled(fields).map(|(name, value)| (name, given(value)));
            minijinja::Value::from_pairs(filled)
        }
        Value::Array(items) => items.iter().map(given).collect::<Vec<_>>().into(),
        Value::String(text) => text.as_str().into(),
        scalar => Serde(scalar).into(),
    }
}

/// The fields that are not null. They are counted first, so that a map of them is sized once.
pub(super) fn filled(fields: &Object) -> impl ExactSizeIterator<Item = (&str, &Value)> {
    let mut filled = Vec::with_capacity(fields.len());
    let named = fields.iter().map(|(name, value)| (name.as_str(), value));
    filled.extend(named.filter(|(_, value)| !value.is_null()));
    filled.into_iter()
}

impl TryFrom<String> for Expression {
    type Error = InputError;

    fn try_from(source: String) -> Result<Self, InputError> {
        let fault = |cause: &str| InputError::new(format!("not a valid expression: {cause}"));
        let invalid = |error: Error| fault(error.detail().unwrap_or("a syntax error"));
        let compiled = ENGINE.compile_expression_owned(source.clone()).map_err(invalid)?;
        // Only a template gives access to its instructions.
        let printed = format!("{{{{ ({source}) }}}}");
        let template = ENGINE.template_from_str(&printed).map_err(invalid)?;
        names::reject_unknown_filters(&ENGINE, &template).map_err(|e| fault(&e.message))?;
        let names = Arc::new(&names::read(&template) - &names::called(&template));
        let twin = Some(adding_zeros(&source)).filter(|twin| *twin != source);
        let twin = twin.map(|twin| ENGINE.compile_expression_owned(twin).map(Arc::new));
        let numbers_only = twin.transpose().map_err(invalid)?;
        Ok(Self { source: source.into(), names, compiled: Arc::new(compiled), numbers_only })
    }
}

/// Jinja holds any text to be greater than any number, but refuses to add one to the other.
fn adding_zeros(source: &str) -> String {
    let (mut twin, mut copied) = (String::new(), 0);
    for (token, span) in tokenize(source, true, Default::default()).map_while(Result::ok) {
        if matches!(token, Token::Lt | Token::Lte | Token::Gt | Token::Gte) {
            let (start, end) = (span.start_offset as usize, span.end_offset as usize);
            twin.extend([&source[copied..start], " + 0 ", &source[start..end], " 0 + "]);
            copied = end;
        }
    }
    twin + &source[copied..]
}

impl From<Expression> for String {
    fn from(expression: Expression) -> String {
        expression.source.to_string()
    }
}
