use std::path::PathBuf;

use clap::Args;
use server::Clock;
use server::store::{Database, back_up};

use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output::{self, say};

#[derive(Args)]
pub struct BackupArgs {
    /// A folder that does not exist yet [default: data/backups/<the time>, in the workspace]
    #[arg(long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Leave the key file out, so that the folder tells nothing to whoever gets it
    #[arg(long)]
    without_key: bool,
    /// sqlite://PATH or postgres://... [default: the settings']
    #[arg(long, value_name = "URL")]
    database: Option<String>,
}

impl BackupArgs {
    pub async fn run(self, options: &Options) -> Result {
        let workspace = options.workspace_with([("database", self.database)])?;
        let (settings, now) = (&workspace.settings, Clock::system().now());
        if let Some(file) = Database::missing_file(&settings.database) {
            return Err(Failure::bad_input(format!("there is no database at {}", file.display())));
        }
        let name = now.to_string().replace(':', "-");
        let folder = self.out.unwrap_or_else(|| workspace.root().join("data/backups").join(name));
        let backup = back_up(settings, &folder, !self.without_key, now).await?;
        if options.json {
            output::json(&serde_json::json!({ "folder": folder, "backup": backup }));
        } else {
            let (database, folder) = (backup.database, folder.display());
            match backup.key_file {
                Some(key) => say!(
                    "Wrote {database} and {key} to {folder}. Keep them as secret as the server."
                ),
                None => say!("Wrote {database} to {folder}. It opens only with the key file."),
            }
        }
        Ok(Exit::Done)
    }
}
