//! Legal holds. A held package outlasts both retention and erasure.

use domain::access::Principal;
use domain::evidence::{Fact, Leaf};
use domain::release::Reason;

use super::SealedEvidence;
use crate::platform::{Error, Result};
use crate::store::{self, Hold, HoldInForce, HoldRequest, Tx, log};

impl SealedEvidence {
    pub async fn holds(&self) -> Result<Vec<HoldInForce>> {
        store::holds::in_force(&mut self.database.read().await?).await
    }

    pub async fn place_hold(&self, by: &Principal, terms: HoldRequest) -> Result<HoldInForce> {
        let names_something = terms.prompt_key.is_some()
            || [&terms.package_id, &terms.user_id, &terms.tenant_id].iter().any(|id| id.is_some());
        if !names_something {
            return Err(Error::invalid("a hold names a package, a prompt, a user or a tenant"));
        }
        if let Some(key) = &terms.prompt_key {
            self.snapshots.require_prompt(key).await?;
        }
        let mut tx = self.change_holds().await?;
        let mut request_key = None;
        if let Some(id) = &terms.package_id {
            let unknown = || Error::not_found("UNKNOWN_PACKAGE", "no stored package has this id");
            request_key =
                Some(store::packages::get(&mut tx, id).await?.ok_or_else(unknown)?.request_key);
        }
        let act = self.clock.act(&by.user);
        let hold =
            Hold { hold_id: format!("HLD-{}", act.id), terms, actor: act.actor, placed_at: act.at };
        let terms = &hold.terms;
        let requester = terms.user_id.as_deref().map(|id| self.signer.conceal(id));
        store::holds::insert_hold(&mut tx, &hold, request_key, requester).await?;
        let packages = store::holds::covered(&mut tx, terms).await?;
        self.commit_hold(tx, by, &hold, true, &terms.reason).await?;
        Ok(HoldInForce { hold, packages })
    }

    pub async fn lift_hold(&self, by: &Principal, hold_id: &str, reason: &Reason) -> Result<Hold> {
        let mut tx = self.change_holds().await?;
        let hold = store::holds::remove_hold(&mut tx, hold_id).await?;
        let Some(hold) = hold else {
            return Err(store::holds::not_in_force(&mut tx, hold_id).await?);
        };
        self.commit_hold(tx, by, &hold, false, reason).await?;
        // The hold is lifted whatever becomes of this, and retention's next round tries again.
        drop(self.resume_erasures().await.inspect_err(Error::log));
        Ok(hold)
    }

    /// Every node must hear of it, and the revision is locked before the log.
    async fn change_holds(&self) -> Result<Tx> {
        let mut tx = self.database.write("holds").await?;
        tx.announce().await?;
        tx.lock(log::LOCK).await.map(|()| tx)
    }

    async fn commit_hold(
        &self,
        mut tx: Tx,
        by: &Principal,
        hold: &Hold,
        placed: bool,
        reason: &Reason,
    ) -> Result<()> {
        let fact = Fact::Hold {
            hold_id: hold.hold_id.clone(),
            placed,
            actor: by.user.to_string(),
            reason: reason.as_str().to_owned(),
        };
        log::append(&mut tx, &[Leaf::new(self.clock.now(), fact)]).await?;
        self.snapshots.commit_and_publish(tx).await
    }
}
