//! Totals by version: counted in memory, and added to the database's every second.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use domain::usage::Tally;

use super::store::{self, Subject};
use super::{Event, Handler};
use crate::{Result, Services};

const SAVE_INTERVAL: Duration = Duration::from_secs(1);

type Tallies = HashMap<Subject, Tally>;

#[derive(Clone, Default)]
pub(super) struct Unsaved(Arc<Mutex<Tallies>>);

impl Unsaved {
    fn lock(&self) -> MutexGuard<'_, Tallies> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Handler for Unsaved {
    fn handle(&mut self, event: &Event) -> anyhow::Result<()> {
        let origin = event.origin();
        let subject = (origin.prompt_key.clone(), origin.version.clone(), origin.purpose);
        let mut tallies = self.lock();
        let tally = tallies.entry(subject).or_default();
        match event {
            Event::PromptAssembled(assembly) => {
                tally.assemblies += 1;
                tally.with_losses += u64::from(!assembly.losses.is_empty());
                tally.budget_warnings += u64::from(assembly.budget_warning);
                tally.over_budget += u64::from(assembly.over_budget);
                tally.count_fragments(&assembly.payload.fragments_used);
            }
            Event::ModelCalled { call, cost } => {
                tally.count_call(call.usage, *cost, call.error.is_some());
            }
        }
        Ok(())
    }
}

impl Services {
    /// Stops only between two saves, since dropping one would lose what it had taken.
    pub(crate) async fn keep_saving_totals(self) {
        let mut was_saved = true;
        while self.stopping.run_until_cancelled(tokio::time::sleep(SAVE_INTERVAL)).await.is_some() {
            let result = self.save_totals().await;
            if let (Err(error), true) = (&result, was_saved) {
                error.log();
                tracing::warn!("keeping usage totals in memory until they can be saved");
            }
            was_saved = result.is_ok();
        }
    }

    pub(super) async fn save_totals(&self) -> Result<()> {
        let unsaved = &self.telemetry.unsaved;
        let taken = std::mem::take(&mut *unsaved.lock());
        if taken.is_empty() {
            return Ok(());
        }
        self.add_to_stored(&taken).await.inspect_err(|_| {
            let mut tallies = unsaved.lock();
            for (subject, tally) in taken {
                tallies.entry(subject).or_default().add(&tally);
            }
        })
    }

    async fn add_to_stored(&self, tallies: &Tallies) -> Result<()> {
        let mut tx = self.database.write("usage").await?;
        for (subject, tally) in tallies {
            store::add(&mut tx, subject, tally).await?;
        }
        tx.commit().await
    }
}
