//! The history of a key: every move, applied or refused, and what was live at any time.

use std::collections::HashMap;

use engine::registry::{Canary, Registry, Release, ShadowLimits, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Act, BlockerCode, GateState, RestedOn};
use crate::language::{Phrase, phrase};
use crate::{Digest, PromptKey, Scope, Timestamp, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Action {
    Register,
    Transition,
    /// The old ACTIVE version making way for a promoted one.
    Supersede,
    /// A scope keeping the old version, because it had stopped the one now promoted globally.
    HoldBack,
    /// A scope giving up its own ACTIVE version.
    Follow,
    Rollback,
    EmergencyStop,
    /// The guard taking a canary out of traffic.
    Pause,
    /// Asking a second admin for a promotion, a waiver or a change of policy.
    Propose,
    Approve,
    Reject,
    Withdraw,
    Archive,
    Restore,
    LimitShadow,
    ChangeSuite,
    ChangePolicy,
}

/// One line of history. Entries are only ever added.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Shared by the entries of one act. For a rollback, a proposal or a review, the execution key.
    pub reference: String,
    pub recorded_at: Timestamp,
    pub actor: String,
    pub action: Action,
    pub applied: bool,
    pub reason: String,
    pub prompt_key: PromptKey,
    /// None for what concerns every scope.
    pub registry_scope: Option<Scope>,
    pub prompt_version: Option<Version>,
    pub bundle_hash: Option<Digest>,
    pub previous_release_status: Option<State>,
    pub target_release_status: Option<State>,
    pub canary: Option<Canary>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shadow: Option<ShadowLimits>,
    pub gate_state: Option<GateState>,
    /// The evaluation that the gate read.
    pub evaluation: Option<String>,
    /// For a move that gives a version traffic.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rested_on: Option<RestedOn>,
    pub blockers: Vec<String>,
    /// The blockers that a move was let past.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub waived: Vec<BlockerCode>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub approved_by: Option<String>,
    /// The proposal that it makes or decides, in a few words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub subject: Option<String>,
}

impl Entry {
    pub fn new(key: &PromptKey, action: Action, act: &Act, reason: &str) -> Self {
        Self {
            reference: act.id.clone(),
            recorded_at: act.at,
            actor: act.actor.clone(),
            action,
            applied: true,
            reason: reason.to_owned(),
            prompt_key: key.clone(),
            registry_scope: None,
            prompt_version: None,
            bundle_hash: None,
            previous_release_status: None,
            target_release_status: None,
            canary: None,
            shadow: None,
            gate_state: None,
            evaluation: None,
            rested_on: None,
            blockers: Vec::new(),
            waived: Vec::new(),
            approved_by: None,
            subject: None,
        }
    }

    /// What an entry of the approval queue is about.
    pub fn under_review(&self) -> String {
        let version = self.prompt_version.as_ref().map_or("", Version::as_str);
        self.subject.clone().unwrap_or_else(|| format!("the stop of {version}"))
    }

    /// What happened, in a few words: `v2 SHADOW → CANARY 10%`.
    pub fn headline(&self) -> Phrase {
        let version = self.prompt_version.as_ref().map_or("", Version::as_str);
        let mut movement = version.to_owned();
        if let Some((from, to)) = self.previous_release_status.zip(self.target_release_status) {
            movement += &format!(" {from} → {to}");
        }
        movement.extend(self.canary.iter().map(|canary| format!(" {canary}")));
        match self.action {
            Action::Register => phrase!("version-registered", version),
            Action::Transition if !self.waived.is_empty() => {
                phrase!("movement-by-waiver", movement)
            }
            Action::Transition => movement.into(),
            Action::Follow => phrase!("left-to-the-global-scope", version),
            Action::Supersede => phrase!("version-superseded", version),
            Action::HoldBack => phrase!("kept-in-a-scope-that", version),
            Action::Rollback if movement.is_empty() => phrase!("rollback"),
            Action::EmergencyStop if movement.is_empty() => phrase!("emergency-stop"),
            Action::Rollback => phrase!("rollback-movement", movement),
            Action::EmergencyStop => phrase!("emergency-stop-movement", movement),
            Action::Pause => phrase!("the-canary-is-paused", version),
            Action::Propose => phrase!("approval-is-asked-for", under_review = self.under_review()),
            Action::Withdraw => {
                phrase!("withdrawal-of-under-review", under_review = self.under_review())
            }
            Action::Approve => {
                phrase!("approval-of-under-review", under_review = self.under_review())
            }
            Action::Reject => {
                phrase!("rejection-of-under-review", under_review = self.under_review())
            }
            Action::Archive => phrase!("prompt-archived"),
            Action::Restore => phrase!("prompt-restored"),
            Action::LimitShadow => {
                phrase!("version-shadows-shadow", version, shadow = self.shadow.unwrap_or_default())
            }
            Action::ChangeSuite => phrase!("suite-changed"),
            Action::ChangePolicy => phrase!("policy-changed"),
        }
    }
}

/// What answered a scope's requests at one instant.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveAt {
    pub prompt_key: PromptKey,
    pub registry_scope: Scope,
    pub at: Timestamp,
    pub archived: bool,
    pub active: Option<LiveRelease>,
    pub canary: Option<LiveRelease>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveRelease {
    pub prompt_version: Version,
    /// Who put it there, when and why.
    pub decision: Entry,
}

/// Replays a key's history, oldest entry first, up to and including `at`.
pub fn live_at(key: &PromptKey, history: &[Entry], scope: &Scope, at: Timestamp) -> LiveAt {
    let mut registry = Registry::new(key.clone());
    let mut causes: HashMap<(&Scope, &Version), &Entry> = HashMap::new();
    for entry in
        history.iter().take_while(|entry| entry.recorded_at <= at).filter(|entry| entry.applied)
    {
        match (
            entry.action,
            &entry.registry_scope,
            &entry.prompt_version,
            entry.target_release_status,
        ) {
            (Action::Archive, ..) => registry.archived = true,
            (Action::Restore, ..) => registry.archived = false,
            (_, Some(scope), Some(version), Some(state)) => {
                registry.release_mut(scope, version, entry.recorded_at).state = state;
                causes.insert((scope, version), entry);
            }
            _ => {}
        }
    }
    let serving = registry.serving(scope);
    let explain = |release: Option<&Release>| {
        let release = release.filter(|_| !registry.archived)?;
        let cause = causes.get(&(&release.scope, &release.version))?;
        Some(LiveRelease { prompt_version: release.version.clone(), decision: Entry::clone(cause) })
    };
    LiveAt {
        prompt_key: key.clone(),
        registry_scope: scope.clone(),
        at,
        archived: registry.archived,
        active: explain(serving.active),
        canary: explain(serving.canary).filter(|canary| canary.decision.action != Action::Pause),
    }
}
