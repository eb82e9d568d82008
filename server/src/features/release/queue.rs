//! The approval queue: all that waits for a second admin, and their verdicts.

use domain::access::{AccountChange, Permission, Principal, may_be_one_person};
use domain::{PromptKey, Timestamp};

use domain::release::{
    self, AccountLinks, Execution, ExecutionStatus, Proposal, ProposalKind, ProposalResult, Reason,
    Refusal, ReviewVerdict, RollbackResult,
};
use domain::rollout::GuardVerdict;
use domain::webhook::Notification;
use engine::registry::Registry;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Releases;
use crate::platform::{Error, Result};
use crate::store::account_events::changes_to;
use crate::store::{self, Tx, history, parsed};

/// One item of the queue. Each has a `kind` and an `executionKey`.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Waiting {
    EmergencyStop(Box<Execution>),
    #[serde(untagged)]
    Proposal(Box<Proposal>),
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
pub enum Reviewed {
    Proposal(Box<ProposalResult>),
    Stop(RollbackResult),
}

impl Waiting {
    pub fn key(&self) -> &PromptKey {
        match self {
            Self::EmergencyStop(stop) => &stop.prompt_key,
            Self::Proposal(proposal) => &proposal.prompt_key,
        }
    }
    pub fn since(&self) -> Timestamp {
        match self {
            Self::EmergencyStop(stop) => stop.executed_at,
            Self::Proposal(proposal) => proposal.proposed_at,
        }
    }
}

impl Reviewed {
    /// Why it was refused: each a code, a space and its explanation.
    pub fn reasons(&self) -> Vec<String> {
        match self {
            Self::Proposal(result) => result.reasons(),
            Self::Stop(result) => result.refusals.iter().map(|it| it.with_explanation()).collect(),
        }
    }
}

impl Releases {
    /// Oldest first.
    pub async fn awaiting_review(&self, by: &Principal) -> Result<Vec<Waiting>> {
        let mut tx = self.database.read().await?;
        let stops = store::rollbacks::awaiting_review(&mut tx).await?.into_iter().map(Box::new);
        let asked = store::proposals::waiting(&mut tx).await?.into_iter().map(Box::new);
        let mut queue: Vec<Waiting> =
            stops.map(Waiting::EmergencyStop).chain(asked.map(Waiting::Proposal)).collect();
        queue.retain(|item| by.sees(item.key()));
        queue.sort_by_key(Waiting::since);
        Ok(queue)
    }

    /// The latest of each sort that wait no longer, newest first.
    pub async fn lately_reviewed(&self, by: &Principal) -> Result<(Vec<Execution>, Vec<Proposal>)> {
        let (mut tx, reach) = (self.database.read().await?, by.reach(Permission::Read));
        Ok((
            store::rollbacks::lately_reviewed(&mut tx, &reach).await?,
            store::proposals::lately_closed(&mut tx, &reach).await?,
        ))
    }

    pub async fn review(
        &self,
        by: &Principal,
        execution_key: &str,
        verdict: ReviewVerdict,
        reason: &Reason,
    ) -> Result<Reviewed> {
        if verdict == ReviewVerdict::Reject && reason.as_str().is_empty() {
            return Err(Error::invalid("reason: a rejection must say why"));
        }
        let mut tx = self.database.write(execution_key).await?;
        match store::proposals::get(&mut tx, execution_key).await? {
            Some(proposal) => {
                let result = self.review_proposal(tx, by, &proposal, (verdict, reason)).await?;
                Ok(Reviewed::Proposal(Box::new(result)))
            }
            None => {
                self.review_stop(tx, by, execution_key, (verdict, reason)).await.map(Reviewed::Stop)
            }
        }
    }

