//! Ties a database to its key file, and records which generations are in force and who has them.

use std::io;
use std::path::Path;
use std::sync::Arc;

use domain::{Digest, Timestamp};

use super::database::{Database, Tx};
use super::meta;
use super::query::{parsed, sql};
use crate::platform::{Keyring, Result, key_file_fault, private};

pub(crate) const LOCK: &str = "keys";
/// Of each generation that has come into force, oldest first, with spaces between.
const FINGERPRINTS: &str = "key-fingerprint";

impl Database {
    /// Reads the key file, making it if the database is new, and checks that the two belong
    /// together. Without this, only accounts and tokens can be read.
    pub async fn unlocked(self, path: &Path) -> Result<Self> {
        let mut tx = self.write(LOCK).await?;
        let known = in_force(&mut tx).await?;
        let keys = match Keyring::read(path) {
            Ok(keys) => private::file(path, &[]).map(|()| keys),
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            Err(_) if known.is_empty() => Keyring::create(path),
            Err(_) => Err(io::Error::other(
                "the file is missing; copy the one that this database was first started with",
            )),
        };
        let keys = keys.map_err(|error| key_file_fault(path, error))?;
        let held = keys.fingerprints();
        if known.is_empty() {
            put_in_force(&mut tx, &held[..1]).await?;
        } else if known[0] != held[0] {
            let why = "this database was first started with another key; every node needs that one";
            return Err(key_file_fault(path, why));
        } else if !held.starts_with(&known) {
            let why = "the keys have been rotated since this copy was made; copy the newest file";
            return Err(key_file_fault(path, why));
        }
        keys.put_in_force(known.len().max(1) as u16);
        tx.commit().await?;
        Ok(self.with_keys(Arc::new(keys)))
    }

    pub async fn has_keys(&self) -> Result<bool> {
        match in_force(&mut self.read().await?).await {
            // It has not even the table.
            Err(error) if error.code == "INTERNAL" => Ok(false),
            found => Ok(!found?.is_empty()),
        }
    }
}

pub async fn in_force(tx: &mut Tx) -> Result<Vec<Digest>> {
    meta::get(tx, FINGERPRINTS).await?.unwrap_or_default().split_whitespace().map(parsed).collect()
}

pub async fn put_in_force(tx: &mut Tx, fingerprints: &[Digest]) -> Result<()> {
    let all: Vec<String> = fingerprints.iter().map(ToString::to_string).collect();
    meta::set(tx, FINGERPRINTS, &all.join(" ")).await
}

/// Notes a running node, and the last generation that its file has.
pub async fn note_node(
    tx: &mut Tx,
    node: &str,
    newest: Option<Digest>,
    [now, until]: [Timestamp; 2],
) -> Result<()> {
    sql("DELETE FROM nodes WHERE node_id = $1 OR expires_at <= $2")
        .with((node, now))
        .run(tx)
        .await?;
    sql("INSERT INTO nodes VALUES ($1, $2, $3)").with((node, newest, until)).run(tx).await
}

pub async fn forget_node(tx: &mut Tx, node: &str) -> Result<()> {
    sql("DELETE FROM nodes WHERE node_id = $1").bind(node).run(tx).await
}

/// How many running nodes have none of these as their last generation.
pub async fn nodes_without(tx: &mut Tx, wanted: &[Digest], now: Timestamp) -> Result<usize> {
    let query = sql("SELECT newest_key FROM nodes WHERE expires_at > $1").bind(now);
    let newest: Vec<String> = query.column(tx).await?;
    Ok(newest.iter().filter(|it| !it.parse().is_ok_and(|it| wanted.contains(&it))).count())
}
