//! From a request's variables to what each entry has to say.

use std::borrow::Cow;
use std::cmp::Ordering;

use serde_json::Value;

use super::escape::escape;
use crate::prompt::{
    Dictionary, DictionaryEntry, Facts, List, Missing, NoValue, Order, REASON_CHARS, UNKNOWN_FIELD,
    UnknownKind,
};
use crate::text::{excerpt, head};
use crate::{Object, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum EntryText {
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
    pub fn new(dictionary: &Dictionary, variables: &'a Object, facts: Facts) -> Self {
        let unavailable = dictionary.unavailable.as_ref().and_then(|name| variables.get(name));
        Self { variables, facts, unavailable }
    }

    pub fn resolve(&self, entry: &DictionaryEntry) -> EntryText {
        let value = match (&entry.source, &entry.expression) {
            (Some(path), _) => self.follow(path).map(Cow::Borrowed),
            (None, Some(expression)) => expression.value(&self.facts).map(Cow::Owned),
            (None, None) => return EntryText::Nothing,
        };
        let said = value.and_then(|value| match (&entry.list, value.as_ref()) {
            (_, Value::String(text)) if text.trim().is_empty() => Err(NoValue::Missing),
            (Some(list), value) => self.listed(entry, list, value).ok_or(NoValue::Invalid),
            (None, value) => {
                Ok(EntryText::Lines(vec![single(entry, value).ok_or(NoValue::Invalid)?], 0))
            }
        });
        said.unwrap_or_else(|gap| match gap {
            NoValue::Invalid => EntryText::Unknown(UnknownKind::Invalid, None),
            NoValue::Missing => self.in_place_of(entry),
        })
    }

    fn follow(&self, path: &str) -> Result<&'a Value, NoValue> {
        let mut steps = path.split('.');
        let mut found = steps.next().and_then(|root| self.variables.get(root));
        for step in steps {
            found = match found {
                None | Some(Value::Null) => None,
                Some(Value::Object(fields)) => fields.get(step),
                Some(_) => return Err(NoValue::Invalid),
            };
        }
        found.filter(|value| !value.is_null()).ok_or(NoValue::Missing)
    }

    fn in_place_of(&self, entry: &DictionaryEntry) -> EntryText {
        // A source that is down has not said "none", so the entry's own notation would mislead.
        let excuse = self.unavailable.and_then(|reasons| reasons.get(&entry.name));
        if let Some(excuse) =
            excuse.filter(|excuse| !matches!(excuse, Value::Null | Value::Bool(false)))
        {
            let reason = excuse.as_str().filter(|reason| !reason.is_empty());
            let reason = reason.map(|reason| escape(head(reason, REASON_CHARS), ";()[]"));
            return EntryText::Unknown(UnknownKind::UnavailableNow, reason);
        }
        match entry.missing {
            Missing::RenderedValue => {
                EntryText::Lines(entry.missing_text.iter().cloned().collect(), 0)
            }
            Missing::LineOmitted => EntryText::Nothing,
            Missing::BlockOmitted => EntryText::NoBlock,
            Missing::UnknownBlock => EntryText::Unknown(UnknownKind::NotIntegrated, None),
            Missing::AlwaysPresent => EntryText::Unknown(UnknownKind::UnavailableNow, None),
        }
    }

    /// The highest goes first. None if the field is neither a number nor a time with its zone.
    fn rank(&self, by: &Order, record: &Value) -> Option<f64> {
        let Some(own) = record.get(&by.field).filter(|own| !own.is_null()) else {
            return Some(f64::MIN);
        };
        match &by.same_as {
            Some(path) => Some(if self.follow(path) == Ok(own) { 0.0 } else { f64::MIN }),
            None => own
                .as_f64()
                .or_else(|| Some(own.as_str()?.parse::<Timestamp>().ok()?.micros() as f64)),
        }
    }

    fn listed(&self, entry: &DictionaryEntry, list: &List, value: &Value) -> Option<EntryText> {
        let ranks =
            |item| list.order.iter().map(|by| self.rank(by, item)).collect::<Option<Vec<_>>>();
        let ranked = value.as_array()?.iter().map(|item| Some((ranks(item)?, item)));
        let mut ranked = ranked.collect::<Option<Vec<_>>>()?;
        ranked.sort_by(|(one, _), (other, _)| other.partial_cmp(one).unwrap_or(Ordering::Equal));
        let items: Vec<&Value> = ranked.into_iter().map(|(_, item)| item).collect();
        if items.is_empty() {
            return Some(EntryText::Nothing);
        }
        let line = |item: &&Value| match list.fields.is_empty() {
            true => single(entry, item),
            false => record(entry, item.as_object()?),
        };
        let lines: Vec<String> =
            items.iter().take(list.cap.get()).map(line).collect::<Option<_>>()?;
        let more = items.len() - lines.len();
        Some(EntryText::Lines(lines, more))
    }
}

fn single(entry: &DictionaryEntry, value: &Value) -> Option<String> {
    let text = words(value).filter(|text| entry.accepts(text))?;
    if !entry.is_untrusted() {
        return Some(escape(&text, ""));
    }
    let kept = excerpt(&text, entry.max_chars.map_or(usize::MAX, Into::into));
    Some(format!("\"{}\"", escape(&kept, "\"")))
}

fn record(entry: &DictionaryEntry, item: &Object) -> Option<String> {
    let field = |name: &String| match item.get(name) {
        None | Some(Value::Null) => Some([name, UNKNOWN_FIELD].join(" ")),
        Some(value) => Some([name.as_str(), &words(value)?].join(" ")),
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
