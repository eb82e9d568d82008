//! Builders that several features share.

mod prompts;
mod serving;
mod world;

use std::fmt::{Debug, Display};
use std::str::FromStr;

use domain::Timestamp;
use engine::InputError;
use engine::protocol::{CallerBody, CallerRequest, Protocol};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use prompts::*;
pub use serving::*;
pub use world::*;

pub const KEY: &str = "triage";
pub const GLOBAL: &str = "PLATFORM_GLOBAL";

pub fn parse<T: FromStr<Err: Debug>>(text: &str) -> T {
    text.parse().unwrap()
}

pub fn typed<T: DeserializeOwned>(json: Value) -> T {
    serde_json::from_value(json).unwrap()
}

pub fn caller_request(protocol: Protocol, body: &Value) -> Result<CallerRequest, InputError> {
    CallerRequest::parse(CallerBody::read(protocol, &body.to_string())?)
}

pub fn noon() -> Timestamp {
    parse("2026-10-17T12:00:00Z")
}

/// The fields of `base`, with those of `extra` added or put in their place.
pub fn merged(mut base: Value, extra: Value) -> Value {
    base.as_object_mut().unwrap().extend(typed::<domain::Object>(extra));
    base
}

#[track_caller]
pub fn assert_says(message: impl Display, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "expected {part:?} in {message:?}");
}

#[track_caller]
pub fn assert_starts(message: impl Display, start: &str) {
    let message = message.to_string();
    assert!(message.starts_with(start), "expected {message:?} to start with {start:?}");
}
