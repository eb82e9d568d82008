//! The scopes that exist, and those in which the gate is open.

use domain::Scope;
use engine::registry::Release;
use engine::text::quoted_list;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Settings;
use super::sections::section;
use crate::platform::error::{Error, Result};

section!(ScopeSettings {
    /// With `open`, any runnable version goes live at once, and nothing there counts elsewhere.
    gate: GateMode = GateMode::Closed,
});

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GateMode {
    #[serde(alias = "CLOSED")]
    Closed,
    #[serde(alias = "OPEN")]
    Open,
}

impl Settings {
    pub fn is_open(&self, scope: &Scope) -> bool {
        self.scopes.get(scope).and_then(Option::as_ref).is_some_and(|it| it.gate == GateMode::Open)
    }

    /// Whether what happens in a scope says anything of a release in another, which it follows.
    pub fn counts_for(&self, scope: &Scope, release: &Release) -> bool {
        release.scope == *scope || !self.is_open(scope)
    }

    pub fn open_scopes(&self) -> Vec<Scope> {
        self.scopes.keys().filter(|scope| self.is_open(scope)).cloned().collect()
    }

    /// A misspelt scope would follow the global one, and so serve production's version unnoticed.
    pub fn require_scope(&self, scope: &Scope) -> Result<()> {
        if self.scopes.is_empty() || scope.is_global() || self.scopes.contains_key(scope) {
            return Ok(());
        }
        let known = quoted_list(self.scopes.keys().chain([&Scope::global()]).map(Scope::as_str));
        Err(Error::unprocessable(
            "UNKNOWN_SCOPE",
            format!("there is no scope {scope}; the settings have {known}"),
        ))
    }
}
