//! The background job: one node at a time works through the packages that wait.

use std::collections::HashSet;
use std::time::Duration;

use futures::future::join_all;

use super::examine::{Bundles, Subject};
use super::store::{self, Due, LOCK, Stored, Trigger};
use super::verifier::DOWN;
use crate::store::Lease;
use crate::{Error, Result, Services};

const SAMPLE_SALT: &str = "inspection";
const LEASE: Duration = Duration::from_mins(2);
const VERIFIER_CALLS: usize = 8;
/// How many intervals a package waits after its verifier failed on it. Those that were merely
/// behind it wait one, so they go first next time.
const PENALTY: u32 = 10;

/// What a round has learnt so far.
#[derive(Default)]
struct Round {
    bundles: Bundles,
    down: HashSet<String>,
}

enum Step {
    Save(Subject, Box<Stored>),
    PutOff(Due, u32),
    PassOver(Due),
}

impl Services {
    pub(crate) async fn keep_inspecting(self) {
        let settings = &self.settings.inspection;
        if !settings.enabled {
            return;
        }
        tokio::time::sleep(settings.initial_delay.0).await;
        loop {
            drop(self.inspect_backlog().await.inspect_err(Error::log));
            tokio::time::sleep(settings.interval.0).await;
        }
    }

    /// Goes on until nothing is due, and returns how many packages this node inspected.
    pub async fn inspect_backlog(&self) -> Result<usize> {
        if store::due(&mut self.database.read().await?, self.now(), 1).await?.is_empty() {
            return Ok(0);
        }
        let Some(lease) = self.lease(LOCK, LEASE).await? else { return Ok(0) };
        let (mut round, mut inspected) = (Round::default(), 0);
        let outcome = loop {
            match self.inspect_batch(&lease, &mut round).await {
                Ok(Some(count)) => inspected += count,
                over => break over.map(|_| inspected),
            }
        };
        lease.give_up().await.and(outcome)
    }

    /// None when the queue is empty, or another node has taken over.
    async fn inspect_batch(&self, lease: &Lease, round: &mut Round) -> Result<Option<usize>> {
        let settings = &self.settings.inspection;
        let size = settings.batch_size.get();
        let due = store::due(&mut self.database.read().await?, self.now(), size).await?;
        if due.is_empty() {
            return Ok(None);
        }
        let is_sampled = |due: &Due| settings.sample_percent.includes(SAMPLE_SALT, &due.package_id);
        let (sampled, others): (Vec<Due>, Vec<Due>) = due.into_iter().partition(is_sampled);
        let mut steps: Vec<Step> = others.into_iter().map(Step::PassOver).collect();
        for group in self.gather(sampled, &mut round.bundles).await?.chunks(VERIFIER_CALLS) {
            self.inspect_group(group, &mut round.down, &mut steps).await;
        }

        let mut tx = self.database.write(LOCK).await?;
        if !lease.renew(&mut tx).await? {
            return Ok(None);
        }
        let mut saved = Vec::new();
        for step in &steps {
            match step {
                Step::Save(subject, result) => {
                    let resource = subject.resource();
                    if store::save(&mut tx, &subject.due, result, resource.as_deref()).await? {
                        saved.push((&subject.due, &result.inspection));
                    }
                }
                Step::PutOff(due, intervals) => {
                    let wait = settings.interval.0.max(Duration::from_secs(1)) * *intervals;
                    store::put_off(&mut tx, due, self.now() + wait).await?;
                }
                Step::PassOver(due) => store::pass_over(&mut tx, due).await?,
            }
        }
        tx.commit().await?;
        Ok(Some(saved.len()))
    }

    async fn inspect_group(
        &self,
        group: &[Subject],
        down: &mut HashSet<String>,
        steps: &mut Vec<Step>,
    ) {
        let (waiting, ready): (Vec<&Subject>, Vec<&Subject>) =
            group.iter().partition(|it| it.verifier().is_some_and(|name| down.contains(name)));
        steps.extend(waiting.into_iter().map(|subject| Step::PutOff(subject.due.clone(), 1)));

        let mut questions = Vec::new();
        ready.iter().for_each(|subject| questions.push(self.source_records(subject)));
        for (subject, source) in ready.iter().copied().zip(join_all(questions).await) {
            steps.push(match source {
                Ok(source) => {
                    let inspection = self.examine(subject, source).await;
                    let (inspected_at, trigger) = (self.now(), Trigger::Auto);
                    let result = Stored { inspected_at, trigger, actor: None, inspection };
                    Step::Save(subject.clone(), Box::new(result))
                }
                Err(error) => {
                    error.log();
                    down.extend(subject.verifier().filter(|_| error.code == DOWN).map(Into::into));
                    Step::PutOff(subject.due.clone(), PENALTY)
                }
            });
        }
    }
}
