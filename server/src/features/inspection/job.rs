//! The background job: each node takes a range of the packages that wait, and then the next free one.

use std::collections::HashSet;
use std::time::Duration;

use domain::inspection::SourceRecords;
use futures::future::{OptionFuture, join_all};

use super::Inspector;
use super::examine::{Bundles, ToInspect};
use super::verifier::DOWN;
use crate::platform::Result;
use crate::store::inspections::LogRange;
use crate::store::{self, DuePackage, Lease, SavedInspection, Trigger};

const SAMPLE_SALT: &str = "inspection";
const LEASE: Duration = Duration::from_mins(2);
const VERIFIER_CALLS: usize = 8;

impl Inspector {
    /// Goes on until nothing is due, and returns how many packages this node inspected.
    pub async fn inspect_backlog(&self) -> Result<usize> {
        let (mut bundles, mut taken, mut inspected) = (Bundles::new(), Vec::new(), 0);
        loop {
            let next =
                store::inspections::next_range(&mut self.database.read().await?, &taken).await?;
            let Some(range) = next else { return Ok(inspected) };
            let Some(lease) = self.database.lease(&self.clock, &range.lease_name(), LEASE).await?
            else {
                taken.push(range);
                continue;
            };
            let outcome = loop {
                match self.inspect_batch((range, &lease), &mut bundles).await {
                    Ok(Some(count)) => inspected += count,
                    over => break over,
                }
            };
            lease.give_up().await.and(outcome)?;
            // Steady traffic can keep a round going for good, and their nodes may have died.
            taken.clear();
        }
    }

    /// None when the range is done, or another node has taken over.
    async fn inspect_batch(
        &self,
        (range, lease): (LogRange, &Lease),
        bundles: &mut Bundles,
    ) -> Result<Option<usize>> {
        let settings = &self.settings.inspection;
        let size = settings.batch_size.get();
        let due = store::inspections::due(&mut self.database.read().await?, range, size).await?;
        if due.is_empty() {
            return Ok(None);
        }
        let is_sampled =
            |due: &DuePackage| settings.sample_percent.includes(SAMPLE_SALT, &due.package_id);
        let (sampled, others): (Vec<DuePackage>, Vec<DuePackage>) =
            due.into_iter().partition(is_sampled);
        let (subjects, mut down) = (self.gather(sampled, bundles).await?, HashSet::new());
        let mut sources = Vec::new();
        for group in subjects.chunks(VERIFIER_CALLS) {
            sources.extend(self.ask_verifiers(group, &mut down).await);
        }
        let inspections = self.examine_all(subjects.iter().cloned().zip(sources).collect()).await?;
        let (inspected_at, trigger) = (self.clock.now(), Trigger::Auto);
        let results: Vec<SavedInspection> = (inspections.into_iter())
            .map(|inspection| SavedInspection { inspected_at, trigger, actor: None, inspection })
            .collect();

        let mut tx = store::inspections::write(&self.database).await?;
        if !lease.renew(&mut tx).await? {
            return Ok(None);
        }
        store::inspections::pass_over(&mut tx, &others).await?;
        let all = subjects.iter().zip(&results).map(|(subject, result)| subject.with(result));
        let saved = store::inspections::save(&mut tx, all.collect()).await?;
        let saved: Vec<_> = saved.iter().map(|it| (it.due, &it.result.inspection)).collect();
        self.outbox.notify_each(&mut tx, super::notices::of(&saved)).await?;
        tx.commit().await?;
        Ok(Some(saved.len()))
    }

    /// A verifier that fails costs only its own check. One that is `down` is not waited for again.
    async fn ask_verifiers(
        &self,
        group: &[ToInspect],
        down: &mut HashSet<String>,
    ) -> Vec<Option<SourceRecords>> {
        let is_down =
            |subject: &ToInspect| subject.verifier().is_some_and(|name| down.contains(name));
        let mut questions = Vec::new();
        for subject in group {
            questions.push(OptionFuture::from(
                (!is_down(subject)).then(|| self.source_records(subject)),
            ));
        }
        let mut all = Vec::new();
        for (subject, answer) in group.iter().zip(join_all(questions).await) {
            all.push(answer.unwrap_or(Ok(None)).unwrap_or_else(|error| {
                tracing::warn!(package = subject.due.package_id, "{error}");
                down.extend(subject.verifier().filter(|_| error.code == DOWN).map(Into::into));
                None
            }));
        }
        all
    }
}
