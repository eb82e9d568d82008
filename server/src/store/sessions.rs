//! Sessions in our database. Only a hash of each id is kept, so a leaked backup signs nobody in.

use std::time::Duration;

use async_trait::async_trait;
use domain::{Digest, Timestamp};
use tower_sessions::session::{Id, Record};
use tower_sessions::{SessionStore, session_store};

use super::database::{Database, Tx};
use super::query::{from_body, sql, to_body};
use crate::platform::{Clock, Error, Result};

#[derive(Clone, derive_more::Debug)]
#[debug("Sessions")]
pub(crate) struct Sessions {
    pub database: Database,
    pub clock: Clock,
}

impl Sessions {
    async fn insert(&self, record: &Record) -> Result<()> {
        let now = self.clock.now();
        let mut tx = self.database.write("sessions").await?;
        sql("DELETE FROM sessions WHERE expires_at <= $1").bind(now).execute(&mut tx).await?;
        let insert = sql("INSERT INTO sessions (id_hash, body, expires_at) VALUES ($1, $2, $3)");
        insert
            .with((hashed(&record.id), to_body(&record.data)?, now + LIFETIME))
            .execute(&mut tx)
            .await?;
        tx.commit().await
    }

    /// Never inserts, or a request in flight could bring a signed-out session back.
    async fn update(&self, record: &Record) -> Result<()> {
        let mut tx = self.database.write("sessions").await?;
        let update = sql("UPDATE sessions SET body = $2 WHERE id_hash = $1");
        update.with((hashed(&record.id), to_body(&record.data)?)).execute(&mut tx).await?;
        tx.commit().await
    }

    async fn select(&self, id: &Id) -> Result<Option<Record>> {
        let query =
            sql("SELECT body, expires_at FROM sessions WHERE id_hash = $1 AND expires_at > $2");
        let row = query
            .with((hashed(id), self.clock.now()))
            .optional(&mut self.database.read().await?)
            .await?;
        let record = |(body, expiry): (String, i64)| {
            let expiry_date = Timestamp::from_micros(expiry).into();
            Ok(Record { id: *id, data: from_body(&body)?, expiry_date })
        };
        row.map(record).transpose()
    }

    async fn remove(&self, id: &Id) -> Result<()> {
        let mut tx = self.database.write("sessions").await?;
        sql("DELETE FROM sessions WHERE id_hash = $1").bind(hashed(id)).execute(&mut tx).await?;
        tx.commit().await
    }
}

#[async_trait]
impl SessionStore for Sessions {
    async fn create(&self, record: &mut Record) -> session_store::Result<()> {
        self.insert(record).await.map_err(backend)
    }

    async fn save(&self, record: &Record) -> session_store::Result<()> {
        self.update(record).await.map_err(backend)
    }

    async fn load(&self, id: &Id) -> session_store::Result<Option<Record>> {
        self.select(id).await.map_err(backend)
    }

    async fn delete(&self, id: &Id) -> session_store::Result<()> {
        self.remove(id).await.map_err(backend)
    }
}

fn hashed(id: &Id) -> Digest {
    Digest::of(id.to_string())
}

fn backend(error: Error) -> session_store::Error {
    session_store::Error::Backend(format!("{:#}", anyhow::Error::from(error)))
}

pub(crate) const LIFETIME: Duration = Duration::from_hours(8);

pub async fn forget_guesses(tx: &mut Tx, subjects: [Digest; 2]) -> Result<()> {
    let delete = sql("DELETE FROM login_attempts WHERE subject IN ($1, $2)");
    delete.with((subjects[0], subjects[1])).run(tx).await
}

/// Returns how many there have been since its window began.
pub async fn add_guess(
    tx: &mut Tx,
    subject: Digest,
    now: Timestamp,
    window: Duration,
) -> Result<i64> {
    sql("DELETE FROM login_attempts WHERE expires_at <= $1").bind(now).execute(tx).await?;
    let count = sql("INSERT INTO login_attempts (subject, attempts, expires_at) VALUES ($1, 1, $2)
         ON CONFLICT (subject) DO UPDATE SET attempts = login_attempts.attempts + 1 RETURNING attempts");
    count.with((subject, now + window)).scalar(tx).await
}
