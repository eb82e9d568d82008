#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod access;
mod authoring;
mod bundle;
mod digits;
mod durations;
mod evaluation;
mod evidence;
mod fuzz;
mod import;
mod inspection;
mod langfuse;
mod limits;
mod names;
mod prompt;
mod quality;
mod release;
mod rollout;
mod runtime;
mod support;
mod webhook;
