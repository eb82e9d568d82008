//! The secret that signs the log, pins and request ids. It lives outside the database, and every node on
//! one database must hold the same one.

use std::io::{self, Write as _};
use std::path::Path;

use domain::Digest;

use super::private;
use super::random::random_bytes;

const FORMAT: &str = "promptgate-key-1:";

pub(crate) struct Secret(pub [u8; 32]);

impl Secret {
    /// A value that is the same on every node and reveals nothing of the secret.
    pub fn derive(&self, purpose: &str) -> Digest {
        Digest::of_joined(&[purpose, ":", &hex::encode(self.0)])
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        hex::decode(text.trim().strip_prefix(FORMAT)?).ok()?.try_into().ok().map(Self)
    }

    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        let folder = path.parent().unwrap_or(Path::new("."));
        private::file(path, &[])?;
        let secret = Self(random_bytes());
        // A temporary file is readable by its owner alone, and appears whole or not at all.
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        writeln!(file, "{FORMAT}{}", hex::encode(secret.0))?;
        file.as_file().sync_all()?;
        file.persist_noclobber(path)?;
        Ok(secret)
    }
}
