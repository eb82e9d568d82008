//! What one admin asks of a second: a promotion, a waiver, or a change of a protected policy.

use engine::registry::{Registry, Release, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Act, Action, Blocker, Entry, ExecutionStatus, Reason, TransitionRequest};
use crate::access::Permission;
use crate::evaluation::Policy;
use crate::language::{Phrase, phrase};
use crate::{Digest, PromptKey, Scope, Timestamp, Version};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Proposal {
    pub execution_key: String,
    pub prompt_key: PromptKey,
    pub actor: String,
    /// When a guard asks, the admin who started it.
    pub on_behalf_of: Option<String>,
    pub reason: String,
    pub proposed_at: Timestamp,
    pub status: ExecutionStatus,
    #[serde(flatten)]
    pub subject: ProposalKind,
    pub reviewed_by: Option<String>,
    pub reviewed_at: Option<Timestamp>,
    pub review_reason: Option<Reason>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "SCREAMING_SNAKE_CASE")]
#[schemars(rename = "ProposalSubject")]
pub enum ProposalKind {
    /// The gate lets it through, and an editor has asked, or the policy asks for two people.
    Promotion(Move),
    Waiver(Move),
    /// The move is made, and only the review is left.
    EmergencyWaiver(Move),
    PolicyChange {
        policy: Box<Policy>,
        /// Each as `name: old → new`.
        changes: Vec<String>,
    },
}

/// One move of one hash, and how things stood when it was asked for.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Move {
    pub transition: TransitionRequest,
    pub bundle_hash: Digest,
    pub previous_release_status: State,
    pub live_version: Option<Version>,
    /// Word for word, so that a waiver does not stretch to a later evaluation with other figures.
    pub waived: Vec<Blocker>,
    /// Once the move is made, the salt of its canary. The waiver lasts as long as that does.
    pub canary_salt: Option<String>,
}

impl Proposal {
    pub const PREFIX: &str = "APR-";

    pub(super) fn new(key: &PromptKey, subject: ProposalKind, reason: &str, act: &Act) -> Self {
        Self {
            execution_key: format!("{}{}", Self::PREFIX, act.id),
            prompt_key: key.clone(),
            actor: act.actor.clone(),
            on_behalf_of: None,
            reason: reason.to_owned(),
            proposed_at: act.at,
            status: ExecutionStatus::AwaitingApproval,
            subject,
            reviewed_by: None,
            reviewed_at: None,
            review_reason: None,
        }
    }

    /// The first of the two people.
    pub fn author(&self) -> &str {
        self.on_behalf_of.as_ref().unwrap_or(&self.actor)
    }

    pub fn movement(&self) -> Option<&Move> {
        match &self.subject {
            ProposalKind::Promotion(it)
            | ProposalKind::Waiver(it)
            | ProposalKind::EmergencyWaiver(it) => Some(it),
            ProposalKind::PolicyChange { .. } => None,
        }
    }

    pub fn is_emergency(&self) -> bool {
        matches!(self.subject, ProposalKind::EmergencyWaiver(_))
    }

    /// What it takes to decide it, and where.
    pub fn needs(&self) -> (Permission, Option<&Scope>) {
        match &self.subject {
            ProposalKind::Promotion(it) => {
                (Permission::Release, Some(&it.transition.registry_scope))
            }
            _ => (Permission::Administer, None),
        }
    }

    pub fn is_waiting(&self) -> bool {
        self.status == ExecutionStatus::AwaitingApproval
    }

    /// The move, if this is a waiver that was acted on. It marks its hash for good.
    pub fn used_waiver(&self) -> Option<&Move> {
        match &self.subject {
            ProposalKind::Waiver(it) if self.status == ExecutionStatus::Approved => Some(it),
            ProposalKind::EmergencyWaiver(it) => Some(it),
            _ => None,
        }
    }

    /// Such as `the waiver for v2 CANARY → ACTIVE`.
    pub fn describe(&self) -> String {
        match &self.subject {
            ProposalKind::Promotion(it) => format!("the promotion {}", it.route()),
            ProposalKind::Waiver(it) => format!("the waiver for {}", it.route()),
            ProposalKind::EmergencyWaiver(it) => format!("the emergency waiver for {}", it.route()),
            ProposalKind::PolicyChange { .. } => "the change of policy".to_owned(),
        }
    }

