use serde::{Deserialize, Serialize};

use super::dossier::Changes;
use super::gate::Gate;
use super::{
    Act, Action, Blocker, Canary, Check, Dossier, Entry, GateState, Outcome, Reason, Share, State,
    Targeting, UnknownVersion,
};
use crate::input::null_as_default;
use crate::{PromptKey, Scope, Timestamp, Version};

/// Unknown fields are refused: a misspelt `canaryPercent` would otherwise mean all traffic.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct TransitionRequest {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    pub target_release_status: State,
    #[serde(default, deserialize_with = "null_as_default")]
    pub rationale: Reason,
    /// None means all of the traffic.
    pub canary_percent: Option<Share>,
    /// None keeps the list of a canary that is being resized.
    pub canary_tenants: Option<Targeting>,
    pub canary_resource_families: Option<Targeting>,
    /// Asks the gate, and changes and records nothing.
    #[serde(default)]
    pub dry_run: bool,
}

impl TransitionRequest {
    /// A move in the global scope, with nothing else said.
    pub fn new(prompt_key: PromptKey, prompt_version: Version, target: State) -> Self {
        Self {
            registry_scope: Scope::global(),
            prompt_key,
            prompt_version,
            target_release_status: target,
            rationale: Reason::default(),
            canary_percent: None,
            canary_tenants: None,
            canary_resource_families: None,
            dry_run: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Receipt {
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    pub previous_release_status: State,
    pub target_release_status: State,
    pub applied: bool,
    pub gate_state: GateState,
    pub blockers: Vec<Blocker>,
    pub canary: Option<Canary>,
    /// The ACTIVE version that the move displaces.
    pub superseded: Option<Version>,
    /// Scopes that follow the global one but had stopped this version. They keep the old one.
    pub held_back: Vec<Scope>,
    pub dry_run: bool,
    pub recorded_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TransitionError {
    #[error(transparent)]
    UnknownVersion(#[from] UnknownVersion),
    #[error("canary settings go with the target CANARY, not {0}")]
    NotACanary(State),
}

impl Dossier {
    pub fn transition(
        &self,
        request: &TransitionRequest,
        act: &Act,
    ) -> Result<Outcome<Receipt>, TransitionError> {
        let (scope, version) = (&request.registry_scope, &request.prompt_version);
        let target = request.target_release_status;
        let registered = self.version(version)?;
        let canary = self.requested_canary(request, act)?;

        let gate = Gate::new(self, scope, registered);
        let checks =
            gate.checks(target, canary.as_ref().map_or(Share::NONE, |canary| canary.percent));
        let blockers: Vec<Blocker> = checks.iter().filter_map(Check::blocker).collect();
        let gate_state = GateState::of(gate.current, target, &blockers);
        let live = self.registry.serving(scope).active.map(|release| &release.version);
        let superseded =
            live.filter(|&live| target == State::Active && blockers.is_empty() && live != version);
        let receipt = Receipt {
            registry_scope: scope.clone(),
            prompt_key: self.key().clone(),
            prompt_version: version.clone(),
            previous_release_status: gate.current,
            target_release_status: target,
            applied: blockers.is_empty() && !request.dry_run,
            gate_state,
            blockers,
            canary,
            superseded: superseded.cloned(),
            held_back: superseded
                .filter(|_| scope.is_global())
                .map_or_else(Vec::new, |_| self.registry.followers_against(version)),
            dry_run: request.dry_run,
            recorded_at: act.at,
        };

        let entry = Entry {
            applied: receipt.applied,
            gate_state: Some(gate_state),
            blockers: receipt.blockers.iter().map(ToString::to_string).collect(),
            ..Entry::new(self.key(), Action::Transition, act, request.rationale.as_str())
        };
        let mut changes = Changes::new(self, scope, entry);
        let evaluation = gate.evidence.map(|evidence| evidence.evaluation_reference);
        if receipt.applied {
            apply(&mut changes, &receipt, evaluation);
            if target == State::Active {
                changes.registry.baseline.get_or_insert(registered.manifest().bundle_hash);
            }
        } else if !request.dry_run {
            changes.cite(evaluation);
            changes.note(Some(version), target).canary.clone_from(&receipt.canary);
        }
        Ok(changes.finish(receipt.clone()))
    }

    fn requested_canary(
        &self,
        request: &TransitionRequest,
        act: &Act,
    ) -> Result<Option<Canary>, TransitionError> {
        let (tenants, families) = (&request.canary_tenants, &request.canary_resource_families);
        if request.target_release_status != State::Canary {
            let narrowed =
                [tenants, families].into_iter().flatten().any(|list| !list.is_everyone());
            let partial = request.canary_percent.is_some_and(|share| share != Share::ALL);
            return if narrowed || partial {
                Err(TransitionError::NotACanary(request.target_release_status))
            } else {
                Ok(None)
            };
        }
        let release = self.registry.release(&request.registry_scope, &request.prompt_version);
        let running = release.and_then(|release| release.canary.as_ref());
        Ok(Some(Canary {
            percent: request.canary_percent.unwrap_or(Share::ALL),
            tenants: tenants.as_ref().or(running.map(|c| &c.tenants)).cloned().unwrap_or_default(),
            resource_families: families
                .as_ref()
                .or(running.map(|c| &c.resource_families))
                .cloned()
                .unwrap_or_default(),
            salt: running.map_or(&act.id, |canary| &canary.salt).clone(),
        }))
    }
}

fn apply<'a>(changes: &mut Changes<'a>, receipt: &'a Receipt, evaluation: Option<String>) {
    // First, while the lineage that they inherit does not have the new version yet.
    for (scope, old) in
        receipt.held_back.iter().filter_map(|scope| Some((scope, receipt.superseded.as_ref()?)))
    {
        changes.enter(scope);
        changes.set(old, State::Active, None).action = Action::HoldBack;
        changes.registry.extend_lineage(scope, old, false);
    }
    changes.enter(&receipt.registry_scope);
    let (scope, version) = (&receipt.registry_scope, &receipt.prompt_version);
    // An inherited version may have been retired in this scope, and then stays so.
    let displaced = receipt
        .superseded
        .as_ref()
        .filter(|&old| changes.registry.state(scope, old) != State::Retired);
    if let Some(displaced) = displaced {
        let entry = changes.set(displaced, State::Deprecated, None);
        entry.action = Action::Supersede;
        entry.gate_state = Some(GateState::Superseded);
    }
    changes.cite(evaluation);
    changes.set(version, receipt.target_release_status, receipt.canary.clone());
    match receipt.target_release_status {
        State::Active => changes.registry.extend_lineage(scope, version, false),
        State::Deprecated | State::Retired => changes.end_pins(version),
        State::Available | State::Shadow | State::Canary => {}
    }
}
