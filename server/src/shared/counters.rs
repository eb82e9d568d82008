//! Counts that the request path raises in memory, and that reach the database a moment later.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::platform::{Error, Result};
use crate::store::{self, Database, ReleaseKey};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Counter {
    /// A package that should have been sealed, and was not.
    Gap,
    Sampled,
    Run,
    Skipped,
    /// The queue had no room. A sampled copy counts as skipped too.
    Dropped,
    /// Skipped, because its input has a pair already.
    Repeated,
    Capped,
    Failed,
    /// An answer to which the judge gave no score.
    Unjudged,
}

type UnsavedCounts = BTreeMap<(ReleaseKey, Counter), i64>;

pub struct Counters {
    pub(crate) database: Database,
    pub(crate) unsaved: Mutex<UnsavedCounts>,
    /// Held while saving, so that a reader does not miss counts that are on their way.
    pub(crate) saving: tokio::sync::Mutex<()>,
}

impl Counters {
    pub(crate) fn add(&self, place: &ReleaseKey, counter: Counter) {
        *self.unsaved.lock().entry((place.clone(), counter)).or_default() += 1;
    }

    /// What cannot be saved stays in memory, so an outage's gaps are counted once it is over.
    pub(crate) async fn save_counters(self: &Arc<Self>) -> Result<()> {
        // In a task of its own: dropped just after its commit, it would save the same counts again.
        let counters = self.clone();
        tokio::spawn(async move { counters.move_counts().await }).await.map_err(Error::internal)?
    }

    async fn move_counts(&self) -> Result<()> {
        let _turn = self.saving.lock().await;
        let counts = self.unsaved.lock().clone();
        if counts.is_empty() {
            return Ok(());
        }
        let mut tx = self.database.write("counters").await?;
        for ((place, counter), more) in &counts {
            store::counters::add_count(&mut tx, place, counter.into(), *more).await?;
        }
        tx.commit().await?;
        self.unsaved.lock().retain(|what, count| {
            *count -= counts.get(what).copied().unwrap_or(0);
            *count > 0
        });
        Ok(())
    }

    /// Totals over all nodes, of one release or of all.
    pub(crate) async fn counts<const N: usize>(
        self: &Arc<Self>,
        place: Option<&ReleaseKey>,
        counters: [Counter; N],
    ) -> Result<[i64; N]> {
        self.save_counters().await?;
        let totals = store::counters::totals(&mut self.database.read().await?, place).await?;
        let totals: BTreeMap<String, i64> = totals.into_iter().collect();
        Ok(counters.map(|counter| totals.get(<&str>::from(counter)).copied().unwrap_or(0)))
    }
}
