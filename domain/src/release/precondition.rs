//! What a change was decided on, and which later acts make that decision stale.

use engine::registry::State;

use super::{Action, Entry};
use crate::{Scope, Version};

#[derive(Debug, Clone, Copy)]
pub enum Precondition<'a> {
    /// A move or a limit rests on its version's release, and on which versions serve.
    Release(&'a Scope, &'a Version),
    /// A rollback rests on which versions serve. A canary that has grown is as much to be stopped.
    Serving(&'a Scope),
    Archive,
    Cases,
    Policy,
}

impl Precondition<'_> {
    pub fn is_changed_by(self, entry: &Entry) -> bool {
        let reaches = |scope: &Scope| {
            entry.registry_scope.as_ref().is_some_and(|it| it == scope || it.is_global())
        };
        let states = entry.previous_release_status.zip(entry.target_release_status);
        let reroutes = entry.action != Action::Register
            && states.is_some_and(|(from, to): (State, State)| {
                from != to && (from.serves() || to.serves())
            });
        let archives = matches!(entry.action, Action::Archive | Action::Restore);
        entry.applied
            && match self {
                Self::Release(scope, version) => {
                    let is_own = entry.prompt_version.as_ref() == Some(version);
                    archives || (reaches(scope) && (reroutes || is_own))
                }
                Self::Serving(scope) => archives || (reaches(scope) && reroutes),
                Self::Archive => archives || reroutes,
                Self::Cases => entry.action == Action::ChangeSuite,
                Self::Policy => {
                    let is_asked =
                        entry.action == Action::Propose && entry.prompt_version.is_none();
                    entry.action == Action::ChangePolicy || is_asked
                }
            }
    }
}
