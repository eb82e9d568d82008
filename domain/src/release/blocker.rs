use crate::language::{Phrase, phrase};
use engine::registry::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum BlockerCode {
    IllegalStateTransition,
    EvaluationNotForBundleHash,
    ChangeLedgerMissing,
    PromptInjectionGateFailed,
    NonFunctionalGateFailed,
    EmpiricalEvalMissing,
    TevvGateNotReady,
    ModelCompatibilityMissing,
    BudgetProfileMissing,
    OverBudget,
    TokenCountingPolicyMissing,
    CachePolicyMissing,
    CompactionPolicyMissing,
    RollbackTargetMissing,
    TrafficRegression,
    TrafficEvidenceMissing,
    StoppedByGuard,
    NoOtherActiveRelease,
    StageOccupied,
    BundleNotRunnable,
    KeyArchived,
    SecondApproverRequired,
    EmergencyWaiverForbidden,
}

impl BlockerCode {
    /// What must hold, in plain words.
    pub fn requirement(self) -> Phrase {
        match self {
            Self::IllegalStateTransition => phrase!("the-move-is-allowed-from"),
            Self::EvaluationNotForBundleHash => {
                phrase!("no-evaluation-of-other-content")
            }
            Self::ChangeLedgerMissing => phrase!("the-version-says-what-it"),
            Self::PromptInjectionGateFailed => phrase!("the-injection-cases-and-probes"),
            Self::NonFunctionalGateFailed => phrase!("latency-and-cost-are-within"),
            Self::EmpiricalEvalMissing => phrase!("an-evaluation-meets-the-policy"),
            Self::TevvGateNotReady => phrase!("the-evaluation-covers-all-that"),
            Self::ModelCompatibilityMissing => phrase!("the-models-provider-is-configured"),
            Self::BudgetProfileMissing => phrase!("an-input-budget-is-set"),
            Self::OverBudget => phrase!("the-prompts-own-text-fits"),
            Self::TokenCountingPolicyMissing => phrase!("the-budget-says-how-tokens"),
            Self::CachePolicyMissing => phrase!("the-budget-says-what-may"),
            Self::CompactionPolicyMissing => phrase!("the-budget-says-what-happens"),
            Self::RollbackTargetMissing => phrase!("there-is-a-way-back"),
            Self::TrafficRegression => phrase!("no-monitor-finds-it-worse"),
            Self::TrafficEvidenceMissing => phrase!("each-monitor-has-compared-enough"),
            Self::StoppedByGuard => phrase!("the-guard-has-not-stopped"),
            Self::NoOtherActiveRelease => phrase!("another-version-keeps-serving"),
            Self::StageOccupied => phrase!("no-other-version-is-at"),
            Self::BundleNotRunnable => phrase!("the-content-is-stored-and"),
            Self::KeyArchived => phrase!("the-prompt-is-not-archived"),
            Self::SecondApproverRequired => phrase!("a-second-person-approves"),
            Self::EmergencyWaiverForbidden => phrase!("the-policy-allows-an-emergency"),
        }
    }
}

/// A reason why a move is refused. On the wire it is one string: the code, a space, the remedy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, derive_more::Display)]
#[serde(try_from = "String", into = "String")]
#[display("{code} {remedy}")]
pub struct Blocker {
    pub code: BlockerCode,
    pub remedy: Phrase,
}

impl From<Blocker> for String {
    fn from(blocker: Blocker) -> String {
        blocker.to_string()
    }
}

impl TryFrom<String> for Blocker {
    type Error = strum::ParseError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let (code, remedy) = text.split_once(' ').unwrap_or((&text, ""));
        Ok(Self { code: code.parse()?, remedy: remedy.into() })
    }
}

/// The gate's answer in one word.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum GateState {
    Baseline,
    ReadyForEvalOnly,
    ReadyForCanary,
    ReadyForProduction,
    Superseded,
    ReleaseStateUpdated,
    AwaitingApproval,
    Waived,
    BlockedByEmpiricalEvalGap,
    BlockedByModelCompatibilityGap,
    BlockedByBudgetGovernanceGap,
    BlockedByTokenCountingGap,
    BlockedByCachePolicyGap,
    BlockedByCompactionPolicyGap,
    BlockedByRollbackGap,
    BlockedByChangeGap,
}

impl GateState {
    pub(super) fn of(current: State, target: State, blockers: &[Blocker], waived: bool) -> Self {
        use BlockerCode as Code;
        const GAPS: [(Code, GateState); 8] = [
            (Code::EmpiricalEvalMissing, GateState::BlockedByEmpiricalEvalGap),
            (Code::ModelCompatibilityMissing, GateState::BlockedByModelCompatibilityGap),
            (Code::BudgetProfileMissing, GateState::BlockedByBudgetGovernanceGap),
            (Code::OverBudget, GateState::BlockedByBudgetGovernanceGap),
            (Code::TokenCountingPolicyMissing, GateState::BlockedByTokenCountingGap),
            (Code::CachePolicyMissing, GateState::BlockedByCachePolicyGap),
            (Code::CompactionPolicyMissing, GateState::BlockedByCompactionPolicyGap),
            (Code::RollbackTargetMissing, GateState::BlockedByRollbackGap),
        ];
        if blockers.iter().any(|blocker| blocker.code == Code::SecondApproverRequired) {
            return Self::AwaitingApproval;
        }
        if !blockers.is_empty() {
            let gap =
                GAPS.iter().find(|(code, _)| blockers.iter().any(|blocker| blocker.code == *code));
            return gap.map_or(Self::BlockedByChangeGap, |(_, state)| *state);
        }
        match target {
            _ if waived => Self::Waived,
            State::Active if current == State::Available => Self::Baseline,
            State::Active => Self::ReadyForProduction,
            State::Canary => Self::ReadyForCanary,
            State::Shadow => Self::ReadyForEvalOnly,
            State::Deprecated => Self::Superseded,
            State::Available | State::Retired => Self::ReleaseStateUpdated,
        }
    }
}
