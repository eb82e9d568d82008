//! Ties a database to the key file that it was first started with.

use std::path::Path;
use std::{fmt, fs, io};

use super::database::Database;
use super::meta;
use crate::platform::{Error, Result, Secret, private};

const FINGERPRINT: &str = "key-fingerprint";

impl Secret {
    /// Reads the file, making it if the database is new, and checks that the two belong together.
    pub async fn load(path: &Path, database: &Database) -> Result<Self> {
        let fault = |cause: &dyn fmt::Display| {
            Error::invalid(format!("{} (key-file): {cause}", path.display()))
        };
        let mut tx = database.write(FINGERPRINT).await?;
        let known = meta::get(&mut tx, FINGERPRINT).await?;
        let secret = match fs::read_to_string(path) {
            Ok(text) => {
                let secret =
                    Self::parse(&text).ok_or_else(|| fault(&"this is not a promptgate key"))?;
                private::file(path, &[]).map_err(|error| fault(&error))?;
                secret
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(fault(&error)),
            Err(_) if known.is_some() => {
                return Err(fault(
                    &"the file is missing; copy the one that this database was first started with",
                ));
            }
            Err(_) => Self::create(path).map_err(|error| fault(&error))?,
        };

        let fingerprint = secret.derive(FINGERPRINT).to_string();
        match known {
            Some(known) if known == fingerprint => {}
            Some(_) => {
                return Err(fault(
                    &"this database was first started with another key; every node needs that one",
                ));
            }
            None => meta::set(&mut tx, FINGERPRINT, &fingerprint).await?,
        }
        tx.commit().await?;
        Ok(secret)
    }

    pub async fn is_known_to(database: &Database) -> Result<bool> {
        match meta::get(&mut database.read().await?, FINGERPRINT).await {
            // It has not even the table.
            Err(error) if error.code == "INTERNAL" => Ok(false),
            found => Ok(found?.is_some()),
        }
    }
}
