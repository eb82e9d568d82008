//! Erasing a user: what is stored, what a hold keeps for now, and what is still on its way, such
//! as a running shadow or a report that comes later.

use std::collections::BTreeSet;
use std::time::Duration;

use domain::Timestamp;
use domain::access::Principal;
use domain::evidence::search_key;
use domain::release::Reason;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::SealedEvidence;
use crate::platform::{Error, Result};
use crate::store::erasures::ErasedUser;
use crate::store::{self, Deletable, Erasure, log};

/// For a report that was taken at the last moment, and for nodes whose clocks differ.
pub(super) const MARGIN: Duration = Duration::from_hours(24);

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ErasureRequest {
    pub user_id: String,
    /// Stays in the log for good, so it should not name the user.
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
pub struct Erased {
    pub erased: usize,
    /// The user's packages that a legal hold keeps. They are erased when it is lifted.
    pub held: i64,
    /// The cases that were made of the user's requests, and have left their suites.
    pub cases: usize,
}

impl SealedEvidence {
    pub async fn erase(&self, by: &Principal, request: &ErasureRequest) -> Result<Erased> {
        let id = request.user_id.as_str();
        if id.trim().is_empty() {
            return Err(Error::invalid("userId: name the user whose packages are to be erased"));
        }
        let reason = request.reason.as_str().replace('\0', "\u{fffd}");
        let (erasure, mut all) =
            (Erasure { actor: by.user.to_string(), reason }, Erased::default());
        // The space may be a slip, or the application's own.
        for id in BTreeSet::from([id.trim(), id]) {
            let user = ErasedUser { key: search_key(id), requester: Some(self.signer.conceal(id)) };
            let at = self.note_erasure(user, &erasure).await?;
            let done = self.carry_out(user, at, &erasure).await?;
            all.erased += done.erased;
            all.held += done.held;
            all.cases += done.cases;
        }
        Ok(all)
    }

    /// Carries on with the erasures that a hold has put off, or that a node did not live to end.
    pub(super) async fn resume_erasures(&self) -> Result<()> {
        let open = store::erasures::open_erasures(&mut self.database.read().await?).await?;
        for (user, up_to, erasure) in open {
            self.carry_out(user, up_to, &erasure).await?;
        }
        Ok(())
    }

    /// Under the log's lock, so each package is either stored before this or sees it. Returns the
    /// time of the latest request that it covers, which another node's clock may have put ahead.
    async fn note_erasure(&self, user: ErasedUser, erasure: &Erasure) -> Result<Timestamp> {
        let mut tx = self.database.write(log::LOCK).await?;
        let now = self.clock.now();
        let up_to = store::erasures::open_erasure(&mut tx, user, erasure, now).await?;
        tx.commit().await.map(|()| up_to)
    }

    /// Each step may be repeated, and the erasure stays open until nothing is left to do.
    async fn carry_out(
        &self,
        user: ErasedUser,
        up_to: Timestamp,
        erasure: &Erasure,
    ) -> Result<Erased> {
        let ErasedUser { key: user, requester } = user;
        let (mut scores, mut kept_scores) = (0, 0);
        if let Some(requester) = requester {
            scores = self.delete_scores(Some(requester), up_to).await?;
            kept_scores =
                store::score_custody::left(&mut self.database.read().await?, requester, up_to)
                    .await?;
        }
        let mut tx = self.database.write(log::LOCK).await?;
        store::replays::forget_replay_faults(&mut tx, user).await?;
        tx.commit().await?;
        let erased = self
            .delete_packages(Deletable::OfUser(user), up_to, |leaves| erasure.of(leaves))
            .await?;

        let mut tx = self.database.write(log::LOCK).await?;
        let copied = store::copies::mark_erased(&mut tx, user, up_to).await?;
        tx.commit().await?;
        let cases = self.erase_cases(&copied, &erasure.actor).await?;

        let mut tx = self.database.write(log::LOCK).await?;
        let kept_copies = store::copies::unlink_erased(&mut tx, user, up_to).await?;
        let held =
            store::erasures::close_erasure(&mut tx, user, up_to, kept_copies + kept_scores).await?;
        tx.commit().await?;
        if erased + copied.len() + scores > 0 {
            self.database.empty_write_ahead_log().await?;
        }
        Ok(Erased { erased, held, cases })
    }
}
