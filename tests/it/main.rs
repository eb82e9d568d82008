//! The binary as a user runs it, and the console on top of the server.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails, fails its test")]

mod admin;
mod approvals;
mod assemble;
mod cli_local;
mod cli_server;
mod console;
mod drift;
mod evaluation;
mod evidence;
mod help;
mod import;
mod permissions;
mod sessions;
mod skills;
mod slips;
mod starters;
mod support;
