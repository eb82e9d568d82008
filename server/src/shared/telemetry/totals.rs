//! Totals by version: counted in memory, and added to the database's every second.

use std::collections::HashMap;
use std::sync::Arc;

use domain::usage::Tally;
use parking_lot::Mutex;

use super::event::HookEvent;
use super::hooks::Handler;
use super::service::Telemetry;
use crate::platform::Result;
use crate::store::{self, UsageKey};

type Tallies = HashMap<UsageKey, Tally>;

#[derive(Clone, Default)]
pub(super) struct UnsavedTotals(Arc<Mutex<Tallies>>);

impl Handler for UnsavedTotals {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        let origin = event.origin();
        let subject = (origin.prompt_key.clone(), origin.version.clone(), origin.purpose);
        let mut tallies = self.0.lock();
        let tally = tallies.entry(subject).or_default();
        match event {
            HookEvent::PromptAssembled(assembly) => {
                tally.assemblies += 1;
                tally.with_losses += u64::from(!assembly.losses.is_empty());
                tally.budget_warnings += u64::from(assembly.budget_warning);
                tally.over_budget += u64::from(assembly.over_budget);
                tally.count_fragments(&assembly.payload.fragments_used);
            }
            HookEvent::ModelCalled { call, cost } => {
                tally.count_call(call.usage, *cost, call.error.is_some());
            }
        }
        Ok(())
    }
}

impl Telemetry {
    pub(crate) async fn save_totals(&self) -> Result<()> {
        let unsaved = &self.unsaved;
        let taken = std::mem::take(&mut *unsaved.0.lock());
        if taken.is_empty() {
            return Ok(());
        }
        self.add_to_stored(&taken).await.inspect_err(|_| {
            let mut tallies = unsaved.0.lock();
            for (subject, tally) in taken {
                tallies.entry(subject).or_default().add(&tally);
            }
        })
    }

    async fn add_to_stored(&self, tallies: &Tallies) -> Result<()> {
        let mut tx = self.database.write("usage").await?;
        for (subject, tally) in tallies {
            store::usage::add(&mut tx, subject, tally).await?;
        }
        tx.commit().await
    }
}
