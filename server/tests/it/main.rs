//! The server as its callers meet it: real nodes, real HTTP, and either database.

#![expect(clippy::unwrap_used, reason = "a helper that cannot do its part fails the test")]

mod access;
mod admin;
mod authoring;
mod bundle;
mod evaluation;
mod evidence;
mod inspection;
mod langfuse;
mod protocols;
mod quality;
mod reference;
mod release;
mod rollout;
mod runtime;
mod settings;
mod start;
mod support;
mod telemetry;
mod webhook;
