//! The binary as a user runs it, and the console on top of the server.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails, fails its test")]

mod admin;
mod approvals;
mod assemble;
#[path = "../../server/tests/it/support/assertions.rs"]
mod assertions;
mod cli_local;
mod cli_server;
mod console;
mod drift;
mod evaluation;
mod evidence;
#[path = "../../server/tests/it/support/fixtures.rs"]
#[expect(dead_code, reason = "the server's own tests use the rest")]
mod fixtures;
mod grants;
mod help;
mod import;
mod layers;
mod permissions;
mod private;
mod sessions;
mod ship;
mod skills;
mod slips;
mod snippets;
mod starters;
mod support;
mod translations;
mod workspace;
