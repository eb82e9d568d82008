//! How much traffic a SHADOW release sees.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Act, Action, Dossier, Entry, Outcome, Reason, Registry, Release, Share, State};
use crate::input::null_as_default;
use crate::{InputError, PromptKey, Scope, Version};

/// A release's own limits. What is None is left to the settings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShadowLimits {
    pub sample_percent: Option<Share>,
    pub daily_call_cap: Option<u32>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ShadowRequest {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    pub sample_percent: Option<Share>,
    pub daily_call_cap: Option<u32>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub reason: Reason,
}

impl Registry {
    /// The scope's own shadow or, while it follows the global scope, that one's.
    pub fn shadow(&self, scope: &Scope) -> Option<&Release> {
        let inherited = || {
            let follows = self.holder(scope, State::Active).is_none();
            let global = self.holder(&Scope::global(), State::Shadow);
            global.filter(|shadow| follows && !self.has_taken_out(scope, &shadow.version))
        };
        self.holder(scope, State::Shadow).or_else(inherited)
    }
}

impl Dossier {
    /// Replaces both limits of a release that is in SHADOW.
    pub fn limit_shadow(
        &self,
        request: &ShadowRequest,
        act: &Act,
    ) -> Result<Outcome<()>, InputError> {
        let (scope, version) = (&request.registry_scope, &request.prompt_version);
        if self.registry.state(scope, version) != State::Shadow {
            return Err(InputError::new(format!("{version} is not in SHADOW in {scope}")));
        }
        let limits = ShadowLimits {
            sample_percent: request.sample_percent,
            daily_call_cap: request.daily_call_cap,
        };
        let mut registry = self.registry.clone();
        registry.release_mut(scope, version, act.at).shadow = limits;
        let entry = Entry {
            registry_scope: Some(scope.clone()),
            prompt_version: Some(version.clone()),
            shadow: Some(limits),
            ..Entry::new(self.key(), Action::LimitShadow, act, request.reason.as_str())
        };
        Ok(Outcome { answer: (), registry, entries: vec![entry], proposals: Vec::new() })
    }
}

impl std::fmt::Display for ShadowLimits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let share =
            self.sample_percent.map_or("the default share".to_owned(), |share| share.to_string());
        let cap = self
            .daily_call_cap
            .map_or("the default cap".to_owned(), |cap| format!("{cap} calls a day"));
        write!(f, "{share}, up to {cap}")
    }
}
