//! Gives other providers' tool calls ids that this one takes, and each result its call's.

use std::collections::{HashMap, HashSet, VecDeque};

use serde_json::Value;

use super::json::text_of;
use crate::Digest;

/// To be shown a conversation's calls and results in their order. An id gets the same new one in
/// every later turn, so the provider's cache stays warm.
pub(super) struct CallIds {
    longest: usize,
    is_allowed: fn(char) -> bool,
    taken: HashSet<String>,
    /// By the old id, the calls that wait for a result. Some models give all their calls the same.
    waiting: HashMap<String, VecDeque<String>>,
}

impl CallIds {
    pub fn new(longest: usize, is_allowed: fn(char) -> bool) -> Self {
        Self { longest, is_allowed, taken: HashSet::new(), waiting: HashMap::new() }
    }

    fn fits(&self, id: &str) -> bool {
        (1..=self.longest).contains(&id.len()) && id.chars().all(self.is_allowed)
    }

    /// Whether a conversation with these calls would stay as it is.
    pub fn all_fit<'a>(&self, mut ids: impl Iterator<Item = &'a Value>) -> bool {
        let mut seen = HashSet::new();
        ids.all(|id| self.fits(text_of(id)) && seen.insert(text_of(id)))
    }

    pub fn call(&mut self, id: &mut Value) {
        let old = text_of(id).to_owned();
        let new = match self.fits(&old) && !self.taken.contains(&old) {
            true => old.clone(),
            false => format!("call_{:.24}", Digest::of(format!("{} {old}", self.taken.len()))),
        };
        self.taken.insert(new.clone());
        self.waiting.entry(old).or_default().push_back(new.clone());
        *id = new.into();
    }

    /// One that answers no call is left for the provider to refuse.
    pub fn result(&mut self, id: Option<&mut Value>) {
        let Some(id) = id else { return };
        if let Some(new) = self.waiting.get_mut(text_of(id)).and_then(VecDeque::pop_front) {
            *id = new.into();
        }
    }
}
