//! A scope that has an ACTIVE version of its own goes back to following the global scope.

use engine::registry::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::state::ChangeSet;
use super::{Act, Action, Entry, PromptState, Reason, StateChange};
use crate::{InputError, PromptKey, Scope};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct FollowRequest {
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub reason: Reason,
}

impl PromptState {
    /// The global version has passed the gate. What would keep it out of this scope refuses this too.
    pub fn follow(
        &self,
        request: &FollowRequest,
        act: &Act,
    ) -> Result<StateChange<()>, InputError> {
        let (scope, registry) = (&request.registry_scope, &self.registry);
        let refusal = |why: String| Err(InputError::new(why));
        let own = registry.holder(scope, State::Active).filter(|_| !scope.is_global());
        let Some(own) = own.map(|release| &release.version) else {
            return refusal(format!("{scope} has no ACTIVE version of its own to give up"));
        };
        let Some(live) = registry.holder(&Scope::global(), State::Active).map(|it| &it.version)
        else {
            return refusal("nothing is ACTIVE in the global scope".to_owned());
        };
        if let Some(canary) = registry.holder(scope, State::Canary) {
            return refusal(format!("{} is a canary in {scope}; end that first", canary.version));
        }
        let is_stopped = self.tested(live).is_some_and(|it| self.stop_of(it.bundle_hash).is_some());
        if own != live && (is_stopped || registry.state(scope, live) == State::Retired) {
            return refusal(format!("{live} is retired in {scope}, or was stopped by the guard"));
        }
        if own != live && self.needs_second_admin(scope, State::Active) {
            return refusal(format!(
                "the policy asks for a second approver, so release {live} in {scope} first"
            ));
        }

        let entry = Entry::new(self.key(), Action::Follow, act, request.reason.as_str());
        let mut changes = ChangeSet::new(self, scope, entry);
        changes.set(own, State::Available, None);
        if registry.has_taken_out(scope, live) {
            changes.set(live, State::Available, None);
        }
        changes.registry.lineages.remove(scope);
        Ok(changes.finish(()))
    }
}
