use clap::Subcommand;
use serde_json::json;
use server::Clock;
use server::features::keys::{KeyGeneration, Keys};
use server::store::Database;

use super::access::OnDatabase;
use crate::failure::{Exit, Failure, Result};
use crate::options::Options;
use crate::output;

#[derive(Subcommand)]
pub enum KeyCommand {
    /// List the generations in the key file
    List(OnDatabase),
    /// Add a generation, which signs and encrypts from now on, and log that
    Rotate(OnDatabase),
}

impl KeyCommand {
    pub async fn run(self, options: &Options) -> Result {
        let generations = match self {
            Self::List(on) => open(on, options).await?.generations().await?,
            Self::Rotate(on) => {
                let generations = open(on, options).await?.rotate(None).await?;
                output::note("Back the key file up now: an earlier copy cannot read new text.");
                generations
            }
        };
        if options.json {
            output::json(&json!({ "generations": generations }));
        } else {
            let row = |KeyGeneration { generation, id, status, public_key, since }| {
                let since = since.map(|at| at.readable()).unwrap_or_default();
                [generation.to_string(), id, status.to_string(), since, public_key]
            };
            output::table(
                ["GENERATION", "ID", "STATUS", "SINCE", "PUBLIC KEY"],
                generations.into_iter().map(row),
            );
        }
        Ok(Exit::Done)
    }
}

async fn open(on: OnDatabase, options: &Options) -> Result<Keys> {
    let settings = on.settings(options)?;
    let unused = || {
        Failure::bad_input(
            "no server has started on this database; run this in the server's workspace",
        )
    };
    if Database::missing_file(&settings.database).is_some() {
        return Err(unused());
    }
    let database = Database::open_as_it_is(&settings.database).await?;
    if !database.has_keys().await? {
        return Err(unused());
    }
    if !database.is_encrypted().await? {
        return Err(Failure::bad_input(
            "the database is of an earlier release; start the server on it first",
        ));
    }
    Ok(Keys::new(database.unlocked(&settings.key_file).await?, Clock::system()))
}
