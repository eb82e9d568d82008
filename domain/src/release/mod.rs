//! The registry and its rules: who serves, what may move, and how a release is undone.
//!
//! Each command is a function from a [`PromptState`] to a [`StateChange`], also when it refuses.

mod approval;
mod authorization;
mod blocker;
mod board;
mod execution;
mod follow;
mod gate;
mod history;
mod next_step;
mod pause;
mod plan;
mod precondition;
mod proposal;
mod review;
mod rollback;
mod shadow;
mod shipment;
mod state;
mod traffic;
mod transition;

pub use approval::{AccountLinks, ProposalResult};
pub use blocker::{Blocker, BlockerCode, GateState};
pub use board::{
    BoardRow, GateReport, ReleaseDetail, ReleaseRow, RollbackOption, TargetCheck, VersionQuery,
};
pub use execution::{Conditions, Execution, ExecutionStatus, Refusal, RollbackResult};
pub use follow::FollowRequest;
pub use gate::GateCheck;
pub use history::{Action, Entry, LiveAt, LiveRelease, live_at};
pub use next_step::NextStep;
pub use plan::ACTOR;
pub use precondition::Precondition;
pub use proposal::{Move, PolicyRuling, Proposal, ProposalKind, rule_on_policy};
pub use review::{ReviewVerdict, review};
pub use rollback::RollbackRequest;
pub use shadow::ShadowRequest;
pub use shipment::{ShipRequest, Shipment, ShipmentStatus};
pub use state::{Act, PromptState, Reason, StateChange, UnknownVersion};
pub use traffic::{RestedOn, TrafficRecord};
pub use transition::{Receipt, TransitionError, TransitionRequest};
