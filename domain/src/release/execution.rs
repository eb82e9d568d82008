//! The record of a rollback, and the reasons for which one is refused.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::Reason;
use crate::language::{Phrase, phrase};
use crate::{PromptKey, Scope, Timestamp, Version};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum ExecutionStatus {
    Executed,
    /// In an emergency, the traffic has already moved.
    AwaitingApproval,
    Approved,
    /// The reviewer disagrees. The traffic stays where it is.
    Rejected,
    /// A proposal that its author took back.
    Withdrawn,
    /// A proposal that a later move or policy has overtaken.
    Lapsed,
    Refused,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Refusal {
    SourceNotExecuting,
    TargetNotInBuild,
    TargetNotDeclared,
    VocabularyIncompatible,
    TargetNotRegistered,
    TargetRetired,
    TargetNeverActive,
    TargetIsSource,
    NoEarlierRelease,
    KeyArchived,
    UnknownScope,
    ExecutionNotFound,
    NotAwaitingApproval,
    ApproverIsActor,
    ApproverNotIndependent,
    GateBlocked,
}

impl Refusal {
    /// The code, a space and the explanation, as a blocker is written.
    pub fn with_explanation(self) -> String {
        format!("{self} {}", self.explanation())
    }

    pub fn explanation(self) -> Phrase {
        match self {
            Self::SourceNotExecuting => {
                phrase!("the-version-to-leave-is")
            }
            Self::TargetNotInBuild => {
                phrase!("the-target-cannot-run-its")
            }
            Self::TargetNotDeclared => {
                phrase!("the-version-to-leave-does")
            }
            Self::VocabularyIncompatible => {
                phrase!("the-target-cannot-read-the")
            }
            Self::TargetNotRegistered => phrase!("the-target-is-not-registered"),
            Self::TargetRetired => phrase!("the-target-is-retired"),
            Self::TargetNeverActive => {
                phrase!("the-target-has-never-been")
            }
            Self::TargetIsSource => phrase!("the-target-is-the-version"),
            Self::NoEarlierRelease => {
                phrase!("there-is-no-canary-to")
            }
            Self::KeyArchived => phrase!("the-prompt-is-archived-restore"),
            Self::UnknownScope => {
                phrase!("no-release-token-or-request")
            }
            Self::ExecutionNotFound => phrase!("no-rollback-or-request-has"),
            Self::NotAwaitingApproval => phrase!("this-is-not-waiting-for"),
            Self::ApproverIsActor => {
                phrase!("nobody-can-review-their-own")
            }
            Self::ApproverNotIndependent => {
                phrase!("one-person-may-stand-behind")
            }
            Self::GateBlocked => {
                phrase!("the-gate-now-blocks-the")
            }
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Conditions {
    pub source_executing: bool,
    pub target_in_build: bool,
    pub target_declared: bool,
    pub vocabulary_compatible: bool,
    pub target_registered: bool,
    /// Always `NOT_APPLICABLE`: a bundle carries its own rules, so there is no set to lose.
    pub policy_set: String,
    pub target_not_retired: bool,
    pub target_has_served: bool,
}

/// One attempt to roll back, refused ones included.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Execution {
    pub execution_key: String,
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    /// The scope had no release of this prompt before.
    pub made_scope: bool,
    pub from_version: Option<Version>,
    pub to_version: Option<Version>,
    pub actor: String,
    pub reason: Reason,
    pub emergency: bool,
    pub status: ExecutionStatus,
    pub conditions: Conditions,
    pub refusals: Vec<Refusal>,
    pub executed_at: Timestamp,
    pub approved_by: Option<String>,
    pub approved_at: Option<Timestamp>,
    pub rejected_by: Option<String>,
    pub rejected_at: Option<Timestamp>,
    pub review_reason: Option<Reason>,
}

/// The answer to a rollback or to its review.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RollbackResult {
    pub execution_key: String,
    pub status: ExecutionStatus,
    pub registry_scope: Option<Scope>,
    pub made_scope: bool,
    pub from_version: Option<Version>,
    pub to_version: Option<Version>,
    /// None in the answer to a review.
    pub conditions: Option<Conditions>,
    pub refusals: Vec<Refusal>,
}

impl From<&Execution> for RollbackResult {
    fn from(execution: &Execution) -> Self {
        Self {
            execution_key: execution.execution_key.clone(),
            status: execution.status,
            registry_scope: Some(execution.registry_scope.clone()),
            made_scope: execution.made_scope,
            from_version: execution.from_version.clone(),
            to_version: execution.to_version.clone(),
            conditions: Some(execution.conditions.clone()),
            refusals: execution.refusals.clone(),
        }
    }
}
