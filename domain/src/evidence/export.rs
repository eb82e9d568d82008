//! An export: a header, every leaf of the log, and a checkpoint, as JSON Lines.
//!
//! Only the selected leaves bring their payloads. The others are there so that a verifier can
//! see that nothing selected was left out, and can compare with any earlier checkpoint.

use std::collections::BTreeSet;
use std::fmt;

use engine::text::quoted_list;
use serde::{Deserialize, Serialize};

use super::{Columns, Fact, Leaf};
use crate::{PromptKey, Timestamp};

const REQUESTS_NAMED: usize = 10;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum ExportLine {
    Header {
        format: u32,
        origin: String,
        selection: Selection,
    },
    Entry {
        index: u64,
        /// Text, because its exact bytes are what is hashed. So is `payload`.
        leaf: String,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        salt: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        payload: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        columns: Option<Box<Columns>>,
    },
    Checkpoint {
        note: String,
    },
}

/// Which leaves bring their payloads. Each test can be made on the leaf alone.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Selection {
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
    pub prompt_key: Option<PromptKey>,
    pub request_keys: Option<Vec<String>>,
    /// What a search by user, tenant, scope, version or stage found, since no leaf names those.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub package_ids: Option<BTreeSet<String>>,
}

impl Selection {
    /// Of an export. Older ones are read too.
    pub const FORMAT: u32 = 3;

    pub fn includes(&self, leaf: &Leaf) -> bool {
        let (key, request) = match &leaf.fact {
            Fact::Package { prompt_key, request_key, .. } => (prompt_key, Some(request_key)),
            Fact::History { prompt_key, .. } => (prompt_key, None),
            _ => return false,
        };
        let is_listed =
            |ids: &BTreeSet<String>| leaf.package_id().is_some_and(|id| ids.contains(id));
        self.package_ids.as_ref().is_none_or(is_listed)
            && self.from.is_none_or(|from| from <= leaf.at)
            && self.to.is_none_or(|to| leaf.at <= to)
            && self.prompt_key.as_ref().is_none_or(|wanted| wanted == key)
            && self
                .request_keys
                .as_ref()
                .is_none_or(|wanted| request.is_some_and(|request| wanted.contains(request)))
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.prompt_key.as_ref().map(|key| format!("prompt {key}")),
            self.request_keys.as_deref().map(requests),
            self.package_ids.as_ref().map(|ids| format!("{} chosen package(s)", ids.len())),
            self.from.map(|from| format!("from {}", from.readable())),
            self.to.map(|to| format!("to {}", to.readable())),
        ];
        let parts: Vec<String> = parts.into_iter().flatten().collect();
        f.write_str(&if parts.is_empty() { "everything".to_owned() } else { parts.join(", ") })
    }
}

fn requests(keys: &[String]) -> String {
    let named = keys.iter().take(REQUESTS_NAMED).map(|key| key.escape_debug().to_string());
    match (quoted_list(named), keys.len().saturating_sub(REQUESTS_NAMED)) {
        (named, 0) => format!("request {named}"),
        (named, more) => format!("request {named} and {more} more"),
    }
}
