//! The daily caps. A call is claimed in the database before it is made, so a cap holds across
//! nodes and restarts.

use domain::{PromptKey, Timestamp};

use super::lanes::HOUR;
use crate::platform::Result;
use crate::store::{self, CallClaim, Database, ReleaseKey, Tx};

const LOCK: &str = "shadow-calls";

/// What a piece of work must fit under.
#[derive(Clone, Copy)]
pub(super) struct Caps<'a> {
    pub key: &'a PromptKey,
    /// The key's `traffic.daily-call-cap`, if it has monitors.
    pub traffic: Option<u32>,
    /// A shadow's own, which counts only that version's answers.
    pub shadow: Option<(&'a ReleaseKey, u32)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum UsedUp {
    Traffic,
    Shadow,
}

impl Caps<'_> {
    /// Returns the cap that refuses it, if one does.
    pub async fn claim(self, database: &Database, claim: CallClaim) -> Result<Option<UsedUp>> {
        // For the rest of a capped day, that takes no lock to find out.
        if let Some(used_up) = self.refusal(&mut database.read().await?, claim).await? {
            return Ok(Some(used_up));
        }
        let mut tx = database.write(LOCK).await?;
        if let Some(used_up) = self.refusal(&mut tx, claim).await? {
            return Ok(Some(used_up));
        }
        if let Some((release, _)) = self.shadow {
            store::counters::count_call(&mut tx, release, claim.at).await?;
        }
        if self.traffic.is_some() {
            store::monitor_calls::claim(&mut tx, self.key, claim).await?;
        }
        tx.commit().await.map(|()| None)
    }

    async fn refusal(self, tx: &mut Tx, claim: CallClaim) -> Result<Option<UsedUp>> {
        if let Some(cap) = self.traffic.map(i64::from) {
            let (all, alone) = store::monitor_calls::claimed(tx, self.key, claim.at).await?;
            // However many nodes there are, pairs keep the part of the cap that the day has left.
            let is_ahead = claim.alone && alone as f64 >= cap as f64 * part_of_day(claim.at);
            if all + claim.calls as i64 > cap || is_ahead {
                return Ok(Some(UsedUp::Traffic));
            }
        }
        let Some((release, cap)) = self.shadow else { return Ok(None) };
        let made = store::counters::shadow_calls(tx, release, claim.at).await?;
        Ok((made >= i64::from(cap)).then_some(UsedUp::Shadow))
    }
}

/// How much of the UTC day will be over in an hour.
fn part_of_day(now: Timestamp) -> f64 {
    let hour = HOUR.as_micros() as i64;
    (now.micros().rem_euclid(24 * hour) + hour) as f64 / (24 * hour) as f64
}