    /// It names no state, or a replay of the history would take it for a move.
    pub(super) fn entry(&self, action: Action, act: &Act, reason: &str) -> Entry {
        let movement = self.movement();
        Entry {
            reference: self.execution_key.clone(),
            registry_scope: movement.map(|it| it.transition.registry_scope.clone()),
            prompt_version: movement.map(|it| it.transition.prompt_version.clone()),
            bundle_hash: movement.map(|it| it.bundle_hash),
            subject: Some(self.describe()),
            ..Entry::new(&self.prompt_key, action, act, reason)
        }
    }

    pub(super) fn lapsed(&self) -> Self {
        Self { status: ExecutionStatus::Lapsed, ..self.clone() }
    }

    /// Whether it waits to make a move that the registry has since left behind.
    pub(super) fn is_overtaken(&self, registry: &Registry) -> bool {
        let waiting = self.movement().filter(|_| self.is_waiting() && !self.is_emergency());
        waiting.is_some_and(|it| {
            let TransitionRequest { registry_scope: scope, prompt_version, .. } = &it.transition;
            let live = registry.serving(scope).active.map(|live| &live.version);
            registry.state(scope, prompt_version) != it.previous_release_status
                || live != it.live_version.as_ref()
                || self.has_lost_its_guard(registry.release(scope, prompt_version))
        })
    }

    /// A guard's request ends with the rollout that made it.
    fn has_lost_its_guard(&self, release: Option<&Release>) -> bool {
        let plan = release.and_then(|release| release.canary.as_ref()?.guard.as_ref());
        self.on_behalf_of.is_some() && plan.is_none_or(|plan| plan.started_at > self.proposed_at)
    }
}

impl Move {
    /// `v2 SHADOW → CANARY 10%`.
    pub fn route(&self) -> Phrase {
        let TransitionRequest { prompt_version, target_release_status: to, .. } = &self.transition;
        let share = self.transition.canary_percent.filter(|_| *to == State::Canary);
        let share = share.map(|share| format!(" {share}")).unwrap_or_default();
        let route = format!("{prompt_version} {} → {to}{share}", self.previous_release_status);
        match self.transition.guard {
            Some(true) => phrase!("route-guarded", route),
            Some(false) => phrase!("route-unwatched", route),
            None => route.into(),
        }
    }

    /// What a reviewer agrees to beyond the move itself.
    pub fn reach(&self) -> Option<Phrase> {
        let is_canary = self.transition.target_release_status == State::Canary;
        match (is_canary && !self.waived.is_empty(), self.transition.guard == Some(true)) {
            (true, _) => Some(phrase!("the-waiver-also-lets-this")),
            (false, true) => Some(phrase!("the-guard-then-grows-it")),
            (false, false) => None,
        }
    }

    /// Whom a canary is limited to, such as `only tenants acme`.
    pub fn narrowing(&self) -> Option<Phrase> {
        let TransitionRequest { canary_tenants, canary_resource_families, .. } = &self.transition;
        let [tenants, resources] = [canary_tenants, canary_resource_families]
            .map(|list| list.as_ref().filter(|list| !list.is_everyone()));
        let tenants = tenants.map(|list| phrase!("only-tenants-list", list));
        let resources = resources.map(|list| phrase!("only-resources-list", list));
        tenants
            .into_iter()
            .chain(resources)
            .reduce(|first, second| Phrase::list([first, second], "; "))
    }
}

/// What becomes of an admin's change to a policy.
#[derive(Debug)]
pub struct PolicyRuling {
    /// It waits for a second admin, and must not be stored yet.
    pub held: bool,
    /// Those that are new or changed.
    pub proposals: Vec<Proposal>,
    pub entries: Vec<Entry>,
}

/// A rule that one admin could switch off alone would be no rule, so it protects itself.
///
/// `proposals` are the key's. A change that waits gives way to any later one.
pub fn rule_on_policy(
    key: &PromptKey,
    [current, wanted]: [&Policy; 2],
    proposals: &[Proposal],
    act: &Act,
) -> PolicyRuling {
    let changes = wanted.changes_from(current);
    let reason = changes.join(", ");
    let subject = ProposalKind::PolicyChange { policy: Box::new(wanted.clone()), changes };
    let waiting = || proposals.iter().filter(|it| it.is_waiting() && it.movement().is_none());
    if waiting().any(|it| it.subject == subject) {
        return PolicyRuling { held: true, proposals: Vec::new(), entries: Vec::new() };
    }
    let held = current.second_approver
        || (wanted.allows_emergency_waivers() && !current.allows_emergency_waivers());
    let new = held.then(|| Proposal::new(key, subject, &reason, act));
    PolicyRuling {
        held,
        entries: new.iter().map(|new| new.entry(Action::Propose, act, &reason)).collect(),
        proposals: waiting().map(Proposal::lapsed).chain(new).collect(),
    }
}
