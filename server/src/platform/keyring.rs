//! The keys, which live outside the database. The key file has one line for each generation,
//! oldest first, and each line's secret gives one key for each purpose.
//!
//! The keys that sign the log and encrypt text are replaced by a rotation. Those for ids stay the
//! first generation's, since a user whose hash had changed could no longer be found or erased.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU16, Ordering};

use arc_swap::ArcSwap;
use domain::Digest;
use domain::evidence::LogKey;
use engine::select::Signer;

use super::cipher::Cipher;
use super::error::{Error, Result};
use super::private;
use super::random::random_bytes;

const FORMAT: &str = "promptgate-key-1:";

struct Secret([u8; 32]);

pub(crate) struct Generation {
    /// It reveals nothing of the secret.
    pub fingerprint: Digest,
    pub signing: LogKey,
    pub(super) encryption: Cipher,
}

pub(crate) struct Keyring {
    path: PathBuf,
    first: Secret,
    pub(super) index: Cipher,
    /// The file's. The last may not be in force yet.
    generations: ArcSwap<Vec<Arc<Generation>>>,
    /// The number, from 1, of the generation that encrypts.
    in_force: AtomicU16,
}

impl Secret {
    fn derive(&self, purpose: &str) -> Digest {
        Digest::of_joined(&[purpose, ":", &hex::encode(self.0)])
    }

    fn new_line() -> String {
        format!("{FORMAT}{}\n", hex::encode(random_bytes::<32>()))
    }

    /// At least one.
    fn read_all(path: &Path) -> io::Result<Vec<Self>> {
        let text = fs::read_to_string(path)?;
        let parse =
            |line: &str| hex::decode(line.strip_prefix(FORMAT)?).ok()?.try_into().ok().map(Self);
        let all: Option<Vec<Self>> = text.split_whitespace().map(parse).collect();
        all.filter(|all| !all.is_empty())
            .ok_or_else(|| io::Error::other("this is not a promptgate key"))
    }
}

fn generations(secrets: &[Secret]) -> io::Result<Vec<Arc<Generation>>> {
    let first = LogKey::new(&secrets[0].0);
    let generation = |secret: &Secret| {
        Ok(Arc::new(Generation {
            fingerprint: secret.derive("key-fingerprint"),
            signing: first.successor(&secret.0),
            encryption: Cipher::new(secret.derive("encryption"))?,
        }))
    };
    secrets.iter().map(generation).collect()
}

impl Keyring {
    pub(crate) fn read(path: &Path) -> io::Result<Self> {
        let mut secrets = Secret::read_all(path)?;
        let generations = ArcSwap::from_pointee(generations(&secrets)?);
        let first = secrets.swap_remove(0);
        let index = Cipher::new(first.derive("index"))?;
        Ok(Self { path: path.to_owned(), first, index, generations, in_force: 1.into() })
    }

    pub(crate) fn create(path: &Path) -> io::Result<Self> {
        private::draft(path, Secret::new_line().as_bytes())?.persist_noclobber(path)?;
        Self::read(path)
    }

    /// Takes in what the file has gained. A key that is in force is never let go.
    pub(crate) fn reload(&self) -> Result<()> {
        let read = Secret::read_all(&self.path).and_then(|secrets| generations(&secrets));
        let read = read.map_err(|error| self.fault(error))?;
        let found: Vec<Digest> = read.iter().map(|it| it.fingerprint).collect();
        if !found.starts_with(&self.fingerprints()[..usize::from(self.in_force())]) {
            return Err(self.fault("it no longer has the keys that are in force"));
        }
        self.generations.store(Arc::new(read));
        Ok(())
    }

    /// Appends, so that the file keeps its owner whoever runs this.
    pub(crate) fn add_generation(&self) -> Result<()> {
        let append = || {
            let gap = if fs::read(&self.path)?.ends_with(b"\n") { "" } else { "\n" };
            let mut file = File::options().append(true).open(&self.path)?;
            file.write_all([gap, &Secret::new_line()].concat().as_bytes())?;
            file.sync_all()
        };
        append().map_err(|error| self.fault(format_args!("cannot add a key: {error}")))?;
        self.reload()
    }

    pub(crate) fn fingerprints(&self) -> Vec<Digest> {
        self.generations.load().iter().map(|it| it.fingerprint).collect()
    }

    pub(crate) fn generation(&self, number: u16) -> Option<Arc<Generation>> {
        self.generations.load().get(usize::from(number.checked_sub(1)?)).cloned()
    }

    /// A node that was away during a rotation may not have read its file since.
    pub(crate) fn require(&self, number: u16) -> Result<Arc<Generation>> {
        let found =
            self.generation(number).or_else(|| self.reload().ok().and(self.generation(number)));
        found.ok_or_else(|| {
            Error::internal(self.fault(format_args!("it lacks generation {number}")))
        })
    }

    pub(crate) fn in_force(&self) -> u16 {
        self.in_force.load(Ordering::Relaxed)
    }

    pub(crate) fn put_in_force(&self, number: u16) {
        self.in_force.store(number, Ordering::Relaxed);
    }

    /// A value that is the same on every node for good, and reveals nothing of any key.
    pub(crate) fn derive(&self, purpose: &str) -> Digest {
        self.first.derive(purpose)
    }

    /// For pins and request ids.
    pub(crate) fn signer(&self) -> Signer {
        Signer::new(&self.first.0)
    }

    fn fault(&self, cause: impl std::fmt::Display) -> Error {
        key_file_fault(&self.path, cause)
    }
}

pub(crate) fn key_file_fault(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("{} (key-file): {cause}", path.display()))
}
