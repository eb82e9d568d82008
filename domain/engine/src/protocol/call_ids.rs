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

    pub fn call(&mut self, id: &mut Value) {
        let old = text_of(id).to_owned();
        let fits = (1..=self.longest).contains(&old.len()) && old.chars().all(self.is_allowed);
        let new = match fits && !self.taken.contains(&old) {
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
