//! A copy of the database at one instant, beside the key without which it does not open.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::process::Command;

use domain::Timestamp;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde::Serialize;
use sqlx::SqlitePool;
use url::Url;

use super::database::Database;
use super::query::to_body;
use crate::platform::{Error, Result, Settings, private};

const FORMAT: u32 = 1;

/// Also written into the folder, as `backup.json`.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Backup {
    pub format: u32,
    pub taken_at: Timestamp,
    pub taken_by_version: &'static str,
    /// The files' names.
    pub database: &'static str,
    /// None if it was left out.
    pub key_file: Option<&'static str>,
}

/// The folder appears whole or not at all, and only its owner can enter it. Git ignores it.
pub async fn back_up(
    settings: &Settings,
    folder: &Path,
    with_key: bool,
    now: Timestamp,
) -> Result<Backup> {
    let unwritable = |error: io::Error| Error::invalid(format!("{}: {error}", folder.display()));
    let folder = std::path::absolute(folder).map_err(unwritable)?;
    let Some(parent) = folder.parent().filter(|_| !folder.exists()) else {
        return Err(Error::invalid(format!("{} exists; name a new folder", folder.display())));
    };
    let database = Database::open_as_it_is(&settings.database).await?;
    // Loading would make a key for a database that has none.
    if !database.has_keys().await? {
        return Err(failed("no server has started on this database"));
    }
    if !with_key && !database.is_encrypted().await? {
        return Err(failed(
            "the database is not encrypted yet, so --without-key would hide nothing",
        ));
    }
    let database = database.unlocked(&settings.key_file).await?;

    // On Postgres, this may be the first thing in the workspace's `data/`.
    if let Some(data) = parent.parent().filter(|_| parent.ends_with("data/backups")) {
        private::folder(data).map_err(unwritable)?;
    }
    fs::create_dir_all(parent).map_err(unwritable)?;
    let mut draft = tempfile::Builder::new();
    #[cfg(unix)]
    draft.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let draft = draft.prefix("unfinished-backup-").tempdir_in(parent).map_err(unwritable)?;
    private::ignore(draft.path(), "*");
    let within = |name: &str| draft.path().join(name);
    let readers = database.sqlite_readers();
    let backup = Backup {
        format: FORMAT,
        taken_at: now,
        taken_by_version: env!("CARGO_PKG_VERSION"),
        database: if readers.is_some() { "promptgate.db" } else { "promptgate.dump" },
        key_file: with_key.then_some("signing.key"),
    };
    match readers {
        Some(readers) => copy_sqlite(readers, &within(backup.database)).await?,
        None => dump_postgres(&settings.database, &within(backup.database))?,
    }
    database.close().await;

    let about = to_body(&backup)? + "\n";
    let finish = || {
        if let Some(name) = backup.key_file {
            fs::copy(&settings.key_file, within(name))?;
        }
        fs::write(within("backup.json"), about)?;
        for file in fs::read_dir(draft.path())? {
            let file = file?.path();
            private::tighten(&file, true);
            File::open(file)?.sync_all()?;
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
    let (url, password) = for_libpq(Url::parse(url).map_err(failed)?);
    let mut command = Command::new("pg_dump");
    command.args(["--format=custom", "--no-password", "--dbname", &url, "--file"]).arg(file);
    command.envs(password.map(|password| ("PGPASSWORD", password)));
    let ran = command.output().map_err(|error| {
        failed(format!("cannot run pg_dump, which comes with Postgres's client: {error}"))
    })?;
    if ran.status.success() {
        Ok(())
    } else {
        Err(failed(String::from_utf8_lossy(&ran.stderr).trim()))
    }
}

/// The password apart, since every process list shows an argument. sqlx has parameters and
/// spellings of its own, which libpq refuses.
fn for_libpq(mut url: Url) -> (String, Option<String>) {
    let mut password =
        url.password().map(|it| percent_decode_str(it).decode_utf8_lossy().into_owned());
    let mut kept = Vec::new();
    for (name, value) in url.query_pairs() {
        let name = match name.as_ref() {
            "ssl-ca" => "sslrootcert".to_owned(),
            name if name.starts_with("ssl-") => name.replace('-', ""),
            name => name.to_owned(),
        };
        if name == "password" {
            password = Some(value.into_owned());
        } else if !name.contains(['-', '[']) {
            kept.push(format!("{name}={}", utf8_percent_encode(&value, NON_ALPHANUMERIC)));
        }
    }
    let _ = url.set_password(None);
    url.set_query(Some(kept.join("&").as_str()).filter(|query| !query.is_empty()));
    (url.into(), password)
}

fn failed(cause: impl std::fmt::Display) -> Error {
    Error::unprocessable("BACKUP_FAILED", format!("no backup was made: {cause}"))
}
