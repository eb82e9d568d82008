//! Storing what waits for a second admin.

use domain::PromptKey;
use domain::evaluation::Policy;
use domain::release::{self, Act, Entry, ExecutionStatus, Proposal};
use domain::webhook::Notification;

use super::Prompts;
use crate::platform::Result;
use crate::store::{self, Tx};

impl Prompts {
    /// Queues an admin's change to a protected policy. False means that it may be stored now.
    ///
    /// The caller holds the key's lock, and appends `entries` to the history.
    pub(crate) async fn hold_policy(
        &self,
        tx: &mut Tx,
        key: &PromptKey,
        wanted: &Policy,
        act: &Act,
        entries: &mut Vec<Entry>,
    ) -> Result<bool> {
        let current = store::suites::policy(tx, key).await?;
        let earlier = store::proposals::of_key(tx, key).await?;
        let ruling = release::rule_on_policy(key, [&current, wanted], &earlier, act);
        self.save_proposals(tx, &ruling.proposals).await?;
        entries.extend(ruling.entries);
        Ok(ruling.held)
    }

    /// An author who sends the present policy again has taken their change of it back.
    pub(crate) async fn withdraw_policy(
        &self,
        tx: &mut Tx,
        key: &PromptKey,
        act: &Act,
    ) -> Result<()> {
        let mut own = store::proposals::of_key(tx, key).await?;
        own.retain(|it| it.is_waiting() && it.actor == act.actor && it.movement().is_none());
        own.iter_mut().for_each(|it| it.status = ExecutionStatus::Lapsed);
        self.save_proposals(tx, &own).await
    }

    pub(super) async fn save_proposals(&self, tx: &mut Tx, changed: &[Proposal]) -> Result<()> {
        for proposal in changed {
            store::proposals::put(tx, proposal).await?;
            self.outbox.notify_each(tx, Notification::of_proposal(proposal)).await?;
        }
        Ok(())
    }
}
