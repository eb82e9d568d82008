//! The events. They hold names, counts and people's reasons: never a prompt, an input or an answer.

use engine::registry::{Share, State};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::release::{Action, Entry, Execution, ExecutionStatus, Proposal};
use crate::{PromptKey, Scope, Version};

/// Something that happened to a prompt.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Notification {
    pub prompt_key: PromptKey,
    /// None for what concerns every scope.
    pub registry_scope: Option<Scope>,
    pub prompt_version: Option<Version>,
    #[serde(flatten)]
    pub event: WebhookEvent,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum WebhookEvent {
    Transition {
        actor: String,
        previous_release_status: State,
        target_release_status: State,
        canary_percent: Option<Share>,
        /// The codes of the blockers that were waived for it.
        waived: Vec<String>,
        approved_by: Option<String>,
        reason: String,
    },
    /// The notice's version is the one that was taken out.
    Rollback {
        execution_key: String,
        actor: String,
        to_version: Option<Version>,
        emergency: bool,
        reason: String,
    },
    ApprovalWanted {
        execution_key: String,
        actor: String,
        /// Such as `the stop of v2`.
        subject: String,
        /// True of an emergency, where only the review is left.
        in_effect: bool,
        reason: String,
    },
    ApprovalDecided {
        execution_key: String,
        actor: String,
        subject: String,
        approved: bool,
        reason: String,
    },
    /// The guard stopped a canary.
    GuardAlarm {
        /// The kind of failure that raised the alarm.
        metric: String,
        canary: ArmCounts,
        live: ArmCounts,
    },
    /// A rollout can go no further by itself.
    RolloutNeedsPerson {
        /// In promptgate's own words.
        why: String,
    },
    /// A monitor has found a candidate worse than its base.
    QualityRegression { monitor: String, base_version: Version, pairs: u64, won: u64, lost: u64 },
    /// A live version does worse than it did.
    QualityFell {
        /// The score's name. None for failures.
        score: Option<String>,
        /// In promptgate's own words.
        why: String,
    },
    /// An evaluation fell short of the policy, or could not be completed.
    EvaluationFailed {
        evaluation_id: String,
        cases: usize,
        passed: usize,
        /// In promptgate's own words. A provider's error may quote the prompt, so leave it out.
        shortfalls: Vec<String>,
    },
    /// For one version and one batch.
    InspectionFailed {
        inspected: usize,
        failed: usize,
        check_codes: Vec<String>,
        /// A few of those that failed.
        package_ids: Vec<String>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct ArmCounts {
    pub requests: u64,
    pub failures: u64,
}

/// An event's name, in a payload and in the settings' filter.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
pub enum WebhookKind {
    #[serde(rename = "release.transition")]
    #[strum(serialize = "release.transition")]
    Transition,
    #[serde(rename = "release.rollback")]
    #[strum(serialize = "release.rollback")]
    Rollback,
    #[serde(rename = "approval.wanted")]
    #[strum(serialize = "approval.wanted")]
    ApprovalWanted,
    #[serde(rename = "approval.decided")]
    #[strum(serialize = "approval.decided")]
    ApprovalDecided,
    #[serde(rename = "rollout.alarm")]
    #[strum(serialize = "rollout.alarm")]
    GuardAlarm,
    #[serde(rename = "rollout.needs_person")]
    #[strum(serialize = "rollout.needs_person")]
    RolloutNeedsPerson,
    #[serde(rename = "quality.regression")]
    #[strum(serialize = "quality.regression")]
    QualityRegression,
    #[serde(rename = "quality.fell")]
    #[strum(serialize = "quality.fell")]
    QualityFell,
    #[serde(rename = "evaluation.failed")]
    #[strum(serialize = "evaluation.failed")]
    EvaluationFailed,
    #[serde(rename = "inspection.failed")]
    #[strum(serialize = "inspection.failed")]
    InspectionFailed,
}

impl Notification {
    pub fn new(
        key: &PromptKey,
        scope: Option<&Scope>,
        version: &Version,
        event: WebhookEvent,
    ) -> Self {
        Self {
            prompt_key: key.clone(),
            registry_scope: scope.cloned(),
            prompt_version: Some(version.clone()),
            event,
        }
    }

    /// For a move that was made, or a verdict that was given. A refusal tells nobody.
    pub fn of_entry(entry: &Entry) -> Option<Self> {
        let (actor, reason) = (entry.actor.clone(), entry.reason.clone());
        let execution_key = entry.reference.clone();
        let event = match entry.action {
            _ if !entry.applied => return None,
            Action::Transition => WebhookEvent::Transition {
                actor,
                previous_release_status: entry.previous_release_status?,
                target_release_status: entry.target_release_status?,
                canary_percent: entry.canary.as_ref().map(|canary| canary.percent),
                waived: entry.waived.iter().map(ToString::to_string).collect(),
                approved_by: entry.approved_by.clone(),
                reason,
            },
            Action::Approve | Action::Reject | Action::Withdraw => {
                let (subject, approved) = (entry.under_review(), entry.action == Action::Approve);
                WebhookEvent::ApprovalDecided { execution_key, actor, subject, approved, reason }
            }
            _ => return None,
        };
        Some(Self {
            prompt_key: entry.prompt_key.clone(),
            registry_scope: entry.registry_scope.clone(),
            prompt_version: entry.prompt_version.clone(),
            event,
        })
    }

    /// None unless it waits.
    pub fn of_proposal(proposal: &Proposal) -> Option<Self> {
        let asked = proposal.movement().map(|it| &it.transition);
        proposal.is_waiting().then(|| Self {
            prompt_key: proposal.prompt_key.clone(),
            registry_scope: asked.map(|it| it.registry_scope.clone()),
            prompt_version: asked.map(|it| it.prompt_version.clone()),
            event: WebhookEvent::ApprovalWanted {
                execution_key: proposal.execution_key.clone(),
                actor: proposal.actor.clone(),
                subject: proposal.describe(),
                in_effect: proposal.is_emergency(),
                reason: proposal.reason.clone(),
            },
        })
    }

    /// The rollback and, for an emergency, the call for its review. Nothing if it was refused.
    pub fn of_rollback(execution: &Execution) -> Vec<Self> {
        let Execution { execution_key, actor, emergency, .. } = execution;
        let made = execution.status != ExecutionStatus::Refused;
        let Some(version) = execution.from_version.as_ref().filter(|_| made) else {
            return Vec::new();
        };
        let reason = execution.reason.as_str();
        let rollback = WebhookEvent::Rollback {
            execution_key: execution_key.clone(),
            actor: actor.clone(),
            to_version: execution.to_version.clone(),
            emergency: *emergency,
            reason: reason.to_owned(),
        };
        let review = emergency.then(|| WebhookEvent::ApprovalWanted {
            execution_key: execution_key.clone(),
            actor: actor.clone(),
            subject: format!("the stop of {version}"),
            in_effect: true,
            reason: reason.to_owned(),
        });
        let scope = Some(&execution.registry_scope);
        let notice = |event| Self::new(&execution.prompt_key, scope, version, event);
        std::iter::once(rollback).chain(review).map(notice).collect()
    }

    pub fn kind(&self) -> WebhookKind {
        match self.event {
            WebhookEvent::Transition { .. } => WebhookKind::Transition,
            WebhookEvent::Rollback { .. } => WebhookKind::Rollback,
            WebhookEvent::ApprovalWanted { .. } => WebhookKind::ApprovalWanted,
            WebhookEvent::ApprovalDecided { .. } => WebhookKind::ApprovalDecided,
            WebhookEvent::GuardAlarm { .. } => WebhookKind::GuardAlarm,
            WebhookEvent::RolloutNeedsPerson { .. } => WebhookKind::RolloutNeedsPerson,
            WebhookEvent::QualityRegression { .. } => WebhookKind::QualityRegression,
            WebhookEvent::QualityFell { .. } => WebhookKind::QualityFell,
            WebhookEvent::EvaluationFailed { .. } => WebhookKind::EvaluationFailed,
            WebhookEvent::InspectionFailed { .. } => WebhookKind::InspectionFailed,
        }
    }
}
