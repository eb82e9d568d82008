//! How much traffic a SHADOW release sees.

use engine::input::null_as_default;
use engine::registry::{ShadowLimits, Share, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Act, Action, Entry, PromptState, Reason, StateChange};
use crate::{InputError, PromptKey, Scope, Version};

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

impl PromptState {
    /// Replaces both limits of a release that is in SHADOW.
    pub fn limit_shadow(
        &self,
        request: &ShadowRequest,
        act: &Act,
    ) -> Result<StateChange<()>, InputError> {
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
        Ok(StateChange { answer: (), registry, entries: vec![entry], proposals: Vec::new() })
    }
}
