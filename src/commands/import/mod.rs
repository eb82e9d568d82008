//! Brings in what other tools made. No import overwrites a file or releases a version.

mod files;
mod importer;
mod langfuse;
mod langfuse_server;
mod promptfoo;

use clap::Subcommand;

use crate::failure::Result;
use crate::options::Options;

#[derive(Subcommand)]
pub enum ImportCommand {
    /// Write a prompt file for each Markdown or text file in a folder
    Folder(files::Folder),
    /// Write a prompt file for each .prompty file
    Prompty(files::Prompty),
    /// Write every prompt of a Langfuse project, and freeze each of its versions
    Langfuse(langfuse::Langfuse),
    /// Record promptfoo's results for a version, if they are of that very text
    Promptfoo(promptfoo::Promptfoo),
}

impl ImportCommand {
    pub async fn run(self, options: &Options) -> Result {
        match self {
            Self::Folder(command) => command.run(options),
            Self::Prompty(command) => command.run(options),
            Self::Langfuse(command) => command.run(options).await,
            Self::Promptfoo(command) => command.run(options).await,
        }
    }
}
