//! Which prompts `evidence.hashes-only` covers. Text that was sealed by mistake cannot be taken
//! back, so an entry that names no prompt covers those that it may have meant.

use domain::PromptKey;
use strsim::osa_distance;

use super::sections::EvidenceSettings;

impl EvidenceSettings {
    pub fn keeps_hashes_only(&self, key: &PromptKey, exists: impl Fn(&PromptKey) -> bool) -> bool {
        self.hashes_only
            .iter()
            .any(|entry| entry == key || (!exists(entry) && may_mean(entry, key)))
    }
}

/// The key, a folder above it or its last name: in any case, with any punctuation, as a model's
/// or a file's name, or with a slip of the hand.
pub(super) fn may_mean(entry: &PromptKey, key: &PromptKey) -> bool {
    let letters = |text: &str| -> String {
        text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
    };
    let (entry, key) = (entry.as_str().to_lowercase(), key.as_str());
    let bare = entry.strip_prefix("prompt/").or(entry.strip_prefix("prompts/")).unwrap_or(&entry);
    let bare = letters(bare.strip_suffix(".md").unwrap_or(bare));
    let slips = if bare.chars().count() > 5 { 2 } else { 1 };
    let parts = key.match_indices(['/', '.']).flat_map(|(at, _)| [&key[..at], &key[at + 1..]]);
    parts.chain([key]).any(|part| osa_distance(&bare, &letters(part)) <= slips)
}
