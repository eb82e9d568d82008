//! The secret that signs the log, pins and request ids. It lives outside the database, and every node on
//! one database must hold the same one.

use std::io::{self, Write as _};
use std::path::Path;
use std::{fmt, fs};

use domain::Digest;

use crate::random::random_bytes;
use crate::store::{Database, meta};
use crate::{Error, Result};

const FORMAT: &str = "promptgate-key-1:";
const FINGERPRINT: &str = "key-fingerprint";

pub(crate) struct Secret(pub [u8; 32]);

impl Secret {
    /// Reads the file, making it if the database is new, and checks that the two belong together.
    pub async fn load(path: &Path, database: &Database) -> Result<Self> {
        let fault = |cause: &dyn fmt::Display| {
            Error::invalid(format!("{} (key-file): {cause}", path.display()))
        };
        let mut tx = database.write(FINGERPRINT).await?;
        let known = meta::get(&mut tx, FINGERPRINT).await?;
        let secret = match fs::read_to_string(path) {
            Ok(text) => Self::parse(&text).ok_or_else(|| fault(&"this is not a promptgate key"))?,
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

    /// A value that is the same on every node and reveals nothing of the secret.
    pub fn derive(&self, purpose: &str) -> Digest {
        Digest::of_joined(&[purpose, ":", &hex::encode(self.0)])
    }

    fn parse(text: &str) -> Option<Self> {
        hex::decode(text.trim().strip_prefix(FORMAT)?).ok()?.try_into().ok().map(Self)
    }

    fn create(path: &Path) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        fs::create_dir_all(folder)?;
        let secret = Self(random_bytes());
        // A temporary file is readable by its owner alone, and appears whole or not at all.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{FORMAT}{}", hex::encode(secret.0))?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        Ok(secret)
    }
}