    async fn review_proposal(
        &self,
        mut tx: Tx,
        by: &Principal,
        seen: &Proposal,
        verdict: (ReviewVerdict, &Reason),
    ) -> Result<ProposalResult> {
        let (key, (permission, scope)) = (&seen.prompt_key, seen.needs());
        let withdraws = verdict.0 == ReviewVerdict::Reject
            && seen.author() == by.user.as_str()
            && !seen.is_emergency();
        by.authorize(if withdraws { Permission::Edit } else { permission }, Some(key), scope)?;
        tx.lock_key(key).await?;
        // A policy may be pushed before any bundle, and then the key has no registry yet.
        let registry = store::releases::registry(&mut tx, key).await?;
        let prompt = self
            .prompts
            .state_of(&mut tx, registry.unwrap_or_else(|| Registry::new(key.clone())))
            .await?;
        // Read again under the key's lock: a move may have overtaken it meanwhile.
        let proposal = prompt.proposals.iter().find(|it| it.execution_key == seen.execution_key);
        let proposal = proposal.unwrap_or(seen);

        if verdict.0 == ReviewVerdict::Approve
            && proposal.is_waiting()
            && proposal.on_behalf_of.is_some()
        {
            self.require_guards_consent(&mut tx, proposal).await?;
        }
        let since = proposal.prepared_since();
        let links = AccountLinks {
            of_author: changes_to(&mut tx, &parsed(proposal.author())?, since).await?,
            of_reviewer: ties(&mut tx, by, proposal.author(), since).await?,
        };
        let outcome = prompt.decide(proposal, verdict, &links, &self.clock.act(&by.user))?;
        if let (ExecutionStatus::Approved, ProposalKind::PolicyChange { policy, .. }) =
            (outcome.answer.status, &proposal.subject)
        {
            store::suites::put_policy(&mut tx, key, policy).await?;
        }
        self.prompts.commit(tx, &prompt, outcome).await
    }

    /// A guard's request quotes the figures of its time, and traffic has gone on since.
    async fn require_guards_consent(&self, tx: &mut Tx, asked: &Proposal) -> Result<()> {
        let scope = asked.movement().map(|it| &it.transition.registry_scope);
        let running = store::rollouts::running(tx, &asked.prompt_key).await?;
        let Some(mut rollout) = running.into_iter().find(|it| Some(&it.registry_scope) == scope)
        else {
            return Ok(());
        };
        let policy = store::rollouts::catch_up(tx, &mut rollout).await?;
        match rollout.verdict(&policy.guard, self.clock.now()) {
            GuardVerdict::Promote | GuardVerdict::Advance(_) => Ok(()),
            now => {
                let why = format!(
                    "the guard no longer asks for this. {}",
                    rollout.grounds(now, &policy.guard)
                );
                Err(Error::unprocessable("GUARD_HOLDS", why))
            }
        }
    }

    async fn review_stop(
        &self,
        mut tx: Tx,
        by: &Principal,
        execution_key: &str,
        (verdict, reason): (ReviewVerdict, &Reason),
    ) -> Result<RollbackResult> {
        let refused = |refusal: Refusal| RollbackResult {
            execution_key: execution_key.to_owned(),
            status: ExecutionStatus::Refused,
            registry_scope: None,
            made_scope: false,
            from_version: None,
            to_version: None,
            conditions: None,
            refusals: vec![refusal],
        };

        let Some(execution) = store::rollbacks::get(&mut tx, execution_key).await? else {
            return Ok(refused(Refusal::ExecutionNotFound));
        };
        by.require(Permission::Administer)?;
        tx.lock_key(&execution.prompt_key).await?;
        let changes = ties(&mut tx, by, &execution.actor, execution.prepared_since()).await?;
        let (reviewed, entry) =
            release::review(&execution, verdict, reason, &changes, &self.clock.act(&by.user));
        if let Ok(reviewed) = &reviewed {
            store::rollbacks::put(&mut tx, reviewed).await?;
        }
        self.outbox.notify_each(&mut tx, Notification::of_entry(&entry)).await?;
        history::append(&mut tx, &[entry]).await?;
        tx.commit().await?;
        Ok(reviewed.map_or_else(refused, |reviewed| RollbackResult {
            conditions: None,
            ..(&reviewed).into()
        }))
    }
}

/// Who has changed the reviewer's account lately. An author who may be the same person counts too.
async fn ties(
    tx: &mut Tx,
    reviewer: &Principal,
    author: &str,
    since: Timestamp,
) -> Result<Vec<AccountChange>> {
    let mut changes = changes_to(tx, &reviewer.user, since).await?;
    let behind = store::accounts::people_behind(tx, author).await?;
    let account = store::accounts::user(tx, &reviewer.user).await?;
    if account.is_none_or(|(reviewer, _)| may_be_one_person(&behind, &reviewer)) {
        changes.push(AccountChange { actor: author.to_owned(), at: since });
    }
    Ok(changes)
}
