//! The only two ways in which a package is deleted. Its leaf stays, and the deletion is logged.

use std::time::Duration;

use domain::access::Principal;
use domain::evidence::{Deletion, Fact, Leaf, search_key};
use domain::release::Reason;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::erasures::Erasure;
use super::holds::IS_HELD;
use super::log;
use crate::store::{Query, sql};
use crate::{Error, Result, Services};

/// Small enough that sealing never waits long for the log.
const BATCH: usize = 500;
const SAVE_INTERVAL: Duration = Duration::from_secs(1);
const RETENTION_INTERVAL: Duration = Duration::from_mins(10);
const DELETE: &str =
    "DELETE FROM packages WHERE leaf_index IN (SELECT leaf_index FROM packages WHERE";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ErasureRequest {
    pub user_id: String,
    /// Stays in the log for good, so it should not name the user.
    pub reason: Reason,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct Erased {
    pub erased: usize,
    /// The user's packages that a legal hold keeps.
    pub held: i64,
}

impl Services {
    /// Deletes what has outlived its period, and returns how many packages that was.
    pub async fn apply_retention(&self) -> Result<usize> {
        self.forget_old_erasures().await?;
        self.forget_old_attempts().await?;
        let (retention, now) = (&self.settings.evidence.retention, self.now());
        if !retention.enabled {
            return Ok(0);
        }
        let mut deleted = 0;
        for (condition, period) in [
            (" captured_at <=", retention.period),
            (" clean AND captured_at <=", retention.clean_period),
        ] {
            let up_to = now - period.0;
            let fact = |of| Fact::Deletion {
                of,
                cause: Deletion::Retention,
                up_to: Some(up_to),
                actor: None,
                reason: String::new(),
            };
            deleted += self.delete_packages(|| sql(DELETE).push(condition, up_to), fact).await?;
        }
        Ok(deleted)
    }

    pub async fn erase(&self, by: &Principal, request: &ErasureRequest) -> Result<Erased> {
        if request.user_id.trim().is_empty() {
            return Err(Error::invalid("userId: name the user whose packages are to be erased"));
        }
        let user = search_key(&request.user_id);
        let theirs = || sql(DELETE).push(" user_key =", user);
        let erasure =
            Erasure { actor: by.user.to_string(), reason: request.reason.as_str().to_owned() };
        self.note_erasure(user, &erasure).await?;
        let erased = self.delete_packages(theirs, |leaves| erasure.of(leaves)).await?;
        let held =
            sql("SELECT COUNT(*) FROM packages WHERE user_key = $1 AND ").bind(user).then(IS_HELD);
        Ok(Erased { erased, held: held.one::<(i64,)>(&mut self.database.read().await?).await?.0 })
    }

    async fn delete_packages(
        &self,
        matching: impl Fn() -> Query,
        fact: impl Fn(Vec<u64>) -> Fact,
    ) -> Result<usize> {
        let mut deleted = 0;
        loop {
            let mut tx = self.database.write(log::LOCK).await?;
            let delete = matching()
                .then(" AND NOT ")
                .then(IS_HELD)
                .push(" LIMIT", BATCH)
                .then(") RETURNING leaf_index");
            let rows: Vec<(i64,)> = delete.all(&mut tx).await?;
            if rows.is_empty() {
                sql("DELETE FROM package_counts WHERE packages = 0").execute(&mut tx).await?;
                return tx.commit().await.map(|()| deleted);
            }
            deleted += rows.len();
            let of = rows.into_iter().map(|(index,)| index.cast_unsigned()).collect();
            log::append(&mut tx, &self.log_key, &[Leaf::new(self.now(), fact(of))]).await?;
            tx.commit().await?;
        }
    }

    /// Every node does this. The log's lock keeps two from deleting the same package.
    pub(crate) async fn keep_evidence_tidy(self) {
        let retain = async {
            loop {
                tokio::time::sleep(RETENTION_INTERVAL).await;
                drop(self.apply_retention().await.inspect_err(Error::log));
            }
        };
        let save = async {
            loop {
                tokio::time::sleep(SAVE_INTERVAL).await;
                // A failure keeps the counts, and the snapshot's poll already reports the outage.
                drop(self.save_counters().await);
            }
        };
        tokio::join!(retain, save);
    }
}
