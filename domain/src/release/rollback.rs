//! Undoing a release. The gate is not asked, so the target must have passed it before.

use engine::bundle::Registered;
use engine::input::{blank_as_none, null_as_default};
use engine::registry::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::state::ChangeSet;
use super::{
    Act, Action, Conditions, Entry, Execution, ExecutionStatus, PromptState, Reason, Refusal,
    StateChange,
};
use crate::{PromptKey, Scope, Version};

/// With no versions, it stops the running canary or else restores the ACTIVE version before.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct RollbackRequest {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub from_version: Option<Version>,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub to_version: Option<Version>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub reason: Reason,
    /// Acts at once all the same, and asks a second admin to review it afterwards.
    #[serde(default, deserialize_with = "null_as_default")]
    pub emergency: bool,
}

impl PromptState {
    pub fn rollback(&self, request: &RollbackRequest, act: &Act) -> StateChange<Execution> {
        self.roll_back_unless(None, request, act)
    }

    /// A stop in a mistyped scope would succeed, while the real one serves on.
    pub fn refuse_unknown_scope(
        &self,
        request: &RollbackRequest,
        act: &Act,
    ) -> StateChange<Execution> {
        self.roll_back_unless(Some(Refusal::UnknownScope), request, act)
    }

    fn roll_back_unless(
        &self,
        refusal: Option<Refusal>,
        request: &RollbackRequest,
        act: &Act,
    ) -> StateChange<Execution> {
        let scope = &request.registry_scope;
        let (from, to) =
            self.rollback_route(scope, request.from_version.as_ref(), request.to_version.as_ref());
        let (conditions, mut refusals) = self.examine(scope, from, to);
        refusals.extend(refusal);
        let status = match (refusals.is_empty(), request.emergency) {
            (false, _) => ExecutionStatus::Refused,
            (true, false) => ExecutionStatus::Executed,
            (true, true) => ExecutionStatus::AwaitingApproval,
        };
        let execution_key = format!("RBX-{}", act.id);

        let action = if request.emergency { Action::EmergencyStop } else { Action::Rollback };
        let entry = Entry {
            reference: execution_key.clone(),
            applied: refusals.is_empty(),
            blockers: refusals.iter().map(|refusal| refusal.with_explanation()).collect(),
            ..Entry::new(self.key(), action, act, request.reason.as_str())
        };
        let mut changes = ChangeSet::new(self, scope, entry);
        match from.zip(to).filter(|_| refusals.is_empty()) {
            Some((from, to)) => self.switch(&mut changes, scope, from, to),
            None => {
                changes.note(to, State::Active);
            }
        }
        changes.finish(Execution {
            execution_key,
            registry_scope: scope.clone(),
            prompt_key: self.key().clone(),
            made_scope: refusals.is_empty() && !self.registry.scopes().contains(scope),
            from_version: from.cloned(),
            to_version: to.cloned(),
            actor: act.actor.clone(),
            reason: request.reason.clone(),
            emergency: request.emergency,
            status,
            conditions,
            refusals,
            executed_at: act.at,
            approved_by: None,
            approved_at: None,
            rejected_by: None,
            rejected_at: None,
            review_reason: None,
        })
    }

    /// Fills in the versions that a request left out.
    pub fn rollback_route<'a>(
        &'a self,
        scope: &Scope,
        from: Option<&'a Version>,
        to: Option<&'a Version>,
    ) -> (Option<&'a Version>, Option<&'a Version>) {
        let serving = self.registry.serving(scope);
        let [active, canary] =
            [serving.active, serving.canary].map(|release| release.map(|r| &r.version));
        let from = from.or(canary.filter(|&canary| Some(canary) != to)).or(active);
        let usual = if from == active { self.registry.previous_active(scope) } else { active };
        (from, to.or(usual))
    }

    /// The version that an emergency stop would take out, if there is a way back from it.
    pub fn stoppable(&self, scope: &Scope) -> Option<&Version> {
        let (from, to) = self.rollback_route(scope, None, None);
        to.and(from).filter(|_| !self.registry.archived)
    }

    /// Evaluates every condition, so that a refusal lists all that is wrong.
    pub(super) fn examine(
        &self,
        scope: &Scope,
        from: Option<&Version>,
        to: Option<&Version>,
    ) -> (Conditions, Vec<Refusal>) {
        let registry = &self.registry;
        let serving = registry.serving(scope);
        let [source, target] =
            [from, to].map(|version| self.bundles.get(version?).map(Registered::manifest));
        let row = to.and_then(|to| {
            registry.release(scope, to).or_else(|| registry.release(&Scope::global(), to))
        });
        let active = serving.active.map(|active| &active.version);
        // Stopping a canary changes nothing for the ACTIVE version, which already reads its data.
        let keeps_active = to.is_some() && to == active;
        // Going from a canary to an older version takes the ACTIVE one out as well.
        let displaced =
            active.and_then(|active| self.bundles.get(active)).map(Registered::manifest);
        let from_canary = serving.canary.is_some_and(|canary| Some(&canary.version) == from);
        let leaving = || source.into_iter().chain(displaced.filter(|_| from_canary));

        let conditions = Conditions {
            source_executing: [serving.active, serving.canary]
                .into_iter()
                .flatten()
                .any(|r| Some(&r.version) == from),
            target_in_build: to.and_then(|to| self.bundles.get(to)?.bundle()).is_some(),
            target_declared: keeps_active
                || (source.is_some()
                    && leaving().all(|left| to.is_some_and(|to| left.may_roll_back_to(to)))),
            vocabulary_compatible: keeps_active
                || leaving().all(|left| {
                    target.map_or(left.vocabulary_version.is_none(), |t| t.understands(left))
                }),
            target_registered: row.is_some(),
            policy_set: "NOT_APPLICABLE".to_owned(),
            target_not_retired: keeps_active || row.is_none_or(|row| row.state != State::Retired),
            target_has_served: to.is_some_and(|to| registry.has_served(scope, to)),
        };
        let mut tests = vec![(conditions.source_executing, Refusal::SourceNotExecuting)];
        if to.is_some() {
            tests.extend([
                (conditions.target_in_build, Refusal::TargetNotInBuild),
                (conditions.target_declared, Refusal::TargetNotDeclared),
                (conditions.vocabulary_compatible, Refusal::VocabularyIncompatible),
                (conditions.target_registered, Refusal::TargetNotRegistered),
                (conditions.target_not_retired, Refusal::TargetRetired),
                (conditions.target_has_served, Refusal::TargetNeverActive),
                (from != to, Refusal::TargetIsSource),
            ]);
        }
        tests.extend([
            (to.is_some(), Refusal::NoEarlierRelease),
            (!registry.archived, Refusal::KeyArchived),
        ]);
        let refusals =
            tests.into_iter().filter(|(holds, _)| !holds).map(|(_, refusal)| refusal).collect();
        (conditions, refusals)
    }

    fn switch(&self, changes: &mut ChangeSet<'_>, scope: &Scope, from: &Version, to: &Version) {
        let live = self.registry.serving(scope).active.map(|active| &active.version);
        let displaced = live.filter(|&live| live != to);
        for stopped in std::iter::once(from).chain(displaced.filter(|&active| active != from)) {
            if self.registry.state(scope, stopped) != State::Retired {
                changes.set(stopped, State::Deprecated, None);
            }
            changes.end_pins(stopped);
        }
        if displaced.is_some() {
            changes.set(to, State::Active, None);
            changes.registry.extend_lineage(scope, to, true);
        }
    }
}
