//! The background job: one node at a time works through the packages that wait.

use std::collections::HashSet;
use std::time::Duration;

use domain::inspection::SourceRecords;
use futures::future::{OptionFuture, join_all};

use super::Inspector;
use super::examine::{Bundles, ToInspect};
use super::verifier::DOWN;
use crate::platform::Result;
use crate::store::inspections::LOCK;
use crate::store::{self, DuePackage, Lease, SavedInspection, Trigger};

const SAMPLE_SALT: &str = "inspection";
const LEASE: Duration = Duration::from_mins(2);
const VERIFIER_CALLS: usize = 8;

impl Inspector {
    /// Goes on until nothing is due, and returns how many packages this node inspected.
    pub async fn inspect_backlog(&self) -> Result<usize> {
        if store::inspections::due(&mut self.database.read().await?, 1).await?.is_empty() {
            return Ok(0);
        }
        let Some(lease) = self.database.lease(&self.clock, LOCK, LEASE).await? else {
            return Ok(0);
        };
        let (mut bundles, mut inspected) = (Bundles::new(), 0);
        let outcome = loop {
            match self.inspect_batch(&lease, &mut bundles).await {
                Ok(Some(count)) => inspected += count,
                over => break over.map(|_| inspected),
            }
        };
        lease.give_up().await.and(outcome)
    }

    /// None when the queue is empty, or another node has taken over.
    async fn inspect_batch(&self, lease: &Lease, bundles: &mut Bundles) -> Result<Option<usize>> {
        let settings = &self.settings.inspection;
        let size = settings.batch_size.get();
        let due = store::inspections::due(&mut self.database.read().await?, size).await?;
        if due.is_empty() {
            return Ok(None);
        }
        let is_sampled =
            |due: &DuePackage| settings.sample_percent.includes(SAMPLE_SALT, &due.package_id);
        let (sampled, others): (Vec<DuePackage>, Vec<DuePackage>) =
            due.into_iter().partition(is_sampled);
        let (subjects, mut down) = (self.gather(sampled, bundles).await?, HashSet::new());
        let mut results = Vec::new();
        for group in subjects.chunks(VERIFIER_CALLS) {
            for (subject, source) in group.iter().zip(self.ask_verifiers(group, &mut down).await) {
                let inspection = self.examine(subject, source).await;
                let (inspected_at, trigger) = (self.clock.now(), Trigger::Auto);
                results.push(SavedInspection { inspected_at, trigger, actor: None, inspection });
            }
        }

        let mut tx = store::inspections::write(&self.database).await?;
        if !lease.renew(&mut tx).await? {
            return Ok(None);
        }
        for due in &others {
            store::inspections::pass_over(&mut tx, due).await?;
        }
        let mut saved = Vec::new();
        for (subject, result) in subjects.iter().zip(&results) {
            if store::inspections::save(&mut tx, &subject.due, subject.package.as_deref(), result)
                .await?
            {
                saved.push((&subject.due, &result.inspection));
            }
        }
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
