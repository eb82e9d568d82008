//! Verifies an export line by line, with nothing but the public key.

use std::collections::BTreeMap;

use engine::input::from_json;
use engine::text::excerpt;
use serde::Serialize;

use super::{
    Checkpoint, Columns, ExportLine, Fact, Frontier, Leaf, Package, PublicKey, Selection,
    commitment,
};
use crate::{InputError, Timestamp};

/// Bounds the work that one wild index can cause. The checkpoint's size tells of the rest.
const LONGEST_GAP_LISTED: usize = 1000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "lowercase")]
pub enum EntryStatus {
    Intact,
    #[strum(to_string = "deleted by policy")]
    DeletedByPolicy,
    Missing,
    Altered,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EntryFinding {
    pub index: u64,
    pub package_id: Option<String>,
    #[serde(rename = "standing")]
    pub status: EntryStatus,
}

/// The counts are of the selected packages and history entries, and of any damaged leaf.
#[derive(Debug, Clone, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Verification {
    pub verified: bool,
    pub selection: Selection,
    pub checkpoint: Option<Checkpoint>,
    pub intact: u64,
    pub deleted_by_policy: u64,
    pub missing: u64,
    pub altered: u64,
    /// What is wrong with the log as a whole. With any of these, no entry can be trusted.
    pub faults: Vec<String>,
    /// Those that the given key has led to, in order.
    #[serde(skip)]
    pub later_keys: Vec<PublicKey>,
}

pub struct Verifier<F> {
    /// The one in force.
    key: PublicKey,
    since: Option<Checkpoint>,
    /// Told of each entry as soon as its status is known.
    report: F,
    tree: Frontier,
    next_index: u64,
    /// Selected leaves with no payload, until a deletion accounts for them.
    absent: BTreeMap<u64, (Option<String>, Timestamp)>,
    result: Option<Verification>,
    note: Option<String>,
}

impl<F: FnMut(EntryFinding)> Verifier<F> {
    /// `since` is an earlier checkpoint, which the log must extend.
    pub fn new(key: &PublicKey, since: Option<Checkpoint>, report: F) -> Self {
        Self {
            key: key.clone(),
            since,
            report,
            tree: Frontier::default(),
            next_index: 0,
            absent: BTreeMap::new(),
            result: None,
            note: None,
        }
    }

    /// An error means that this is no export of that key's log, or not a whole one.
    pub fn read(&mut self, line: &str) -> Result<(), InputError> {
        if line.trim().is_empty() {
            return Ok(());
        }
        match (from_json::<ExportLine>(line), self.result.is_some(), self.note.is_some()) {
            (Ok(ExportLine::Header { format, origin, selection }), false, _) => {
                self.begin(format, &origin, selection)?
            }
            (_, false, _) => {
                return Err(InputError::new("this is not a promptgate evidence export"));
            }
            (Ok(ExportLine::Entry { index, leaf, salt, payload, columns }), _, false) => {
                // Any part makes it an opening, or forged text could ride along unchecked.
                let opening = (salt.is_some() || payload.is_some() || columns.is_some())
                    .then(|| (salt.unwrap_or_default(), payload.unwrap_or_default()));
                self.entry(index, &leaf, opening, columns.as_deref());
            }
            (Ok(ExportLine::Checkpoint { note }), _, false) => self.note = Some(note),
            (Ok(_), ..) => {
                return Err(InputError::new("this line is out of place; are two exports joined?"));
            }
            (Err(fault), ..) => {
                return Err(InputError::new(format!(
                    "the export is truncated or damaged: {}",
                    fault.message
                )));
            }
        }
        Ok(())
    }

    fn begin(&mut self, format: u32, origin: &str, selection: Selection) -> Result<(), InputError> {
        if format > Selection::FORMAT {
            return Err(InputError::new(format!("format {format} needs a newer promptgate")));
        }
        if origin != self.key.origin() {
            let (origin, ours) = (excerpt(origin, 60), self.key.origin());
            return Err(InputError::new(format!(
                "this export is of another log ({origin:?}) than the key's ({ours:?})"
            )));
        }
        self.result = Some(Verification { selection, ..Verification::default() });
        Ok(())
    }

