//! A folder of JSON Lines files that never outgrows its size: the oldest files make way.
//!
//! Files are opened for each batch and only appended to, so they may be moved or deleted at
//! any time.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::PathBuf;
use std::time::SystemTime;

use anyhow::Context as _;
use domain::Timestamp;
use serde::Serialize;

/// The `v` of every line. It rises when a field goes or changes its meaning.
pub(super) const FORMAT: u32 = 1;

/// A file is set aside at this fraction of the whole, so that making way loses little.
const PARTS: u64 = 8;

pub(super) fn unix_seconds(time: Timestamp) -> f64 {
    time.micros() as f64 / 1e6
}

pub(super) struct Journal {
    folder: PathBuf,
    max_bytes: u64,
    /// What may be written before the folder is measured again.
    room: u64,
    /// By the name of the file.
    unwritten: HashMap<String, Vec<u8>>,
}

impl Journal {
    pub fn new(folder: PathBuf, max_bytes: u64) -> Self {
        Self { folder, max_bytes, room: 0, unwritten: HashMap::new() }
    }

    pub fn append(&mut self, name: String, line: &impl Serialize) -> anyhow::Result<()> {
        let part = self.part();
        let lines = self.unwritten.entry(name).or_default();
        serde_json::to_writer(&mut *lines, line)?;
        lines.push(b'\n');
        if lines.len() as u64 >= part { self.flush() } else { Ok(()) }
    }

    /// Lines that cannot be written are lost, so that a full disk does not fill the memory too.
    pub fn flush(&mut self) -> anyhow::Result<()> {
        let unwritten = std::mem::take(&mut self.unwritten);
        let outcomes = unwritten.iter().map(|(name, lines)| self.write(name, lines));
        let outcome = outcomes.fold(Ok(()), Result::and);
        outcome.with_context(|| format!("cannot write in {}", self.folder.display()))
    }

    fn part(&self) -> u64 {
        self.max_bytes / PARTS
    }

    fn write(&mut self, name: &str, lines: &[u8]) -> io::Result<()> {
        if !self.folder.is_dir() {
            fs::create_dir(&self.folder)?;
        }
        let size = lines.len() as u64;
        if size > self.room {
            self.make_room(size.max(self.part()))?;
        }
        self.room -= size;

        let path = self.folder.join(format!("{name}.jsonl"));
        let mut file = File::options().create(true).append(true).open(&path)?;
        let before = file.metadata()?.len();
        // Half a line would also spoil the one after it.
        file.write_all(lines).inspect_err(|_| drop(file.set_len(before)))?;
        drop(file);
        if before + size >= self.part() {
            let last = self.files()?.iter().filter_map(JournalFile::number).max().unwrap_or(0);
            fs::rename(path, self.folder.join(format!("{name}~{}.jsonl", last + 1)))?;
        }
        Ok(())
    }

    fn make_room(&mut self, needed: u64) -> io::Result<()> {
        let mut files = self.files()?;
        // File times are coarse. Among equals, one that was never set aside is the newest.
        files.sort_by_key(|file| (file.modified, file.number().unwrap_or(u64::MAX)));
        let mut total: u64 = files.iter().map(|file| file.size).sum();
        for file in files {
            if total + needed > self.max_bytes {
                fs::remove_file(&file.path)?;
                total -= file.size;
            }
        }
        self.room = needed;
        Ok(())
    }

    fn files(&self) -> io::Result<Vec<JournalFile>> {
        let mut files = Vec::new();
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            let (path, about) = (entry.path(), entry.metadata()?);
            if about.is_file() && path.extension().is_some_and(|kind| kind == "jsonl") {
                files.push(JournalFile { path, size: about.len(), modified: about.modified()? });
            }
        }
        Ok(files)
    }
}

struct JournalFile {
    path: PathBuf,
    size: u64,
    modified: SystemTime,
}

impl JournalFile {
    /// Of a file that was set aside. No prompt key holds a `~`.
    fn number(&self) -> Option<u64> {
        self.path.file_stem()?.to_str()?.rsplit_once('~')?.1.parse().ok()
    }
}
