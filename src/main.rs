//! The `promptgate` binary: the command line, the wiring of server and console, and the demo.

mod cli;
mod client;
mod commands;
mod demo;
mod examples;
mod excerpt;
mod failure;
mod output;
mod starters;

use std::process::ExitCode;

use clap::FromArgMatches as _;

use crate::cli::Cli;

/// A request makes hundreds of small allocations, many of them freed on another thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[tokio::main]
async fn main() -> ExitCode {
    let parsed = Cli::from_arg_matches(&Cli::described().get_matches());
    let Cli { command, options } = parsed.unwrap_or_else(|error| error.exit());
    command.run(&options).await.unwrap_or_else(|failure| failure.report(&options)).into()
}
