//! Rotating the keys. A generation comes into force only once every running node has it, since a
//! node without it could neither read new text nor record a rollback.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable as _};
use domain::evidence::{Fact, Leaf};
use domain::{Digest, Timestamp, UserName};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::platform::{Clock, Error, Result, random_secret};
use crate::store::{self, Database, log};

/// A node that has been killed holds a rotation up for this long.
const NODE_LIFETIME: Duration = Duration::from_mins(1);
const NOT_EVERYWHERE: &str = "KEY_NOT_ON_EVERY_NODE";

pub struct Keys {
    database: Database,
    clock: Clock,
    node_id: String,
    /// The last generation that this node has said it has, and when to say so again.
    reported: Mutex<Option<(Option<Digest>, Timestamp)>>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct KeyGeneration {
    /// From 1.
    pub generation: u16,
    pub id: String,
    pub status: KeyStatus,
    /// It verifies every export that is made from its time on.
    pub public_key: String,
    /// When a rotation put it in force.
    pub since: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum KeyStatus {
    /// It still decrypts what it has encrypted.
    Replaced,
    InForce,
    /// It is in the file, and the next rotation takes it.
    Waiting,
}

impl Keys {
    pub fn new(database: Database, clock: Clock) -> Self {
        Self { database, clock, node_id: random_secret::<12>(), reported: Mutex::default() }
    }

    /// Oldest first.
    pub async fn generations(&self) -> Result<Vec<KeyGeneration>> {
        let (mut tx, keys) = (self.database.read().await?, self.database.keys()?);
        let in_force = store::keys::in_force(&mut tx).await?.len();
        let rotations = log::rotations(&mut tx).await?;
        let describe = |generation: u16| {
            let (own, number) = (keys.generation(generation)?, usize::from(generation));
            Some(KeyGeneration {
                generation,
                id: own.fingerprint.short().to_string(),
                status: match number.cmp(&in_force) {
                    std::cmp::Ordering::Less => KeyStatus::Replaced,
                    std::cmp::Ordering::Equal => KeyStatus::InForce,
                    std::cmp::Ordering::Greater => KeyStatus::Waiting,
                },
                public_key: own.signing.public().to_string(),
                since: number.checked_sub(2).and_then(|at| rotations.get(at)).map(|leaf| leaf.at),
            })
        };
        Ok((1..).map_while(describe).collect())
    }

    /// Adds a generation to the key file, unless one waits there, and puts it in force.
    pub async fn rotate(&self, by: Option<&UserName>) -> Result<Vec<KeyGeneration>> {
        // Nodes that share the file read it within a second.
        let waits =
            ConstantBuilder::new().with_delay(Duration::from_millis(250)).with_max_times(12);
        let tries = (|| self.try_to_rotate(by)).retry(waits);
        tries.when(|error| error.code == NOT_EVERYWHERE).await?;
        self.generations().await
    }

    async fn try_to_rotate(&self, by: Option<&UserName>) -> Result<()> {
        let (mut tx, keys) = (self.database.write(store::keys::LOCK).await?, self.database.keys()?);
        let (old, now) = (store::keys::in_force(&mut tx).await?.len(), self.clock.now());
        keys.reload()?;
        if keys.fingerprints().len() <= old {
            keys.add_generation()?;
        }
        let fingerprints = keys.fingerprints();
        let newer = fingerprints.get(old..).unwrap_or_default();
        let lacking = store::keys::nodes_without(&mut tx, newer, now).await?;
        if lacking > 0 {
            let message = format!(
                "the key file has a new generation, which {lacking} running node(s) lack. Copy the \
                 file to every node, and rotate again. A node that was killed counts for a minute"
            );
            return Err(Error::conflict(NOT_EVERYWHERE, message));
        }
        tx.lock(log::LOCK).await?;
        let head = log::head(&mut tx).await?;
        if !head.is_vouched_for(&tx)? || usize::from(head.generation()) != old {
            let message = "the log's head was tampered with, so no key can take it over";
            return Err(Error::unprocessable("LOG_ALTERED", message));
        }
        let generation = head.generation() + 1;
        let (before, after) = (keys.require(generation - 1)?, keys.require(generation)?);
        let note = before.signing.hand_over((&head.tree).into(), after.signing.public());
        let fact = Fact::Key { generation, note, actor: by.map(ToString::to_string) };
        log::append(&mut tx, &[Leaf::new(now, fact)]).await?;
        store::keys::put_in_force(&mut tx, &fingerprints[..=old]).await?;
        tx.commit().await?;
        keys.put_in_force(generation);
        Ok(())
    }

    /// One round: reads the file again, says what this node has, and learns what is in force.
    pub(crate) async fn follow_keys(&self) -> Result<()> {
        let (keys, now) = (self.database.keys()?, self.clock.now());
        // A node whose file has gone carries on with the keys that it has, and must still count.
        let reloaded = keys.reload();
        let held = keys.fingerprints();
        let newest = held.last().copied();
        if self.reported.lock().is_none_or(|(said, due)| said != newest || due <= now) {
            let mut tx = self.database.write(store::keys::LOCK).await?;
            store::keys::note_node(&mut tx, &self.node_id, newest, [now, now + NODE_LIFETIME])
                .await?;
            tx.commit().await?;
            *self.reported.lock() = Some((newest, now + NODE_LIFETIME / 3));
        }
        let in_force = store::keys::in_force(&mut self.database.read().await?).await?;
        if in_force.is_empty() || !held.starts_with(&in_force) {
            return Err(Error::invalid("key-file: it lacks the generation that is in force"));
        }
        keys.put_in_force(in_force.len() as u16);
        reloaded
    }

    pub(crate) async fn leave(&self) -> Result<()> {
        let mut tx = self.database.write(store::keys::LOCK).await?;
        store::keys::forget_node(&mut tx, &self.node_id).await?;
        tx.commit().await
    }
}
