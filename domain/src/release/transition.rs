use engine::input::null_as_default;
use engine::registry::{Assign, Canary, Share, State, Targeting};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::authorization::{Authority, Authorization, GatedMove};
use super::gate::Gate;
use super::plan::PlanError;
use super::state::ChangeSet;
use super::{
    Act, Action, Blocker, BlockerCode, Entry, GateState, PromptState, Reason, RestedOn,
    StateChange, UnknownVersion,
};
use crate::{PromptKey, Scope, Timestamp, Version};

/// Unknown fields are refused: a misspelt `canaryPercent` would otherwise mean all traffic.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct TransitionRequest {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    pub target_release_status: State,
    #[serde(default, deserialize_with = "null_as_default")]
    pub rationale: Reason,
    /// None means all of the traffic or, for a canary that grows, its first step.
    pub canary_percent: Option<Share>,
    /// None keeps the list of a canary that is being resized.
    pub canary_tenants: Option<Targeting>,
    pub canary_resource_families: Option<Targeting>,
    /// True has the guard grow the canary, and false runs it unwatched. With None it is watched,
    /// and grows only if it did.
    pub guard: Option<bool>,
    /// Has the guard watch the canary and no longer grow it.
    #[serde(default, deserialize_with = "null_as_default")]
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub hold: bool,
    /// What the guard draws. None follows the running rollout, or else the policy.
    pub assign: Option<Assign>,
    /// If the gate blocks the move, asks a second admin to waive the blockers.
    #[serde(default, deserialize_with = "null_as_default")]
    pub waive: bool,
    /// Waives the blockers, and any second approver, at once. The review comes afterwards.
    #[serde(default, deserialize_with = "null_as_default")]
    pub emergency: bool,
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
            guard: None,
            hold: false,
            assign: None,
            waive: false,
            emergency: false,
            dry_run: false,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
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
    /// The blockers that the move is let past.
    pub waived: Vec<BlockerCode>,
    /// Its key in the approval queue: where it waits or, after an emergency, its review does.
    pub execution_key: Option<String>,
    pub canary: Option<Canary>,
    #[serde(default)]
    pub rested_on: RestedOn,
    /// The ACTIVE version that the move displaces.
    pub superseded: Option<Version>,
    /// Scopes that follow the global one but had stopped this version. They keep the old one.
    pub held_back: Vec<Scope>,
    /// Why the gateway cannot serve this version, though the render route can.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub render_only: Option<String>,
    pub dry_run: bool,
    pub recorded_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum TransitionError {
    #[error(transparent)]
    UnknownVersion(#[from] UnknownVersion),
    #[error("canary settings go with the target CANARY, not {0}")]
    NotACanary(State),
    #[error("a waiver must give its reason")]
    NoReason,
    #[error(transparent)]
    Guard(#[from] PlanError),
}

impl PromptState {
    pub fn transition(
        &self,
        request: &TransitionRequest,
        act: &Act,
    ) -> Result<StateChange<Receipt>, TransitionError> {
        self.attempt(request, act, Authority::Own)
    }

    /// For someone who may not move traffic: a move that the gate lets through waits in the queue.
    pub fn ask(
        &self,
        request: &TransitionRequest,
        act: &Act,
    ) -> Result<StateChange<Receipt>, TransitionError> {
        self.attempt(
            &TransitionRequest { emergency: false, ..request.clone() },
            act,
            Authority::Asked,
        )
    }

    pub(super) fn attempt(
        &self,
        request: &TransitionRequest,
        act: &Act,
        authority: Authority<'_>,
    ) -> Result<StateChange<Receipt>, TransitionError> {
        let waives = (request.waive || request.emergency) && !request.dry_run;
        if waives && request.rationale.as_str().is_empty() {
            return Err(TransitionError::NoReason);
        }
        let (scope, version) = (&request.registry_scope, &request.prompt_version);
        let target = request.target_release_status;
        let registered = self.version(version)?;
        let mut canary = self.requested_canary(request, act)?;

        let gate = Gate::new(self, scope, registered);
        let checks =
            gate.checks(target, canary.as_ref().map_or(Share::NONE, |canary| canary.percent));
        let bundle_hash = registered.manifest().bundle_hash;
        let judged = GatedMove { request, bundle_hash, canary: canary.as_ref(), checks: &checks };
        let Authorization { blockers, waived, proposal } = self.authorize(&judged, authority, act);
        let proposal = proposal.filter(|_| !request.dry_run);
        // Or the guard would stop the canary at once, for the very thing that was accepted.
        if let Some(plan) = canary.as_mut().and_then(|canary| canary.guard.as_mut())
            && waived.contains(&BlockerCode::TrafficRegression)
        {
            plan.waived_monitors = self.worse_monitors(scope, version);
        }
        let gate_state = GateState::of(gate.current, target, &blockers, !waived.is_empty());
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
            waived,
            execution_key: proposal
                .as_ref()
                .or(authority.approved())
                .map(|it| it.execution_key.clone()),
            canary,
            rested_on: self.rested_on(scope, version),
            superseded: superseded.cloned(),
            held_back: superseded
                .filter(|_| scope.is_global())
                .map_or_else(Vec::new, |_| self.registry.followers_against(version)),
            render_only: gate.render_only().filter(|_| target.serves()).map(Into::into),
            dry_run: request.dry_run,
            recorded_at: act.at,
        };

        let entry = Entry {
            reference: receipt.execution_key.clone().unwrap_or_else(|| act.id.clone()),
            applied: receipt.applied,
            gate_state: Some(gate_state),
            blockers: receipt.blockers.iter().map(ToString::to_string).collect(),
            ..Entry::new(self.key(), Action::Transition, act, request.rationale.as_str())
        };
        let mut changes = ChangeSet::new(self, scope, entry);
        let evaluation =
            gate.evidence.as_ref().map(|evidence| evidence.evaluation_reference.clone());
        if receipt.applied {
            apply(&mut changes, &receipt, evaluation);
            if target == State::Active && !gate.is_open() {
                changes.registry.baseline.get_or_insert(bundle_hash);
            }
        } else if !request.dry_run && proposal.is_none() {
            changes.cite(evaluation);
            changes.note(Some(version), target).canary.clone_from(&receipt.canary);
        }
        let mut outcome = changes.finish(receipt.clone());
        if let Some(new) = proposal.filter(|it| !self.proposals.contains(it)) {
            outcome.entries.push(new.entry(Action::Propose, act, &new.reason));
            outcome.proposals.push(new);
        }
        Ok(outcome)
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
            let guarded = request.guard == Some(true) || request.hold || request.assign.is_some();
            return if narrowed || partial || guarded {
                Err(TransitionError::NotACanary(request.target_release_status))
            } else {
                Ok(None)
            };
        }
        let release = self.registry.release(&request.registry_scope, &request.prompt_version);
        let running = release.and_then(|release| release.canary.as_ref());
        let (percent, guard) =
            super::plan::plan_canary(request, running, &self.measurements.policy, act)?;
        Ok(Some(Canary {
            percent,
            guard,
            tenants: tenants.as_ref().or(running.map(|c| &c.tenants)).cloned().unwrap_or_default(),
            resource_families: families
                .as_ref()
                .or(running.map(|c| &c.resource_families))
                .cloned()
                .unwrap_or_default(),
            salt: running.map_or(&act.id, |canary| &canary.salt).clone(),
            paused: false,
        }))
    }
}

fn apply<'a>(changes: &mut ChangeSet<'a>, receipt: &'a Receipt, evaluation: Option<String>) {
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
    let entry = changes.set(version, receipt.target_release_status, receipt.canary.clone());
    entry.waived.clone_from(&receipt.waived);
    entry.rested_on = receipt.target_release_status.serves().then_some(receipt.rested_on);
    match receipt.target_release_status {
        State::Active => changes.registry.extend_lineage(scope, version, false),
        State::Deprecated | State::Retired => changes.end_pins(version),
        State::Available | State::Shadow | State::Canary => {}
    }
}
