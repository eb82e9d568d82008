//! The options of every command, and the workspace that they name.

use std::path::PathBuf;

use clap::Args;
use server::platform::settings::Sources;

use crate::failure::Result;
use crate::workspace::Workspace;

#[derive(Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Options {
    /// Print the result as JSON; for a server command, the API's own answer
    #[arg(long, global = true)]
    pub json: bool,
    /// The settings file, whose folder is the workspace [default: the nearest promptgate.yaml]
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

impl Options {
    pub fn workspace(&self) -> Result<Workspace> {
        self.workspace_with([])
    }

    /// `flags` are settings keys, each with the value that the command line gave it, if any.
    pub fn workspace_with<const N: usize>(
        &self,
        flags: [(&str, Option<String>); N],
    ) -> Result<Workspace> {
        let variables = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        let sources = Sources {
            file: None,
            environment: variables.collect(),
            flags: flags
                .into_iter()
                .filter_map(|(key, value)| Some((key.to_owned(), value?)))
                .collect(),
        };
        self.open(sources)
    }

    /// The workspace by its own files, so that no variable can change a result.
    pub fn workspace_as_committed(&self) -> Result<Workspace> {
        self.open(Sources::default())
    }

    fn open(&self, sources: Sources) -> Result<Workspace> {
        let here = std::env::current_dir()?;
        Ok(Workspace::open(&here, self.settings_file().as_deref(), sources)?)
    }

    pub fn settings_file(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| Workspace::find_settings(&std::env::current_dir().ok()?))
    }
}
