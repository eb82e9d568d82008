//! The `promptgate` binary: the command line, the wiring of server and console, and the demo.

mod cli;
mod client;
mod commands;
mod demo;
mod failure;
mod output;
mod starters;

use std::process::ExitCode;

use clap::Parser as _;

#[tokio::main]
async fn main() -> ExitCode {
    let cli::Cli { command, options } = cli::Cli::parse();
    command.run(&options).await.unwrap_or_else(failure::Failure::report).into()
}
