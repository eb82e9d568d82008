//! What the sealed variables say that an entry's lines must state, as plain text.
//!
//! This repeats what the renderer knows on purpose, and must never call it.

use engine::prompt::{
    Dictionary, DictionaryEntry, Facts, List, Missing, NoValue, Order, REASON_CHARS, UNKNOWN_FIELD,
    UnknownKind,
};
use serde_json::Value;

use crate::{Object, Timestamp};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Expected {
    Values(Vec<String>),
    MissingText(String),
    Unknown(UnknownKind, Option<String>),
    NoLine,
    NoBlock,
}

pub(super) fn expect(
    dictionary: &Dictionary,
    entry: &DictionaryEntry,
    variables: &Object,
    facts: &Facts,
) -> Expected {
    let derived = entry.expression.as_ref().map(|expression| expression.value(facts));
    let found = match (&derived, &entry.source) {
        (Some(derived), _) => derived.as_ref().map_err(|gap| *gap),
        (None, Some(path)) => descend(variables, path),
        (None, None) => return Expected::NoLine,
    };
    let is_blank = |value: &Value| value.as_str().is_some_and(|text| text.trim().is_empty());
    let values = match (found, &entry.list) {
        (Err(NoValue::Missing), _) => return absent(dictionary, entry, variables),
        (Ok(value), _) if is_blank(value) => return absent(dictionary, entry, variables),
        (Ok(Value::Array(items)), Some(list)) => items_of(entry, list, items, variables),
        (Ok(value), None) => value_of(entry, value).map(|value| vec![value]),
        _ => None,
    };
    match values {
        None => Expected::Unknown(UnknownKind::Invalid, None),
        Some(values) if values.is_empty() => Expected::NoLine,
        Some(values) => Expected::Values(values),
    }
}

fn descend<'v>(fields: &'v Object, path: &str) -> Result<&'v Value, NoValue> {
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    match (fields.get(name).unwrap_or(&Value::Null), rest) {
        (Value::Null, _) => Err(NoValue::Missing),
        (value, None) => Ok(value),
        (value, Some(rest)) => descend(value.as_object().ok_or(NoValue::Invalid)?, rest),
    }
}

fn absent(dictionary: &Dictionary, entry: &DictionaryEntry, variables: &Object) -> Expected {
    let reasons = dictionary.unavailable.as_ref().and_then(|name| variables.get(name));
    match (reasons.map_or(&Value::Null, |reasons| &reasons[&entry.name]), entry.missing) {
        (Value::Null | Value::Bool(false), notation) => match notation {
            Missing::RenderedValue => {
                Expected::MissingText(entry.missing_text.clone().unwrap_or_default())
            }
            Missing::LineOmitted => Expected::NoLine,
            Missing::BlockOmitted => Expected::NoBlock,
            Missing::UnknownBlock => Expected::Unknown(UnknownKind::NotIntegrated, None),
            Missing::AlwaysPresent => Expected::Unknown(UnknownKind::UnavailableNow, None),
        },
        (excuse, _) => {
            let reason = excuse.as_str().unwrap_or_default().chars().take(REASON_CHARS);
            let reason = Some(reason.collect::<String>()).filter(|reason| !reason.is_empty());
            Expected::Unknown(UnknownKind::UnavailableNow, reason)
        }
    }
}

fn items_of(
    entry: &DictionaryEntry,
    list: &List,
    items: &[Value],
    variables: &Object,
) -> Option<Vec<String>> {
    let mut ordered: Vec<&Value> = items.iter().collect();
    // Stable sorts, from the last rule to the first.
    for by in list.order.iter().rev() {
        let mut keyed = Vec::new();
        for item in ordered {
            keyed.push((weight(by, &item[&by.field], variables)?, item));
        }
        keyed.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        ordered = keyed.into_iter().map(|(_, item)| item).collect();
    }

    let mut values = Vec::new();
    for item in ordered.into_iter().take(list.cap.get()) {
        let is_record = !list.fields.is_empty();
        values.push(if is_record { record_of(entry, item)? } else { value_of(entry, item)? });
    }
    let over = items.len().saturating_sub(list.cap.get());
    values.extend((over > 0).then(|| format!("+{over} more")));
    Some(values)
}

fn weight(by: &Order, own: &Value, variables: &Object) -> Option<f64> {
    match (own, &by.same_as) {
        (Value::Null, _) => Some(f64::NEG_INFINITY),
        (_, Some(path)) if descend(variables, path) == Ok(own) => Some(1.0),
        (_, Some(_)) => Some(f64::NEG_INFINITY),
        (Value::String(time), None) => {
            time.parse().ok().map(|time: Timestamp| time.micros() as f64)
        }
        // Adding zero makes -0 equal to 0.
        (number, None) => number.as_f64().map(|number| number + 0.0),
    }
}

fn record_of(entry: &DictionaryEntry, item: &Value) -> Option<String> {
    item.as_object()?;
    let mut text = String::new();
    for (index, name) in entry.fields().iter().enumerate() {
        let value = if item[name].is_null() { UNKNOWN_FIELD.into() } else { spell(&item[name])? };
        text.extend([if index > 0 { "; " } else { "" }, name, " ", &value]);
    }
    entry.accepts(&text).then_some(text)
}

fn value_of(entry: &DictionaryEntry, value: &Value) -> Option<String> {
    let mut text = spell(value).filter(|text| entry.accepts(text))?;
    if let Some((end, _)) = entry.max_chars.and_then(|max| text.char_indices().nth(max.get())) {
        text.replace_range(end.., "…");
    }
    Some(text)
}

pub(super) fn spell(value: &Value) -> Option<String> {
    let scalar = |value: &Value| match value {
        Value::Bool(flag) => Some(if *flag { "yes" } else { "no" }.to_owned()),
        Value::Number(_) => Some(value.to_string()),
        other => other.as_str().map(str::to_owned),
    };
    match value.as_array().map(Vec::as_slice) {
        None => scalar(value),
        Some([]) => Some("none".to_owned()),
        Some(items) => Some(items.iter().map(scalar).collect::<Option<Vec<_>>>()?.join(", ")),
    }
}
