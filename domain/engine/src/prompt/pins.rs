//! The ratchet: a short hash of everything that people edit, kept where a review sees it change.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::input::from_json;
use crate::text::{as_authored, trim};
use crate::{Digest, InputError, ShortHash};

/// One pinned thing, as it stands in the workspace.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Pin {
    pub name: String,
    pub hash: ShortHash,
    /// Relative to the workspace.
    pub file: String,
    /// Which part of the file it is, in words.
    pub part: String,
}

impl Pin {
    /// The words in upper case and joined by `_`, which also stands for every other sign.
    pub fn name(words: &[&str]) -> String {
        words.join("_").to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_")
    }

    /// The hash of a whole file, which a BOM, CRLF or a last newline does not change.
    pub fn hash_file(text: &str) -> ShortHash {
        Digest::of(trim(&as_authored(text))).short()
    }
}

/// What `pins.json` holds. It is sorted by name, so that two branches' changes merge.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Pinned(pub BTreeMap<String, ShortHash>);

impl Pinned {
    pub fn parse(text: &str) -> Result<Self, InputError> {
        from_json(text).map(Self)
    }
}

/// The pins that a workspace's files give now.
#[derive(Debug, Clone, Default)]
pub struct LivePins(BTreeMap<String, Pin>);

impl LivePins {
    /// Refuses a second pin of one name, behind which an edit of the first could hide.
    pub fn add(&mut self, pin: Pin) -> Result<(), InputError> {
        if let Some(first) = self.0.get(&pin.name) {
            let message = format!(
                "{} would be pinned as {}, and so is {} of {}; rename one of them",
                pin.part, pin.name, first.part, first.file
            );
            return Err(InputError::new(message).in_file(pin.file));
        }
        self.0.insert(pin.name.clone(), pin);
        Ok(())
    }

    pub fn iter(&self) -> impl Iterator<Item = &Pin> {
        self.0.values()
    }

    pub fn to_pinned(&self) -> Pinned {
        Pinned(self.iter().map(|pin| (pin.name.clone(), pin.hash)).collect())
    }

    /// Walks both sides, so that neither an unpinned prompt nor a deleted one passes.
    pub fn drift_from(&self, pinned: &Pinned) -> Vec<Drift> {
        let edited = self.iter().filter_map(|pin| {
            let before = pinned.0.get(&pin.name).copied();
            (before != Some(pin.hash)).then(|| Drift {
                kind: if before.is_some() { DriftKind::Changed } else { DriftKind::New },
                name: pin.name.clone(),
                pinned: before,
                now: Some(pin.hash),
                file: Some(pin.file.clone()),
            })
        });
        let gone = pinned.0.iter().filter(|(name, _)| !self.0.contains_key(*name));
        let vanished = gone.map(|(name, hash)| Drift {
            kind: DriftKind::Vanished,
            name: name.clone(),
            pinned: Some(*hash),
            now: None,
            file: None,
        });
        let mut drift: Vec<Drift> = edited.chain(vanished).collect();
        drift.sort_by_key(|entry| entry.kind);
        drift
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display, Serialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum DriftKind {
    Changed,
    New,
    Vanished,
}

/// One name on which `pins.json` and the files disagree.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Drift {
    pub kind: DriftKind,
    pub name: String,
    pub pinned: Option<ShortHash>,
    pub now: Option<ShortHash>,
    pub file: Option<String>,
}
