//! From a request's variables to what each entry has to say.

use std::borrow::Cow;
use std::cmp::Reverse;

use serde_json::Value;

use super::escape::escape;
use super::{Dictionary, Entry, List, Missing, REASON_CHARS, UNKNOWN_FIELD, UnknownKind};
use crate::Object;
use crate::prompt::{Facts, Gap};
use crate::text::{excerpt, head};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Said {
    /// Escaped values, one a line, and how many more the cap left out.
    Lines(Vec<String>, usize),
    /// With the escaped reason, if the request gave one.
    Unknown(UnknownKind, Option<String>),
    Nothing,
    NoBlock,
}

pub(super) struct Resolver<'a> {
    variables: &'a Object,
    pub facts: Facts,
    unavailable: Option<&'a Value>,
}

impl<'a> Resolver<'a> {
    pub fn new(dictionary: &Dictionary, variables: &'a Object) -> Self {
        let unavailable = dictionary.unavailable.as_ref().and_then(|name| variables.get(name));
        Self { variables, facts: dictionary.facts_of(variables), unavailable }
    }

    pub fn resolve(&self, entry: &Entry) -> Said {
        let value = match (&entry.source, &entry.expression) {
            (Some(path), _) => self.follow(path).map(Cow::Borrowed),
            (None, Some(expression)) => expression.value(&self.facts).map(Cow::Owned),
            (None, None) => return Said::Nothing,
        };
        let said = value.and_then(|value| match (&entry.list, value.as_ref()) {
            (_, Value::String(text)) if text.trim().is_empty() => Err(Gap::Missing),
            (Some(list), value) => self.listed(entry, list, value).ok_or(Gap::Invalid),
            (None, value) => Ok(Said::Lines(vec![single(entry, value).ok_or(Gap::Invalid)?], 0)),
        });
        said.unwrap_or_else(|gap| match gap {
            Gap::Invalid => Said::Unknown(UnknownKind::Invalid, None),
            Gap::Missing => self.in_place_of(entry),
        })
    }

    fn follow(&self, path: &str) -> Result<&'a Value, Gap> {
        let mut steps = path.split('.');
        let mut found = steps.next().and_then(|root| self.variables.get(root));
        for step in steps {
            found = match found {
                None | Some(Value::Null) => None,
                Some(Value::Object(fields)) => fields.get(step),
                Some(_) => return Err(Gap::Invalid),
            };
        }
        found.filter(|value| !value.is_null()).ok_or(Gap::Missing)
    }

    fn in_place_of(&self, entry: &Entry) -> Said {
        // A source that is down has not said "none", so the entry's own notation would mislead.
        let excuse = self.unavailable.and_then(|reasons| reasons.get(&entry.name));
        if let Some(excuse) =
            excuse.filter(|excuse| !matches!(excuse, Value::Null | Value::Bool(false)))
        {
            let reason = excuse.as_str().filter(|reason| !reason.is_empty());
            let reason = reason.map(|reason| escape(head(reason, REASON_CHARS), ";()[]"));
            return Said::Unknown(UnknownKind::UnavailableNow, reason);
        }
        match entry.missing {
            Missing::RenderedValue => Said::Lines(entry.missing_text.iter().cloned().collect(), 0),
            Missing::LineOmitted => Said::Nothing,
            Missing::BlockOmitted => Said::NoBlock,
            Missing::UnknownBlock => Said::Unknown(UnknownKind::NotIntegrated, None),
            Missing::AlwaysPresent => Said::Unknown(UnknownKind::UnavailableNow, None),
        }
    }

    fn listed(&self, entry: &Entry, list: &List, value: &Value) -> Option<Said> {
        let mut items: Vec<&Value> = value.as_array()?.iter().collect();
        if items.is_empty() {
            return Some(Said::Nothing);
        }
        if !list.order.is_empty() {
            items.sort_by_cached_key(|item| {
                Reverse(
                    list.order.iter().map(|by| by.rank(item, self.variables)).collect::<Vec<_>>(),
                )
            });
        }
        let line = |item: &&Value| match list.fields.is_empty() {
            true => single(entry, item),
            false => record(entry, item.as_object()?),
        };
        let lines: Vec<String> =
            items.iter().take(list.cap.get()).map(line).collect::<Option<_>>()?;
        let more = items.len() - lines.len();
        Some(Said::Lines(lines, more))
    }
}

fn single(entry: &Entry, value: &Value) -> Option<String> {
    let text = words(value).filter(|text| entry.accepts(text))?;
    if !entry.is_untrusted() {
        return Some(escape(&text, ""));
    }
    let kept = excerpt(&text, entry.max_chars.map_or(usize::MAX, Into::into));
    Some(format!("\"{}\"", escape(&kept, "\"")))
}

fn record(entry: &Entry, item: &Object) -> Option<String> {
    let field = |name: &String| match item.get(name) {
        None | Some(Value::Null) => Some(format!("{name} {UNKNOWN_FIELD}")),
        Some(value) => Some(format!("{name} {}", words(value)?)),
    };
    let fields: Vec<String> = entry.fields().iter().map(field).collect::<Option<_>>()?;
    let escaped = || fields.iter().map(|field| escape(field, ";")).collect::<Vec<_>>().join("; ");
    entry.accepts(&fields.join("; ")).then(escaped)
}

/// None for what does not fit on a line: an object, or a list of lists.
pub(super) fn words(value: &Value) -> Option<Cow<'_, str>> {
    Some(match value {
        Value::String(text) => text.into(),
        Value::Number(number) => number.to_string().into(),
        Value::Bool(true) => "yes".into(),
        Value::Bool(false) => "no".into(),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) if !items.iter().any(Value::is_array) => {
            items.iter().map(words).collect::<Option<Vec<_>>>()?.join(", ").into()
        }
        Value::Array(_) | Value::Object(_) | Value::Null => return None,
    })
}
