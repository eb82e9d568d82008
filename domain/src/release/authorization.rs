//! What people add to the gate's answer: a second admin whom the policy asks for, or a waiver.

use engine::registry::{Canary, Share, State};

use super::BlockerCode::*;
use super::{
    ACTOR as GUARD, Act, Blocker, BlockerCode, ExecutionStatus, GateCheck, Move, PromptState,
    Proposal, ProposalKind, TransitionRequest,
};
use crate::language::phrase;
use crate::{Digest, Scope, Version};

/// Whether a move may be made now.
#[derive(Default)]
pub(super) struct Authorization {
    /// Empty when it may.
    pub blockers: Vec<Blocker>,
    /// What it is let past.
    pub waived: Vec<BlockerCode>,
    /// Its place in the approval queue, which it may have had before.
    pub proposal: Option<Proposal>,
}

/// On whose say a move is tried.
#[derive(Clone, Copy)]
pub(super) enum Authority<'a> {
    /// Of someone who may move traffic.
    Own,
    /// Of someone who may only ask.
    Asked,
    /// A second person is approving this.
    Approved(&'a Proposal),
}

impl<'a> Authority<'a> {
    pub fn approved(self) -> Option<&'a Proposal> {
        match self {
            Self::Approved(proposal) => Some(proposal),
            Self::Own | Self::Asked => None,
        }
    }
}

/// A move as the gate has judged it.
pub(super) struct GatedMove<'a> {
    pub request: &'a TransitionRequest,
    pub bundle_hash: Digest,
    pub canary: Option<&'a Canary>,
    pub checks: &'a [GateCheck],
}

/// A canary over half of the traffic is a release in all but name.
pub(super) fn is_production(target: State, share: Share) -> bool {
    target == State::Active || (target == State::Canary && share > Share::HALF)
}

impl PromptState {
    pub(super) fn authorize(
        &self,
        it: &GatedMove,
        authority: Authority<'_>,
        act: &Act,
    ) -> Authorization {
        let (request, policy) = (it.request, &self.measurements.policy);
        let mut blockers: Vec<Blocker> = it.checks.iter().filter_map(GateCheck::blocker).collect();
        let mut waived: Vec<_> = it.checks.iter().filter(|c| c.waived).map(|c| c.code).collect();
        if let Some(movement) = authority.approved().and_then(Proposal::movement) {
            let covered = blockers.extract_if(.., |blocker| movement.waived.contains(blocker));
            waived.extend(covered.map(|blocker| blocker.code));
            return Authorization { blockers, waived, proposal: None };
        }

        let needs_two = matches!(authority, Authority::Asked)
            || (self.needs_second_admin(&request.registry_scope, request.target_release_status)
                && !self.is_agreed(it, act));
        let waives = (request.waive || request.emergency)
            && self.may_waive(&request.registry_scope, &blockers);
        if !waives && (!blockers.is_empty() || !needs_two) {
            return Authorization { blockers, waived, proposal: None };
        }
        if request.emergency && !policy.allows_emergency_waivers() {
            let remedy = phrase!("the-policy-lacks-emergency-waivers");
            blockers.push(Blocker { code: EmergencyWaiverForbidden, remedy });
            return Authorization { blockers, ..Authorization::default() };
        }

        let mut movement = self.movement(it, blockers.clone());
        let rollout = self.running_canary(request).and_then(|it| it.guard.as_ref());
        let rollout = rollout.filter(|_| act.actor == GUARD);
        let propose = |subject| Proposal {
            on_behalf_of: rollout.map(|plan| plan.started_by.clone()),
            ..Proposal::new(self.key(), subject, request.rationale.as_str(), act)
        };
        if request.emergency {
            let remedy = phrase!("the-policy-has-second-approver");
            movement
                .waived
                .extend(needs_two.then_some(Blocker { code: SecondApproverRequired, remedy }));
            movement.canary_salt = it.canary.map(|canary| canary.salt.clone());
            waived.extend(movement.waived.iter().map(|blocker| blocker.code));
            let proposal = Some(propose(ProposalKind::EmergencyWaiver(movement)));
            return Authorization { blockers: Vec::new(), waived, proposal };
        }
        // A guard would otherwise ask again at every turn.
        let is_no = |it: &Proposal| {
            it.reviewed_by.is_some()
                && it.status != ExecutionStatus::Approved
                && rollout.is_some_and(|plan| it.proposed_at >= plan.started_at)
        };
        if self.asked_before(&movement).any(is_no) {
            let remedy = phrase!("an-admin-turned-this-step");
            blockers.push(Blocker { code: SecondApproverRequired, remedy });
            return Authorization { blockers, ..Authorization::default() };
        }
        let earlier = self.asked_before(&movement).find(|it| it.is_waiting());
        let proposal = match earlier {
            Some(earlier) => earlier.clone(),
            None if waives => propose(ProposalKind::Waiver(movement)),
            None => propose(ProposalKind::Promotion(movement)),
        };
        let remedy = if request.dry_run {
            phrase!("it-would-wait-in-the")
        } else {
            let who = if waives { phrase!("an-admin") } else { phrase!("a-releaser-or-an-admin") };
            phrase!(
                "it-waits-for-other-than",
                who,
                author = proposal.author(),
                execution_key = proposal.execution_key
            )
        };
        blockers.push(Blocker { code: SecondApproverRequired, remedy });
        Authorization { blockers, waived: Vec::new(), proposal: Some(proposal) }
    }

