//! The rules of evaluation, evidence, release and rollout, on top of the engine.
//!
//! Nothing here is async, or touches a database, a file, a clock or a source of randomness.
//! Callers pass the time and any random bytes in.

pub mod access;
pub mod evaluation;
pub mod evidence;
pub mod inspection;
pub mod language;
pub mod push;
pub mod quality;
pub mod release;
pub mod rollout;
pub mod usage;
pub mod webhook;

pub use engine::{
    Digest, FileName, InputError, InvalidName, Limits, Object, PromptKey, Scope, ShortHash,
    Timestamp, UserName, Version, parse_duration,
};
