//! Deleting packages, for retention or an erasure. Each leaf stays, and the deletion is logged.

use domain::evidence::{Deletion, Fact, Leaf};
use domain::{ShortHash, Timestamp};

use super::SealedEvidence;
use super::erasures::MARGIN;
use crate::gateway::REPORTING_PERIOD;
use crate::platform::Result;
use crate::store::{self, Deletable, log};

impl SealedEvidence {
    /// Deletes what has outlived its period, and returns how many packages that was. The log's
    /// lock keeps two nodes from deleting the same one.
    pub async fn apply_retention(&self) -> Result<usize> {
        self.resume_erasures().await?;
        let (retention, now) = (&self.settings.evidence.retention, self.clock.now());
        let mut tx = self.database.write(log::LOCK).await?;
        let forgotten = now - REPORTING_PERIOD - MARGIN;
        store::erasures::forget_erasures(&mut tx, forgotten).await?;
        store::attempts::forget_attempts(&mut tx, now).await?;
        tx.commit().await?;
        if !retention.enabled {
            return Ok(0);
        }
        self.delete_scores(None, now - retention.period.0).await?;
        let mut deleted = 0;
        for (which, period) in
            [(Deletable::All, retention.period), (Deletable::Clean, retention.clean_period)]
        {
            let up_to = now - period.0;
            let fact = |of| Fact::Deletion {
                of,
                cause: Deletion::Retention,
                up_to: Some(up_to),
                actor: None,
                reason: String::new(),
            };
            deleted += self.delete_packages(which, up_to, fact).await?;
        }
        Ok(deleted)
    }

    /// With their pairs. The log's lock keeps a hold from being placed meanwhile.
    pub(super) async fn delete_scores(
        &self,
        requester: Option<ShortHash>,
        up_to: Timestamp,
    ) -> Result<usize> {
        let mut deleted = 0;
        loop {
            let mut tx = self.database.write(store::scores::LOCK).await?;
            tx.lock(log::LOCK).await?;
            let some = store::score_custody::delete_some(&mut tx, requester, up_to).await?;
            tx.commit().await?;
            if some == 0 {
                return Ok(deleted);
            }
            deleted += some;
        }
    }

    pub(super) async fn delete_packages(
        &self,
        which: Deletable,
        up_to: Timestamp,
        fact: impl Fn(Vec<u64>) -> Fact,
    ) -> Result<usize> {
        let mut deleted = 0;
        loop {
            let mut tx = self.database.write(log::LOCK).await?;
            let of = store::packages::delete_some(&mut tx, which, up_to).await?;
            if of.is_empty() {
                return tx.commit().await.map(|()| deleted);
            }
            deleted += of.len();
            log::append(&mut tx, &[Leaf::new(self.clock.now(), fact(of))]).await?;
            tx.commit().await?;
        }
    }
}
