//! A file from which a node starts while Postgres is away. It is encrypted with the key file's key,
//! which also shows that nobody has altered it.

use std::io;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::platform::{Error, Keyring, Result, Settings, private};
use crate::store::Database;

pub(crate) struct SavedFile {
    pub path: PathBuf,
    /// Its text's first line, with the version.
    format: &'static str,
    /// The second.
    database: String,
}

impl SavedFile {
    pub fn snapshot(settings: &Settings) -> Self {
        let path =
            settings.snapshot.file.clone().unwrap_or_else(|| settings.logs.folder.join("snapshot"));
        let database = Database::place(&settings.database) + "\n";
        Self { path, format: "promptgate-snapshot-1\n", database }
    }

    /// Apart from the snapshot, since it changes far more often.
    pub fn spend(settings: &Settings) -> Self {
        let Self { path, database, .. } = Self::snapshot(settings);
        Self { path: path.with_added_extension("spend"), format: "promptgate-spend-1\n", database }
    }

    pub fn read<T: DeserializeOwned>(&self, keys: &Keyring) -> io::Result<T> {
        let text = keys.decrypt(&std::fs::read(&self.path)?);
        let text =
            text.ok_or_else(|| io::Error::other("it was altered, or made with another key"))?;
        let text = text.strip_prefix(self.format.as_bytes());
        let text = text.ok_or_else(|| io::Error::other("another release wrote it"))?;
        let json = text.strip_prefix(self.database.as_bytes());
        Ok(serde_json::from_slice(
            json.ok_or_else(|| io::Error::other("it is of another database"))?,
        )?)
    }

    /// It appears whole or not at all, and only its owner can read it. This blocks.
    pub fn write(&self, value: &impl Serialize, keys: &Keyring) -> Result<()> {
        let write = || {
            let text =
                [self.format.as_bytes(), self.database.as_bytes(), &serde_json::to_vec(value)?]
                    .concat();
            let file = private::draft(&self.path, &keys.encrypt(&text).map_err(io::Error::other)?)?;
            io::Result::Ok(file.persist(&self.path).map(drop)?)
        };
        write().map_err(|why| {
            // The old one might bring back a version that has been stopped.
            self.remove();
            // Without the temporary name, so that the same cause is logged once.
            Error::invalid(format!("snapshot.file: cannot write {}", self.path.display()))
                .because(io::Error::from(why.kind()))
        })
    }

    pub fn remove(&self) {
        drop(std::fs::remove_file(&self.path));
    }
}
