//! A caller's JSON, read but for its messages' texts.

use std::fmt;

use serde::Deserializer;
use serde::de::{DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::Protocol;
use crate::input::{from_json, visit_json};
use crate::prompt::UnreadText;
use crate::{InputError, Object};

/// A role, a content, and perhaps calls or a call's id.
const USUAL_FIELDS: usize = 3;

#[derive(Debug)]
pub struct CallerBody {
    pub(super) protocol: Protocol,
    pub(super) fields: Object,
    /// For each message, the `content` that was left empty in it.
    pub(super) unread: Vec<Option<UnreadText>>,
}

impl CallerBody {
    /// Fails only for what is no JSON object.
    pub fn read(protocol: Protocol, json: &str) -> Result<Self, InputError> {
        match visit_json(json, BodyReader(protocol, json)) {
            Some(body) => Ok(body),
            // This names the fault, or reads what is rare: a BOM, or an escape in a key.
            None => Ok(Self { protocol, fields: from_json(json)?, unread: Vec::new() }),
        }
    }
}

/// Each holds the whole body, to see what comes next.
struct BodyReader<'de>(Protocol, &'de str);
struct TurnsReader<'de>(&'de str);
struct TurnReader<'de>(&'de str);

impl<'de> Visitor<'de> for BodyReader<'de> {
    type Value = CallerBody;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a request")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<CallerBody, A::Error> {
        let (Self(protocol, json), mut fields, mut unread) = (self, Object::new(), Vec::new());
        while let Some(name) = entries.next_key::<&str>()? {
            let is_turns = name == protocol.spec().turns_field;
            // Of a field that is given twice, the last counts.
            unread.retain(|_| !is_turns);
            let value = if is_turns && value_of(name, json).starts_with('[') {
                let turns;
                (turns, unread) = entries.next_value_seed(TurnsReader(json))?;
                turns.into()
            } else {
                entries.next_value()?
            };
            fields.insert(name.to_owned(), value);
        }
        Ok(CallerBody { protocol, fields, unread })
    }
}

impl<'de> Visitor<'de> for TurnsReader<'de> {
    type Value = (Vec<Value>, Vec<Option<UnreadText>>);

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of messages")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut turns: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| turns.next_element_seed(TurnReader(self.0)).transpose()).collect()
    }
}

impl<'de> Visitor<'de> for TurnReader<'de> {
    type Value = (Value, Option<UnreadText>);

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a message")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Self::Value, A::Error> {
        let (mut fields, mut unread) = (Object::with_capacity(USUAL_FIELDS), None);
        while let Some(name) = entries.next_key::<&str>()? {
            if name == "content" {
                unread = UnreadText::at_start_of(value_of(name, self.0));
            }
            let value = match unread {
                Some(_) if name == "content" => entries.next_value().map(|IgnoredAny| "".into())?,
                _ => entries.next_value()?,
            };
            fields.insert(name.to_owned(), value);
        }
        Ok((fields.into(), unread))
    }
}

/// The JSON from this field's value on. `name` is a slice of it. serde itself cannot look ahead.
fn value_of<'a>(name: &str, json: &'a str) -> &'a str {
    let end = name.as_bytes().last().and_then(|last| json.as_bytes().element_offset(last));
    let after = end.and_then(|end| json.get(end + 1..)?.split_once(':'));
    after.map_or("", |(_, value)| value.trim_start())
}

impl<'de> DeserializeSeed<'de> for TurnsReader<'de> {
    type Value = <Self as Visitor<'de>>::Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_seq(self)
    }
}

impl<'de> DeserializeSeed<'de> for TurnReader<'de> {
    type Value = <Self as Visitor<'de>>::Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_map(self)
    }
}
