//! Taking a canary out of traffic without ending it.

use engine::registry::{Canary, State};

use super::state::ChangeSet;
use super::{Act, Action, Entry, PromptState, StateChange};
use crate::{Scope, Version};

impl PromptState {
    /// Its requests go to the live version, pinned ones too. Any move to CANARY resumes it.
    pub fn pause(&self, scope: &Scope, version: &Version, why: &str, act: &Act) -> StateChange<()> {
        let mut changes =
            ChangeSet::new(self, scope, Entry::new(self.key(), Action::Pause, act, why));
        let running = self.registry.release(scope, version).and_then(|it| it.canary.clone());
        if let Some(canary) = running.filter(|canary| !canary.paused) {
            changes.set(version, State::Canary, Some(Canary { paused: true, ..canary }));
            changes.end_pins(version);
        }
        changes.finish(())
    }
}
