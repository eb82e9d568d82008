#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail its test")]

mod access;
mod bundle;
mod evaluation;
mod evidence;
mod inspection;
mod names;
mod prompt;
mod release;
mod runtime;
mod support;
mod webhook;
