//! The files of `migrations/`, embedded. Their names and checksums are those that sqlx records.

use include_dir::{Dir, File, include_dir};
use sqlx::SqlSafeStr as _;
use sqlx::migrate::{Migration, MigrationType, Migrator};

use crate::platform::{Error, Result};

static SQLITE: Dir = include_dir!("$CARGO_MANIFEST_DIR/../migrations/sqlite");
static POSTGRES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../migrations/postgres");

pub fn sqlite() -> Result<Migrator> {
    migrator(&SQLITE)
}

pub fn postgres() -> Result<Migrator> {
    migrator(&POSTGRES)
}

fn migrator(folder: &'static Dir) -> Result<Migrator> {
    let migrations: Option<_> = folder.files().map(migration).collect();
    let misnamed = || Error::internal(anyhow::anyhow!("a migration is not named NUMBER_NAME.sql"));
    migrations.map(Migrator::with_migrations).ok_or_else(misnamed)
}

fn migration(file: &'static File) -> Option<Migration> {
    let (version, name) = file.path().to_str()?.strip_suffix(".sql")?.split_once('_')?;
    let (name, sql) = (name.replace('_', " "), file.contents_utf8()?.into_sql_str());
    Some(Migration::new(version.parse().ok()?, name.into(), MigrationType::Simple, sql, false))
}
