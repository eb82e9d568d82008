//! The record of a `ship`, which takes a version's next steps until it has traffic or is refused.

use engine::input::null_as_default;
use engine::registry::{Share, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Blocker, ExecutionStatus, PromptState, Reason, TransitionRequest};
use crate::language::{Phrase, phrase};
use crate::{PromptKey, Scope, Timestamp, UserName, Version};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ShipRequest {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    pub rationale: Reason,
    /// The share at which the guard holds the canary. With None it grows it, in the policy's steps.
    pub canary_percent: Option<Share>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ShipmentStatus {
    Evaluating,
    /// It waits for its monitors' pairs.
    Shadowing,
    AwaitingApproval,
    /// It is a canary, or live.
    Shipped,
    Stopped,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Shipment {
    pub format: u32,
    pub request: ShipRequest,
    /// Every step is theirs, and needs the rights that they have then.
    pub actor: UserName,
    pub started_at: Timestamp,
    pub status: ShipmentStatus,
    /// The version's, at the latest step.
    pub state: State,
    /// What it waits for, or why it stopped.
    pub explanation: Phrase,
    pub blockers: Vec<Blocker>,
    /// The runs that it has started, oldest first.
    pub evaluations: Vec<String>,
    /// Of its latest request in the approval queue.
    pub execution_key: Option<String>,
}

impl ShipRequest {
    /// What the gate judges the canary by.
    pub fn share(&self, prompt: &PromptState) -> Share {
        self.canary_percent.unwrap_or_else(|| prompt.first_share())
    }

    pub fn transition(&self, target: State) -> TransitionRequest {
        let is_canary = target == State::Canary;
        TransitionRequest {
            registry_scope: self.registry_scope.clone(),
            rationale: self.rationale.clone(),
            canary_percent: self.canary_percent.filter(|_| is_canary),
            guard: (is_canary && self.canary_percent.is_none()).then_some(true),
            ..TransitionRequest::new(self.prompt_key.clone(), self.prompt_version.clone(), target)
        }
    }
}

impl PromptState {
    /// Those with the same content, the version itself among them.
    fn versions_like(&self, version: &Version) -> Vec<&Version> {
        let hash = |name| self.bundles.get(name).map(|it| it.manifest().bundle_hash);
        self.bundles.keys().filter(|&it| hash(it) == hash(version)).collect()
    }

    /// Of a canary that the guard grows.
    pub fn first_share(&self) -> Share {
        self.measurements.policy.guard.steps.first().copied().unwrap_or(Share::HALF)
    }
}

impl Shipment {
    const FORMAT: u32 = 1;

    pub fn new(request: ShipRequest, actor: UserName, prompt: &PromptState, at: Timestamp) -> Self {
        Self {
            format: Self::FORMAT,
            state: prompt.registry.state(&request.registry_scope, &request.prompt_version),
            request,
            actor,
            started_at: at,
            status: ShipmentStatus::Evaluating,
            explanation: Phrase::default(),
            blockers: Vec::new(),
            evaluations: Vec::new(),
            execution_key: None,
        }
    }

    pub fn is_running(&self) -> bool {
        !matches!(self.status, ShipmentStatus::Shipped | ShipmentStatus::Stopped)
    }

    pub fn stands(&mut self, status: ShipmentStatus, explanation: impl Into<Phrase>) {
        (self.status, self.explanation) = (status, explanation.into());
    }

    /// Takes in what has happened since its last step. It never undoes what a person has decided.
    pub fn catch_up(&mut self, prompt: &PromptState) {
        let ShipRequest { registry_scope, prompt_version: version, .. } = self.request.clone();
        let (scope, state) = (&registry_scope, prompt.registry.state(&registry_scope, &version));
        let asked = prompt
            .proposals
            .iter()
            .find(|it| Some(&it.execution_key) == self.execution_key.as_ref());
        let is_declined =
            asked.is_some_and(|it| !it.is_waiting() && it.status != ExecutionStatus::Approved);
        let before = std::mem::replace(&mut self.state, state);
        let canary = prompt.registry.holder(scope, State::Canary).and_then(|it| it.canary.as_ref());
        let is_other = |share: &Share| self.request.canary_percent.is_some_and(|it| it != *share);
        let share = canary.map(|it| it.percent).filter(is_other);
        let live = prompt.registry.serving(scope).active.map(|it| &it.version);
        let twins = prompt.versions_like(&version);
        if let Some(share) = share.filter(|_| (before, state) == (State::Canary, State::Canary)) {
            self.stands(ShipmentStatus::Stopped, phrase!("is-a-canary-already-at", version, share));
        } else if state.serves() {
            self.stands(ShipmentStatus::Shipped, Phrase::default());
        } else if state != before && state != State::Shadow {
            self.stands(ShipmentStatus::Stopped, phrase!("was-moved-to-meanwhile", version, state));
        } else if let Some(live) = live.filter(|it| **it != version && twins.contains(it)) {
            self.stands(ShipmentStatus::Stopped, phrase!("nothing-to-ship-has-the", version, live));
        } else if let Some(version) = twins
            .iter()
            .find(|it| prompt.registry.stops(scope, it) > 0)
            .filter(|_| live != Some(&version))
        {
            self.stands(ShipmentStatus::Stopped, phrase!("was-rolled-back-and-shipping", version));
        } else if is_declined {
            self.stands(ShipmentStatus::Stopped, phrase!("its-request-was-rejected-withdrawn"));
        }
    }
}
