//! Erasure of what is not stored yet: a call or a shadow that is running, or a report that comes later.

use std::time::Duration;

use domain::Digest;
use domain::evidence::{Columns, Deletion, Fact};

use super::{REPORTING_PERIOD, holds, log};
use crate::store::{Tx, sql};
use crate::{Result, Services};

/// For a report that was taken at the last moment, and for nodes whose clocks differ.
const MARGIN: Duration = Duration::from_hours(24);

pub(super) struct Erasure {
    pub actor: String,
    pub reason: String,
}

impl Erasure {
    pub fn of(&self, leaves: Vec<u64>) -> Fact {
        Fact::Deletion {
            of: leaves,
            cause: Deletion::Erasure,
            up_to: None,
            actor: Some(self.actor.clone()),
            reason: self.reason.clone(),
        }
    }
}

impl Services {
    /// Under the log's lock, so each package is either stored before this or sees it.
    pub(super) async fn note_erasure(&self, user: Digest, erasure: &Erasure) -> Result<()> {
        let mut tx = self.database.write(log::LOCK).await?;
        sql("INSERT INTO erasures (user_mark, erased_at, actor, reason) VALUES ($1, $2, $3, $4)
             ON CONFLICT (user_mark) DO UPDATE SET erased_at = $2, actor = $3, reason = $4")
        .bind(self.user_mark(user))
        .bind(self.now())
        .bind(erasure.actor.as_str())
        .bind(erasure.reason.replace('\0', "\u{fffd}"))
        .execute(&mut tx)
        .await?;
        tx.commit().await
    }

    /// For each package, the erasure that came after its request, unless a hold keeps it.
    pub(super) async fn overtaken(
        &self,
        tx: &mut Tx,
        packages: &[&Columns],
    ) -> Result<Vec<Option<Erasure>>> {
        let of_users = packages.iter().filter(|package| package.user_key.is_some());
        // Nearly always there is none, and then one query serves the whole batch.
        let any_since = match of_users.map(|package| package.captured_at).min() {
            None => false,
            Some(earliest) => {
                let query = sql("SELECT erased_at FROM erasures WHERE erased_at >= $1 LIMIT 1");
                query.bind(earliest).optional::<(i64,)>(tx).await?.is_some()
            }
        };
        let mut all = Vec::new();
        for package in packages {
            all.push(match package.user_key.filter(|_| any_since) {
                Some(user) => self.erasure_after(tx, user, package).await?,
                None => None,
            });
        }
        Ok(all)
    }

    async fn erasure_after(
        &self,
        tx: &mut Tx,
        user: Digest,
        package: &Columns,
    ) -> Result<Option<Erasure>> {
        let query =
            sql("SELECT actor, reason FROM erasures WHERE user_mark = $1 AND erased_at >= $2");
        let found = query.bind(self.user_mark(user)).bind(package.captured_at).optional(tx).await?;
        let Some((actor, reason)) = found else { return Ok(None) };
        Ok((!holds::would_hold(tx, package).await?).then_some(Erasure { actor, reason }))
    }

    pub(super) async fn forget_old_erasures(&self) -> Result<()> {
        let mut tx = self.database.write(log::LOCK).await?;
        let query = sql("DELETE FROM erasures WHERE erased_at < $1");
        query.bind(self.now() - REPORTING_PERIOD - MARGIN).execute(&mut tx).await?;
        tx.commit().await
    }

    /// Keyed, so that the database alone cannot confirm a guess at who was erased.
    fn user_mark(&self, user: Digest) -> Digest {
        self.secret.derive(&format!("erased-user {user}"))
    }
}