    fn entry(
        &mut self,
        index: u64,
        text: &str,
        opening: Option<(String, String)>,
        columns: Option<&Columns>,
    ) {
        for skipped in (self.next_index..index).take(LONGEST_GAP_LISTED) {
            self.found(skipped, None, EntryStatus::Missing);
        }
        let in_order = index >= self.next_index;
        self.next_index = self.next_index.max(index.saturating_add(1));
        let leaf = serde_json::from_str::<Leaf>(text).ok().filter(|_| in_order);
        // A handover that the key in force has not signed is passed over: it may be from before
        // the given key. The last checkpoint must be signed by where the others lead.
        if let Some(Fact::Key { note, .. }) = leaf.as_ref().map(|leaf| &leaf.fact)
            && let Some(next) = self.key.successor_in(note, (&self.tree).into())
        {
            self.result.get_or_insert_default().later_keys.push(next.clone());
            self.key = next;
        }
        self.tree.push(text);
        // An earlier tree is a prefix of this one exactly if the roots meet at its size.
        if self
            .since
            .is_some_and(|since| since.size == self.tree.size() && since.root != self.tree.root())
        {
            self.fault("the log was rewritten: it does not extend the earlier checkpoint");
        }

        let Some(leaf) = leaf else {
            return self.found(index, None, EntryStatus::Altered);
        };
        let package_id = leaf.package_id().map(str::to_owned);
        match (opening, &leaf.fact) {
            (Some((salt, payload)), _) => {
                let intact = leaf.opens_with(&salt, &payload, columns);
                self.found(
                    index,
                    package_id,
                    if intact { EntryStatus::Intact } else { EntryStatus::Altered },
                );
            }
            (None, Fact::Deletion { of, up_to, .. }) => {
                for &deleted in of {
                    let Some((package_id, at)) = self.absent.remove(&deleted) else { continue };
                    // No policy deletes history, or a package that had not expired.
                    let due = package_id.is_some() && up_to.is_none_or(|up_to| at <= up_to);
                    let status =
                        if due { EntryStatus::DeletedByPolicy } else { EntryStatus::Missing };
                    self.found(deleted, package_id, status);
                }
            }
            (None, _)
                if self.result.as_ref().is_some_and(|result| result.selection.includes(&leaf)) =>
            {
                self.absent.insert(index, (package_id, leaf.at));
            }
            (None, _) => {}
        }
    }

    pub fn finish(mut self) -> Result<Verification, InputError> {
        let truncated =
            || InputError::new("the export is empty or truncated: it does not end in a checkpoint");
        let checkpoint = self.key.open(&self.note.take().ok_or_else(truncated)?);
        for (index, (package_id, _)) in std::mem::take(&mut self.absent) {
            self.found(index, package_id, EntryStatus::Missing);
        }
        let size = self.tree.size();
        match checkpoint {
            None => self.fault("the checkpoint is not signed by this key"),
            Some(signed) if signed.size != size => {
                self.fault(&format!(
                    "the checkpoint covers {} entries, but there are {size}",
                    signed.size
                ));
            }
            Some(signed) if signed.root != self.tree.root() => {
                self.fault("entries were altered or reordered: they do not give the signed root")
            }
            Some(_) => {}
        }
        if let Some(since) = self.since.filter(|since| since.size > size) {
            self.fault(&format!(
                "the log was cut: it had {} entries at the earlier checkpoint, and has {size}",
                since.size
            ));
        }
        let result = self.result.ok_or_else(truncated)?;
        let verified = result.faults.is_empty() && result.missing + result.altered == 0;
        Ok(Verification { verified, checkpoint, ..result })
    }

    fn found(&mut self, index: u64, package_id: Option<String>, status: EntryStatus) {
        let result = self.result.get_or_insert_default();
        *match status {
            EntryStatus::Intact => &mut result.intact,
            EntryStatus::DeletedByPolicy => &mut result.deleted_by_policy,
            EntryStatus::Missing => &mut result.missing,
            EntryStatus::Altered => &mut result.altered,
        } += 1;
        (self.report)(EntryFinding { index, package_id, status });
    }

    fn fault(&mut self, what: &str) {
        self.result.get_or_insert_default().faults.push(what.to_owned());
    }
}

impl Leaf {
    /// Whether this is the payload that the leaf commits to, indexed as it should be.
    pub fn opens_with(&self, salt: &str, payload: &str, columns: Option<&Columns>) -> bool {
        let indexed_rightly = || {
            serde_json::from_str::<Package>(payload)
                .is_ok_and(|package| Some(&package.columns()) == columns)
        };
        // With a line break in the salt, the start of a payload could be passed off as salt.
        !salt.contains('\n')
            && self.commitment() == Some(commitment(salt, payload))
            && (!matches!(self.fact, Fact::Package { .. }) || indexed_rightly())
    }
}
