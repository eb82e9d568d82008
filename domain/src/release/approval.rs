//! The second admin's verdict on a proposal. An approval makes the move, through the gate as it
//! stands then.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::authorization::Authority;
use super::review::PREPARATION_WINDOW;
use super::{
    Act, Action, Blocker, Entry, ExecutionStatus, Move, PromptState, Proposal, ProposalKind,
    Reason, Receipt, Refusal, ReviewVerdict, StateChange, TransitionError,
};
use crate::Timestamp;
use crate::access::AccountChange;

/// What others have done to each of the two accounts and, in turn, to theirs.
#[derive(Debug, Clone, Default)]
pub struct AccountLinks {
    pub of_author: Vec<AccountChange>,
    pub of_reviewer: Vec<AccountChange>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProposalResult {
    pub execution_key: String,
    pub status: ExecutionStatus,
    pub refusals: Vec<Refusal>,
    pub proposal: Proposal,
    /// The gate's answer, when the verdict asked it.
    pub receipt: Option<Receipt>,
}

impl ProposalResult {
    /// Each a code, a space and its explanation.
    pub fn reasons(&self) -> Vec<String> {
        let blockers = self.receipt.iter().flat_map(|receipt| &receipt.blockers);
        let refusals = self.refusals.iter().map(|refusal| refusal.with_explanation());
        refusals.chain(blockers.map(Blocker::to_string)).collect()
    }
}

impl Proposal {
    /// From when on a change to either account counts as a tie.
    pub fn prepared_since(&self) -> Timestamp {
        self.proposed_at - PREPARATION_WINDOW
    }

    fn refusal(
        &self,
        verdict: ReviewVerdict,
        reviewer: &str,
        links: &AccountLinks,
        takes_two: bool,
    ) -> Option<Refusal> {
        // One person could as well ask from a new account and approve from their own, or use two
        // new ones. So nobody may stand behind both.
        let behind = |name: &str, changes: &[AccountChange]| -> Vec<String> {
            let recent = changes.iter().filter(|change| change.at >= self.prepared_since());
            recent.map(|change| change.actor.clone()).chain([name.to_owned()]).collect()
        };
        let first = behind(self.author(), &links.of_author);
        let shared = behind(reviewer, &links.of_reviewer).iter().any(|name| first.contains(name));
        if !self.is_waiting() {
            Some(Refusal::NotAwaitingApproval)
        } else if verdict == ReviewVerdict::Reject && !self.is_emergency() {
            // Saying no to what has not happened takes no second person.
            None
        } else if reviewer == self.author() {
            Some(Refusal::ApproverIsActor)
        } else {
            (shared && takes_two).then_some(Refusal::ApproverNotIndependent)
        }
    }
}

impl PromptState {
    /// For an approved change of policy, the caller stores the policy with the outcome.
    pub fn decide(
        &self,
        proposal: &Proposal,
        (verdict, reason): (ReviewVerdict, &Reason),
        links: &AccountLinks,
        act: &Act,
    ) -> Result<StateChange<ProposalResult>, TransitionError> {
        let (action, status) = match verdict {
            ReviewVerdict::Approve => (Action::Approve, ExecutionStatus::Approved),
            ReviewVerdict::Reject if act.actor == proposal.author() && !proposal.is_emergency() => {
                (Action::Withdraw, ExecutionStatus::Withdrawn)
            }
            ReviewVerdict::Reject => (Action::Reject, ExecutionStatus::Rejected),
        };
        let entry = proposal.entry(action, act, reason.as_str());
        // Where the reviewer could make the move alone, a tie between the accounts gains nothing.
        let takes_two = match &proposal.subject {
            ProposalKind::Promotion(Move { transition, .. }) => self
                .needs_second_admin(&transition.registry_scope, transition.target_release_status),
            _ => true,
        };
        if let Some(refusal) = proposal.refusal(verdict, &act.actor, links, takes_two) {
            return Ok(self.refuse(proposal, refusal, None, entry));
        }
        let mut decided = Proposal {
            status,
            reviewed_by: Some(act.actor.clone()),
            reviewed_at: Some(act.at),
            review_reason: Some(reason.clone()),
            ..proposal.clone()
        };

        // What follows is the author's act, which the reviewer has let through.
        let asked =
            Act { actor: proposal.actor.clone(), at: act.at, id: proposal.execution_key.clone() };
        let mut effect = self.unchanged(None, Vec::new());
        match (verdict, &mut decided.subject) {
            (ReviewVerdict::Reject, _) | (_, ProposalKind::EmergencyWaiver(_)) => {}
            (_, ProposalKind::PolicyChange { .. }) => {
                let entry = Entry::new(self.key(), Action::ChangePolicy, &asked, &proposal.reason);
                effect.entries.push(entry);
            }
            (_, ProposalKind::Promotion(movement) | ProposalKind::Waiver(movement)) => {
                let StateChange { answer, registry, entries, proposals } =
                    self.attempt(&movement.transition, &asked, Authority::Approved(proposal))?;
                if !answer.applied {
                    return Ok(self.refuse(proposal, Refusal::GateBlocked, Some(answer), entry));
                }
                movement.canary_salt = answer.canary.as_ref().map(|canary| canary.salt.clone());
                effect = StateChange { answer: Some(answer), registry, entries, proposals };
            }
        }
        let StateChange { answer: receipt, registry, entries, mut proposals } = effect;
        let approved = |entry| Entry { approved_by: Some(act.actor.clone()), ..entry };
        let entries = std::iter::once(entry).chain(entries.into_iter().map(approved)).collect();
        proposals.retain(|other| other.execution_key != decided.execution_key);
        proposals.push(decided.clone());
        let (execution_key, refusals) = (decided.execution_key.clone(), Vec::new());
        let answer = ProposalResult { execution_key, status, refusals, proposal: decided, receipt };
        Ok(StateChange { answer, registry, entries, proposals })
    }

    /// The proposal stays as it was, and the attempt is recorded.
    fn refuse(
        &self,
        proposal: &Proposal,
        refusal: Refusal,
        receipt: Option<Receipt>,
        entry: Entry,
    ) -> StateChange<ProposalResult> {
        let answer = ProposalResult {
            execution_key: proposal.execution_key.clone(),
            status: ExecutionStatus::Refused,
            refusals: vec![refusal],
            proposal: proposal.clone(),
            receipt,
        };
        let entry = Entry { applied: false, blockers: answer.reasons(), ..entry };
        self.unchanged(answer, vec![entry])
    }

    fn unchanged<T>(&self, answer: T, entries: Vec<Entry>) -> StateChange<T> {
        StateChange { answer, registry: self.registry.clone(), entries, proposals: Vec::new() }
    }
}
