//! Sessions in our database. Only a hash of each id is kept, so a leaked backup signs nobody in.

use std::fmt;

use async_trait::async_trait;
use domain::{Digest, Timestamp};
use tower_sessions::cookie::SameSite;
use tower_sessions::session::{Id, Record};
use tower_sessions::{Expiry, SessionManagerLayer, SessionStore, session_store};

use super::session::LIFETIME;
use crate::store::{from_body, sql, to_body};
use crate::{Error, Result, Services};

#[derive(Clone)]
pub(crate) struct Sessions(Services);

pub(crate) fn session_layer(services: &Services) -> SessionManagerLayer<Sessions> {
    let settings = &services.settings;
    let secure = settings.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
    // Browsers honour the stricter prefix only for a cookie on the whole host.
    let (name, path) = match (secure, settings.base_path.as_str()) {
        (true, "") => ("__Host-promptgate", "/"),
        (true, path) => ("__Secure-promptgate", path),
        (false, "") => ("promptgate", "/"),
        (false, path) => ("promptgate", path),
    };
    SessionManagerLayer::new(Sessions(services.clone()))
        .with_name(name)
        .with_path(path.to_owned())
        .with_secure(secure)
        .with_same_site(SameSite::Lax)
        .with_expiry(Expiry::OnSessionEnd)
}

impl Sessions {
    async fn insert(&self, record: &Record) -> Result<()> {
        let now = self.0.now();
        let mut tx = self.0.database.write("sessions").await?;
        sql("DELETE FROM sessions WHERE expires_at <= $1").bind(now).execute(&mut tx).await?;
        let insert = sql("INSERT INTO sessions (id_hash, body, expires_at) VALUES ($1, $2, $3)");
        insert
            .bind(hashed(&record.id))
            .bind(to_body(&record.data)?)
            .bind(now + LIFETIME)
            .execute(&mut tx)
            .await?;
        tx.commit().await
    }

    /// Never inserts, or a request in flight could bring a signed-out session back.
    async fn update(&self, record: &Record) -> Result<()> {
        let mut tx = self.0.database.write("sessions").await?;
        let update = sql("UPDATE sessions SET body = $2 WHERE id_hash = $1");
        update.bind(hashed(&record.id)).bind(to_body(&record.data)?).execute(&mut tx).await?;
        tx.commit().await
    }

    async fn select(&self, id: &Id) -> Result<Option<Record>> {
        let query =
            sql("SELECT body, expires_at FROM sessions WHERE id_hash = $1 AND expires_at > $2");
        let row = query
            .bind(hashed(id))
            .bind(self.0.now())
            .optional(&mut self.0.database.read().await?)
            .await?;
        let record = |(body, expiry): (String, i64)| {
            Ok(Record {
                id: *id,
                data: from_body(&body)?,
                expiry_date: Timestamp::from_micros(expiry).into(),
            })
        };
        row.map(record).transpose()
    }

    async fn remove(&self, id: &Id) -> Result<()> {
        let mut tx = self.0.database.write("sessions").await?;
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

impl fmt::Debug for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Sessions")
    }
}

fn hashed(id: &Id) -> Digest {
    Digest::of(id.to_string())
}

fn backend(error: Error) -> session_store::Error {
    session_store::Error::Backend(format!("{:#}", anyhow::Error::from(error)))
}
