//! Counts that the request path raises in memory, and that reach the database a moment later.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use domain::{PromptKey, Scope, Version};

use crate::store::sql;
use crate::{Error, Result, Services};

/// A release.
pub(crate) type Place = (PromptKey, Scope, Version);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Counter {
    /// A package that should have been sealed, and was not.
    Gap,
    Sampled,
    Run,
    Skipped,
    Capped,
    Failed,
}

impl Counter {
    fn name(self) -> &'static str {
        match self {
            Self::Gap => "gap",
            Self::Sampled => "sampled",
            Self::Run => "run",
            Self::Skipped => "skipped",
            Self::Capped => "capped",
            Self::Failed => "failed",
        }
    }
}

type Unsaved = BTreeMap<(Place, Counter), i64>;

#[derive(Default)]
pub(crate) struct Counters {
    unsaved: Mutex<Unsaved>,
    /// Held while saving, so that a reader does not miss counts that are on their way.
    saving: tokio::sync::Mutex<()>,
}

impl Counters {
    pub fn add(&self, place: &Place, counter: Counter) {
        *self.unsaved().entry((place.clone(), counter)).or_default() += 1;
    }

    fn unsaved(&self) -> MutexGuard<'_, Unsaved> {
        self.unsaved.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Services {
    /// What cannot be saved stays in memory, so an outage's gaps are counted once it is over.
    pub(crate) async fn save_counters(&self) -> Result<()> {
        // In a task of its own: dropped just after its commit, it would save the same counts again.
        let services = self.clone();
        tokio::spawn(async move { services.move_counts().await }).await.map_err(Error::internal)?
    }

    async fn move_counts(&self) -> Result<()> {
        let _turn = self.counters.saving.lock().await;
        let counts = self.counters.unsaved().clone();
        if counts.is_empty() {
            return Ok(());
        }
        let mut tx = self.database.write("counters").await?;
        for (((key, scope, version), counter), more) in &counts {
            sql("INSERT INTO counters (prompt_key, scope, version, name, total)
                 VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT (prompt_key, scope, version, name)
                 DO UPDATE SET total = counters.total + $5")
            .bind(key)
            .bind(scope)
            .bind(version)
            .bind(counter.name())
            .bind(*more)
            .execute(&mut tx)
            .await?;
        }
        tx.commit().await?;
        self.counters.unsaved().retain(|what, count| {
            *count -= counts.get(what).copied().unwrap_or(0);
            *count > 0
        });
        Ok(())
    }

    /// Totals over all nodes, of one release or of all.
    pub(crate) async fn counts<const N: usize>(
        &self,
        place: Option<&Place>,
        counters: [Counter; N],
    ) -> Result<[i64; N]> {
        self.save_counters().await?;
        let totals: Vec<(String, i64)> =
            sql("SELECT name, CAST(SUM(total) AS BIGINT) FROM counters WHERE TRUE")
                .and("prompt_key =", place.map(|(key, ..)| key))
                .and("scope =", place.map(|(_, scope, _)| scope))
                .and("version =", place.map(|(.., version)| version))
                .then(" GROUP BY name")
                .all(&mut self.database.read().await?)
                .await?;
        Ok(counters.map(|counter| {
            totals.iter().find(|(name, _)| name == counter.name()).map_or(0, |(_, total)| *total)
        }))
    }
}