    pub(super) fn needs_second_admin(&self, scope: &Scope, target: State) -> bool {
        self.measurements.policy.second_approver
            && target.serves()
            && !self.open_scopes.contains(scope)
    }

    /// Whether a move keeps a running canary within what it had, or within an approved rollout.
    fn is_agreed(&self, it: &GatedMove, act: &Act) -> bool {
        let Some((wanted, running)) = it.canary.zip(self.running_canary(it.request)) else {
            return false;
        };
        if let Some(plan) = running.guard.as_ref().filter(|_| act.actor == GUARD) {
            let started_it = |it: &Proposal| {
                let salt = it.movement().and_then(|movement| movement.canary_salt.as_ref());
                it.status == ExecutionStatus::Approved
                    && salt == Some(&running.salt)
                    && it.reviewed_at >= Some(plan.started_at)
            };
            return wanted.percent <= Share::HALF && self.proposals.iter().any(started_it);
        }
        let assign =
            |canary: &Canary| canary.guard.as_ref().map(|plan| plan.assign).unwrap_or_default();
        !running.paused
            && (wanted.guard.is_some() || running.guard.is_none())
            && (running.grows() || !wanted.grows())
            && wanted.percent <= running.percent
            && wanted.tenants.is_within(&running.tenants)
            && wanted.resource_families.is_within(&running.resource_families)
            && assign(wanted) == assign(running)
    }

    /// People may accept a risk. They may not leave the registry in a state that cannot serve.
    pub(super) fn may_waive(&self, scope: &Scope, blockers: &[Blocker]) -> bool {
        let waivable = |blocker: &Blocker| match blocker.code {
            IllegalStateTransition
            | NoOtherActiveRelease
            | StageOccupied
            | BundleNotRunnable
            | KeyArchived => false,
            RollbackTargetMissing => self.registry.serving(scope).active.is_some(),
            _ => true,
        };
        !blockers.is_empty() && blockers.iter().all(waivable)
    }

    /// What was waived for the canary that the version is running, and has not been rejected.
    pub(super) fn waived_for_canary(&self, scope: &Scope, version: &Version) -> Vec<&Blocker> {
        let canary = self.registry.release(scope, version).and_then(|row| row.canary.as_ref());
        let Some(Canary { salt, .. }) = canary else { return Vec::new() };
        let standing = self.proposals.iter().filter(|it| it.status != ExecutionStatus::Rejected);
        let own = standing
            .filter_map(Proposal::used_waiver)
            .filter(|it| it.canary_salt.as_ref() == Some(salt));
        own.flat_map(|it| &it.waived).collect()
    }

    /// The waivers that a hash was ever moved with, in any scope and under any name.
    pub(super) fn waivers_of(&self, hash: Digest) -> Vec<Proposal> {
        let marks = |it: &&Proposal| it.used_waiver().is_some_and(|it| it.bundle_hash == hash);
        self.proposals.iter().filter(marks).cloned().collect()
    }

    pub(super) fn moves_awaited(&self, scope: &Scope, version: &Version) -> Vec<Proposal> {
        let own = |it: &Move| {
            it.transition.registry_scope == *scope && it.transition.prompt_version == *version
        };
        let waiting = self.proposals.iter().filter(|it| it.is_waiting() && !it.is_emergency());
        waiting.filter(|it| it.movement().is_some_and(own)).cloned().collect()
    }

    /// Spells the canary out, so that the reviewer gets what they read whatever changes meanwhile.
    fn movement(&self, it: &GatedMove, waived: Vec<Blocker>) -> Move {
        let TransitionRequest { registry_scope: scope, prompt_version: version, .. } = it.request;
        let holds = it.canary.and_then(|it| it.guard.as_ref()).is_some_and(|plan| plan.holds);
        Move {
            transition: TransitionRequest {
                canary_percent: it.canary.map(|canary| canary.percent),
                canary_tenants: it.canary.map(|canary| canary.tenants.clone()),
                canary_resource_families: it.canary.map(|canary| canary.resource_families.clone()),
                guard: it.canary.filter(|_| !holds).map(Canary::grows),
                hold: holds,
                assign: it.canary.and_then(|canary| Some(canary.guard.as_ref()?.assign)),
                waive: !waived.is_empty(),
                dry_run: false,
                ..it.request.clone()
            },
            bundle_hash: it.bundle_hash,
            previous_release_status: self.registry.state(scope, version),
            live_version: self.registry.serving(scope).active.map(|live| live.version.clone()),
            waived,
            canary_salt: None,
        }
    }

    fn running_canary(&self, request: &TransitionRequest) -> Option<&Canary> {
        self.registry.release(&request.registry_scope, &request.prompt_version)?.canary.as_ref()
    }

    /// The proposals for the same move, whatever their reasons.
    fn asked_before(&self, movement: &Move) -> impl Iterator<Item = &Proposal> + use<'_> {
        let mut wanted = movement.clone();
        self.proposals.iter().filter(move |proposal| {
            proposal.movement().is_some_and(|earlier| {
                wanted.transition.rationale.clone_from(&earlier.transition.rationale);
                wanted == *earlier
            })
        })
    }
}
