//! A copy of the database at one instant, beside the key without which it does not open.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use domain::Timestamp;
use serde::Serialize;
use sqlx::SqlitePool;
use url::Url;

use super::{Database, to_body};
use crate::key_file::Secret;
use crate::{Error, Result, Settings};

const FORMAT: u32 = 1;

/// Also written into the folder, as `backup.json`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub format: u32,
    pub taken_at: Timestamp,
    pub taken_by_version: &'static str,
    /// The names of the two files.
    pub database: &'static str,
    pub key_file: &'static str,
}

/// The folder appears whole or not at all, and only its owner can enter it.
pub async fn back_up(settings: &Settings, folder: &Path, now: Timestamp) -> Result<Backup> {
    let unwritable = |error: io::Error| Error::invalid(format!("{}: {error}", folder.display()));
    let folder = std::path::absolute(folder).map_err(unwritable)?;
    let Some(parent) = folder.parent().filter(|_| !folder.exists()) else {
        return Err(Error::invalid(format!("{} exists; name a new folder", folder.display())));
    };
    let database = Database::open_as_it_is(&settings.database).await?;
    Secret::load(&settings.key_file, &database).await.map_err(|error| match error.code {
        "INTERNAL" => failed("promptgate has never used this database").because(error),
        _ => error,
    })?;

    fs::create_dir_all(parent).map_err(unwritable)?;
    let mut draft = tempfile::Builder::new();
    #[cfg(unix)]
    draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let draft = draft.tempdir_in(parent).map_err(unwritable)?;
    let within = |name: &str| draft.path().join(name);
    let readers = database.sqlite_readers();
    let backup = Backup {
        format: FORMAT,
        taken_at: now,
        taken_by_version: env!("CARGO_PKG_VERSION"),
        database: if readers.is_some() { "promptgate.db" } else { "promptgate.dump" },
        key_file: "signing.key",
    };
    match readers {
        Some(readers) => copy_sqlite(readers, &within(backup.database)).await?,
        None => dump_postgres(&settings.database, &within(backup.database))?,
    }
    database.close().await;

    let about = to_body(&backup)? + "\n";
    let finish = || {
        fs::copy(&settings.key_file, within(backup.key_file))?;
        fs::write(within("backup.json"), about)?;
        for file in fs::read_dir(draft.path())? {
            File::open(file?.path())?.sync_all()?;
        }
        fs::rename(draft.path(), &folder)
    };
    finish().map_err(unwritable)?;
    Ok(backup)
}

/// It reads one snapshot, so writers carry on meanwhile.
async fn copy_sqlite(readers: &SqlitePool, file: &Path) -> Result<()> {
    let copied = sqlx::query("VACUUM INTO $1").bind(file.to_string_lossy()).execute(readers).await;
    copied.map(drop).map_err(failed)
}

fn dump_postgres(url: &str, file: &Path) -> Result<()> {
    let (mut url, mut command) = (Url::parse(url).map_err(failed)?, Command::new("pg_dump"));
    // An argument would show the password in every process list.
    let (passwords, others): (Vec<_>, Vec<_>) =
        url.query_pairs().into_owned().partition(|(name, _)| name == "password");
    let in_address = url
        .password()
        .map(|it| percent_encoding::percent_decode_str(it).decode_utf8_lossy().into_owned());
    command.envs(
        in_address
            .into_iter()
            .chain(passwords.into_iter().map(|(_, it)| it))
            .map(|it| ("PGPASSWORD", it)),
    );
    let _ = url.set_password(None);
    let encoded = |text: &str| {
        percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
    };
    let others: Vec<_> =
        others.iter().map(|(name, value)| format!("{name}={}", encoded(value))).collect();
    url.set_query(Some(others.join("&").as_str()).filter(|query| !query.is_empty()));

    command
        .args(["--format=custom", "--no-password", "--dbname", url.as_str(), "--file"])
        .arg(file);
    let ran = command.output().map_err(|error| {
        failed(format!("cannot run pg_dump, which comes with Postgres's client: {error}"))
    })?;
    if ran.status.success() {
        Ok(())
    } else {
        Err(failed(String::from_utf8_lossy(&ran.stderr).trim()))
    }
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unprocessable("BACKUP_FAILED", format!("no backup was made: {cause}"))
}
