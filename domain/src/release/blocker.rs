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
    pub fn requirement(self) -> &'static str {
        match self {
            Self::IllegalStateTransition => "The move is allowed from the current state",
            Self::EvaluationNotForBundleHash => {
                "No evaluation of other content stands in for this one"
            }
            Self::ChangeLedgerMissing => "The version says what it changes",
            Self::PromptInjectionGateFailed => "The injection cases and probes hold",
            Self::NonFunctionalGateFailed => "Latency and cost are within the policy's limits",
            Self::EmpiricalEvalMissing => "An evaluation meets the policy",
            Self::TevvGateNotReady => "The evaluation covers all that production needs",
            Self::ModelCompatibilityMissing => "The model's provider is configured",
            Self::BudgetProfileMissing => "An input budget is set",
            Self::OverBudget => "The prompt's own text fits its budget",
            Self::TokenCountingPolicyMissing => "The budget says how tokens are counted",
            Self::CachePolicyMissing => "The budget says what may be cached",
            Self::CompactionPolicyMissing => "The budget says what happens when it is exceeded",
            Self::RollbackTargetMissing => "There is a way back to the live version",
            Self::TrafficRegression => "No monitor finds it worse on real traffic",
            Self::TrafficEvidenceMissing => "Each monitor has compared enough real answers",
            Self::StoppedByGuard => "The guard has not stopped it",
            Self::NoOtherActiveRelease => "Another version keeps serving",
            Self::StageOccupied => "No other version is at this stage",
            Self::BundleNotRunnable => "The content is stored and verifies",
            Self::KeyArchived => "The prompt is not archived",
            Self::SecondApproverRequired => "A second person approves",
            Self::EmergencyWaiverForbidden => "The policy allows an emergency waiver",
        }
    }
}

/// A reason why a move is refused. On the wire it is one string: the code, a space, the remedy.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, derive_more::Display)]
#[serde(try_from = "String", into = "String")]
#[display("{code} {remedy}")]
pub struct Blocker {
    pub code: BlockerCode,
    pub remedy: String,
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
        Ok(Self { code: code.parse()?, remedy: remedy.to_owned() })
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
