//! Totals by version, and traffic by the minute: counted in memory, and added to the database's every second.

use std::collections::HashMap;
use std::sync::Arc;

use domain::Timestamp;
use domain::usage::{Tally, TrafficCounts};
use parking_lot::Mutex;

use super::event::{CANCELLED, HookEvent};
use super::hooks::Handler;
use super::service::Telemetry;
use crate::platform::Result;
use crate::store::{self, ReleaseKey, UsageKey};

#[derive(Default)]
struct Tallies {
    usage: HashMap<UsageKey, Tally>,
    traffic: HashMap<(ReleaseKey, Timestamp), TrafficCounts>,
}

#[derive(Clone, Default)]
pub(super) struct UnsavedTotals(Arc<Mutex<Tallies>>);

impl Handler for UnsavedTotals {
    fn handle(&mut self, event: &HookEvent) -> anyhow::Result<()> {
        let origin = event.origin();
        let subject = (origin.prompt_key.clone(), origin.version.clone(), origin.purpose);
        let mut tallies = self.0.lock();
        if let Some((scope, counts)) = origin.scope.clone().zip(traffic_of(event)) {
            let release = (origin.prompt_key.clone(), scope, origin.version.clone());
            tallies
                .traffic
                .entry((release, store::traffic::minute_of(event.at())))
                .or_default()
                .add(&counts);
        }
        let tally = tallies.usage.entry(subject).or_default();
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

fn traffic_of(event: &HookEvent) -> Option<TrafficCounts> {
    match event {
        HookEvent::PromptAssembled(_) => Some(TrafficCounts { requests: 1, ..Default::default() }),
        HookEvent::ModelCalled { call, .. } if call.error == Some(CANCELLED) => None,
        HookEvent::ModelCalled { call, cost } => {
            Some(TrafficCounts::of_call(call.error.is_some(), call.duration, *cost))
        }
    }
}

impl Telemetry {
    pub(crate) async fn save_totals(&self) -> Result<()> {
        let unsaved = &self.unsaved;
        let taken = std::mem::take(&mut *unsaved.0.lock());
        if taken.usage.is_empty() {
            return Ok(());
        }
        self.add_to_stored(&taken).await.inspect_err(|_| {
            let mut tallies = unsaved.0.lock();
            for (subject, tally) in taken.usage {
                tallies.usage.entry(subject).or_default().add(&tally);
            }
            for (minute, mut counts) in taken.traffic {
                counts.add(&tallies.traffic.remove(&minute).unwrap_or_default());
                tallies.traffic.insert(minute, counts);
            }
        })
    }

    async fn add_to_stored(&self, tallies: &Tallies) -> Result<()> {
        let mut tx = self.database.write("usage").await?;
        for (subject, tally) in &tallies.usage {
            store::usage::add(&mut tx, subject, tally).await?;
        }
        for ((release, minute), counts) in &tallies.traffic {
            store::traffic::add(&mut tx, release, *minute, counts).await?;
        }
        tx.commit().await
    }
}
