//! The binary as a user runs it, and the console on top of the server.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails, fails its test")]

mod cli_local;
mod cli_server;
mod console;
mod permissions;
mod sessions;
mod support;
