//! Reading what was typed into a form. A refusal names the field by its label.

use std::fmt::Display;
use std::str::FromStr;

use domain::Timestamp;
use server::{Error, Result};

pub fn field<T: FromStr<Err: Display>>(label: &str, text: &str) -> Result<T> {
    text.parse().map_err(|error| Error::invalid(format!("{label}: {error}")))
}

pub fn optional<T: FromStr<Err: Display>>(label: &str, text: &str) -> Result<Option<T>> {
    Some(text.trim()).filter(|text| !text.is_empty()).map(|text| field(label, text)).transpose()
}

/// The start of the second that a `datetime-local` field names, read as UTC.
pub fn since(label: &str, text: &str) -> Result<Option<Timestamp>> {
    moment(label, text, ["", "Z", ":00Z"])
}

/// The end of that second, so that a time copied from a list includes that very entry.
pub fn until(label: &str, text: &str) -> Result<Option<Timestamp>> {
    moment(label, text, ["", ".999999Z", ":00.999999Z"])
}

fn moment(label: &str, text: &str, endings: [&str; 3]) -> Result<Option<Timestamp>> {
    match endings.iter().find_map(|ending| format!("{text}{ending}").parse().ok()) {
        None if !text.is_empty() => Err(Error::invalid(t!("expected-a-time-such-as", label))),
        time => Ok(time),
    }
}

/// A time as such a field holds it.
pub fn as_typed(at: Timestamp) -> String {
    at.readable().trim_end_matches(" UTC").replace(' ', "T")
}
