//! Reaching the database: at the start or, if Postgres is away then, once it is back.

use std::sync::Arc;

use super::Node;
use crate::platform::{Clock, Result, Settings};
use crate::shared::{SavedFile, SavedSnapshot};
use crate::store::Database;

async fn open(settings: &Settings) -> Result<Database> {
    let database = Database::open(&settings.database).await?.unlocked(&settings.key_file).await?;
    database.finish_encrypting().await.map(|()| database)
}

/// With a snapshot to serve from, if the database is away.
pub(super) async fn open_or_go_without(
    settings: &Settings,
    clock: &Clock,
) -> Result<(Database, Option<SavedSnapshot>)> {
    if settings.snapshot.max_age.0.is_zero() {
        // They would fall behind, and be used again if the setting changed back.
        [SavedFile::snapshot(settings), SavedFile::spend(settings)]
            .iter()
            .for_each(SavedFile::remove);
    }
    let outage = match open(settings).await {
        Err(error) if error.is_database_outage() && settings.keeps_snapshot() => error,
        opened => return opened.map(|database| (database, None)),
    };
    match SavedSnapshot::read(settings, clock.now()) {
        Ok((saved, keys)) => {
            outage.log();
            tracing::warn!("degraded: starting from the saved snapshot, without the database");
            Ok((Database::unchecked(&settings.database, keys)?, Some(saved)))
        }
        Err(why) => {
            tracing::warn!(
                "{} cannot stand in for the database: {why}",
                SavedFile::snapshot(settings).path.display()
            );
            Err(outage)
        }
    }
}

impl Node {
    /// What a node must know before it serves.
    pub(super) async fn catch_up(&self) -> Result<()> {
        self.keys.follow_keys().await?;
        self.log.sign_account_events().await?;
        self.snapshots.refresh().await?;
        self.token_limits.share_spending().await
    }

    /// Whether it has started from the saved snapshot, and has not reached the database since.
    pub fn is_without_database(&self) -> bool {
        !self.database.is_checked()
    }

    pub async fn until_database_is_back(&self) {
        self.database.until_checked().await;
    }
}

/// Makes the checks and migrations that a start without the database left out. The other jobs
/// then catch up by themselves.
pub(super) async fn reconnect(settings: Arc<Settings>, database: Database) -> Result<()> {
    if !database.is_checked() {
        open(&settings).await?.close().await;
        database.mark_checked();
        tracing::info!("the database is back");
    }
    Ok(())
}
