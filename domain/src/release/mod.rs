//! The registry and its rules: who serves, what may move, and how a release is undone.
//!
//! Each command is a function from a [`Dossier`] to an [`Outcome`]. A refusal is an outcome too.

mod approval;
mod blocker;
mod board;
mod canary;
mod clearance;
mod dossier;
mod execution;
mod gate;
mod history;
mod proposal;
mod registry;
mod review;
mod rollback;
mod shadow;
mod state;
mod transition;

pub use approval::{ProposalResult, Ties};
pub use blocker::{Blocker, BlockerCode, GateState};
pub use board::{BoardRow, GateReport, ReleaseDetail, ReleaseRow, RollbackOption, TargetCheck};
pub use canary::{Canary, Share, Targeting};
pub use dossier::{Act, Dossier, Outcome, Reason, UnknownVersion};
pub use execution::{Conditions, Execution, ExecutionStatus, Refusal, RollbackResult};
pub use gate::Check;
pub use history::{Action, Entry, LiveAt, LiveRelease, live_at};
pub use proposal::{Move, PolicyRuling, Proposal, Subject, rule_on_policy};
pub use registry::{Decision, Lineage, Registry, Release, Serving};
pub use review::{Verdict, review};
pub use rollback::RollbackRequest;
pub use shadow::{ShadowLimits, ShadowRequest};
pub use state::State;
pub use transition::{Receipt, TransitionError, TransitionRequest};
