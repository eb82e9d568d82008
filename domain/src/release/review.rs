//! The second person's review of an emergency stop. It never moves traffic.

use std::time::Duration;

use super::{Act, Action, Entry, Execution, ExecutionStatus, Reason, Refusal};
use crate::Timestamp;
use crate::access::AccountChange;

/// How long before a stop its author's changes to an account still disqualify that account.
pub(super) const PREPARATION_WINDOW: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ReviewVerdict {
    Approve,
    Reject,
}

impl Execution {
    /// From when on its author's changes to an account disqualify that account from reviewing it.
    pub fn prepared_since(&self) -> Timestamp {
        self.executed_at - PREPARATION_WINDOW
    }
}

/// Returns the reviewed execution or the refusal, and the history entry for either.
///
/// `reviewer_changes` is what others have done to the reviewer's account and, in turn, to theirs.
pub fn review(
    execution: &Execution,
    verdict: ReviewVerdict,
    reason: &Reason,
    reviewer_changes: &[AccountChange],
    act: &Act,
) -> (Result<Execution, Refusal>, Entry) {
    let prepared_since = execution.prepared_since();
    let by_author =
        |change: &AccountChange| change.actor == execution.actor && change.at >= prepared_since;
    let refusal = if execution.status != ExecutionStatus::AwaitingApproval {
        Some(Refusal::NotAwaitingApproval)
    } else if act.actor == execution.actor {
        Some(Refusal::ApproverIsActor)
    } else {
        reviewer_changes.iter().any(by_author).then_some(Refusal::ApproverNotIndependent)
    };

    let (by, at) = (Some(act.actor.clone()), Some(act.at));
    let base = Execution { review_reason: Some(reason.clone()), ..execution.clone() };
    let (action, reviewed) = match verdict {
        ReviewVerdict::Approve => (
            Action::Approve,
            Execution {
                status: ExecutionStatus::Approved,
                approved_by: by,
                approved_at: at,
                ..base
            },
        ),
        ReviewVerdict::Reject => (
            Action::Reject,
            Execution {
                status: ExecutionStatus::Rejected,
                rejected_by: by,
                rejected_at: at,
                ..base
            },
        ),
    };
    let entry = Entry {
        reference: execution.execution_key.clone(),
        registry_scope: Some(execution.registry_scope.clone()),
        prompt_version: execution.from_version.clone(),
        applied: refusal.is_none(),
        blockers: refusal.iter().map(|refusal| refusal.with_explanation()).collect(),
        ..Entry::new(&execution.prompt_key, action, act, reason.as_str())
    };
    (refusal.map_or(Ok(reviewed), Err), entry)
}
