//! The command line, the workspace's files, the wiring of server and console, and the demo.

mod cli;
mod client;
mod commands;
mod demo;
mod examples;
mod failure;
mod options;
mod output;
mod report;
mod sample;
mod starters;
pub mod workspace;

use std::process::ExitCode;

use clap::FromArgMatches as _;

use cli::Cli;

/// Runs the command that the process was started with.
pub async fn run() -> ExitCode {
    let parsed = Cli::from_arg_matches(&Cli::described().get_matches());
    let Cli { command, options } = parsed.unwrap_or_else(|error| error.exit());
    command.run(&options).await.unwrap_or_else(|failure| failure.report(&options)).into()
}
