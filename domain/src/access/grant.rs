//! Which prompts and scopes an editor or a releaser has.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{InputError, PromptKey, Scope};

/// The default is every prompt in every scope, without users' text.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Grant {
    /// The prompts whose keys start with one of these. Empty means all.
    pub key_prefixes: Vec<KeyPrefix>,
    /// Where moves may be made or asked for, and users' text read. Empty means everywhere.
    pub scopes: Vec<Scope>,
    /// Evidence, pairs to review, and the comments of scores.
    pub read_text: bool,
    /// Here a releaser may do only what an editor may.
    pub ask_only: bool,
}

#[derive(Debug, Clone, PartialEq, Eq, derive_more::Display, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct KeyPrefix(String);

/// What a list may show a caller. The default is nothing.
#[derive(Debug, Clone)]
pub enum Reach {
    Everything,
    Granted(Vec<Grant>),
}

impl Grant {
    pub const MOST: usize = 50;

    pub fn has_key(&self, key: &PromptKey) -> bool {
        let starts = |prefix: &KeyPrefix| key.as_str().starts_with(prefix.as_str());
        self.key_prefixes.is_empty() || self.key_prefixes.iter().any(starts)
    }

    pub fn has_scope(&self, scope: &Scope) -> bool {
        self.scopes.is_empty() || self.scopes.contains(scope)
    }

    /// Each is a condition in the SQL of every list.
    pub fn check_size(all: &[Self]) -> Result<(), InputError> {
        let parts: usize = all.iter().map(|it| it.key_prefixes.len() + it.scopes.len()).sum();
        if all.len().max(parts / 4) <= Self::MOST {
            return Ok(());
        }
        let (grants, parts) = (Self::MOST, 4 * Self::MOST);
        Err(InputError::new(format!("at most {grants} grants, with {parts} prefixes and scopes")))
    }

    pub fn describe_all(all: &[Self]) -> String {
        let each: Vec<String> = all.iter().map(ToString::to_string).collect();
        if each.is_empty() { "no prompt".to_owned() } else { each.join("; ") }
    }
}

impl fmt::Display for Grant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keys: Vec<String> = self.key_prefixes.iter().map(|it| format!("{it}*")).collect();
        f.write_str(&if keys.is_empty() { "all prompts".to_owned() } else { keys.join(", ") })?;
        if !self.scopes.is_empty() {
            write!(
                f,
                " in {}",
                self.scopes.iter().map(Scope::as_str).collect::<Vec<_>>().join(", ")
            )?;
        }
        f.write_str(if self.read_text { ", with users' text" } else { "" })?;
        f.write_str(if self.ask_only { ", asking only" } else { "" })
    }
}

impl KeyPrefix {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for KeyPrefix {
    type Error = InputError;

    /// A blank one, as from an unset variable, must not grant everything.
    fn try_from(text: String) -> Result<Self, InputError> {
        let prefix = text.trim().strip_suffix('*').unwrap_or(text.trim());
        let is_key = |text: &str| text.parse::<PromptKey>().is_ok_and(|key| key.as_str() == text);
        if !prefix.is_empty() && (is_key(prefix) || is_key(&format!("{prefix}x"))) {
            return Ok(Self(prefix.to_owned()));
        }
        Err(InputError::new(
            "expected the start of a prompt's key, such as `support/`; give none for all",
        ))
    }
}

impl std::str::FromStr for KeyPrefix {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        text.to_owned().try_into()
    }
}

impl Default for Reach {
    fn default() -> Self {
        Self::Granted(Vec::new())
    }
}

impl Reach {
    /// For figures that add all scopes up.
    pub fn in_every_scope(mut self) -> Self {
        if let Self::Granted(grants) = &mut self {
            grants.retain(|grant| grant.scopes.is_empty());
        }
        self
    }
}
