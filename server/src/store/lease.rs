//! Gives a job to one node at a time. Unlike a lock, a lease keeps no transaction open while the
//! job waits on a model or a verifier, and it lapses if its node dies.

use std::time::Duration;

use super::database::{Database, Tx};
use super::query::sql;
use crate::platform::{Clock, Result, random_secret};

pub(crate) struct Lease {
    name: String,
    holder: String,
    span: Duration,
    database: Database,
    clock: Clock,
}

impl Database {
    /// None while another holds it.
    pub(crate) async fn lease(
        &self,
        clock: &Clock,
        name: &str,
        span: Duration,
    ) -> Result<Option<Lease>> {
        let (holder, now) = (random_secret::<12>(), clock.now());
        let mut tx = self.write(name).await?;
        let take = sql("INSERT INTO leases (name, holder, expires_at) VALUES ($1, $2, $3)
             ON CONFLICT (name) DO UPDATE SET holder = $2, expires_at = $3
             WHERE leases.expires_at <= $4");
        let take = take.with((name, holder.as_str(), now + span, now));
        let taken = take.execute(&mut tx).await? == 1;
        tx.commit().await?;
        let (name, database, clock) = (name.to_owned(), self.clone(), clock.clone());
        Ok(taken.then_some(Lease { name, holder, span, database, clock }))
    }
}

impl Lease {
    /// Call this in the transaction that saves the work. False means that another has taken over.
    pub async fn renew(&self, tx: &mut Tx) -> Result<bool> {
        let renew = sql("UPDATE leases SET expires_at = $1 WHERE name = $2 AND holder = $3");
        let renew = renew.with((self.clock.now() + self.span, self.name.as_str()));
        Ok(renew.bind(self.holder.as_str()).execute(tx).await? == 1)
    }

    pub async fn give_up(self) -> Result<()> {
        let mut tx = self.database.write(&self.name).await?;
        let end = sql("DELETE FROM leases WHERE name = $1 AND holder = $2");
        end.with((self.name, self.holder)).execute(&mut tx).await?;
        tx.commit().await
    }
}
