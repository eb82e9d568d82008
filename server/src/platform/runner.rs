//! Runs all background work: its pace, its back-off, its end, and its line in the metrics.

use std::error::Error as _;
use std::time::Duration;

use backon::{BackoffBuilder as _, ExponentialBuilder};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use tokio::task::{AbortHandle, JoinHandle};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use super::error::{Error, Result};

#[derive(Clone, Default)]
pub(crate) struct Runner {
    tasks: TaskTracker,
    pub stopping: CancellationToken,
    pub rounds: Family<[(&'static str, &'static str); 2], Counter>,
}

/// Work that is done in rounds, on every node.
pub(crate) struct Job {
    pub name: &'static str,
    /// The wait before the first round.
    pub delay: Duration,
    /// The pause between two rounds.
    pub period: Duration,
    /// While its rounds fail, the pause doubles up to this.
    pub longest_pause: Duration,
    /// What the log says when the rounds begin to fail.
    pub warning: &'static str,
    /// If true, a stop waits for the running round. Otherwise it drops the round at any await.
    pub finishes_round: bool,
}

impl Job {
    pub fn new(name: &'static str, period: Duration, warning: &'static str) -> Self {
        let longest_pause = period.max(Duration::from_secs(2));
        Self { name, delay: period, period, longest_pause, warning, finishes_round: false }
    }
}

impl Runner {
    pub fn repeat<F>(&self, job: Job, round: impl Fn() -> F + Send + 'static)
    where
        F: Future<Output = Result<()>> + Send,
    {
        let (Self { stopping, rounds, .. }, mut wait) = (self.clone(), job.delay);
        let back_off = ExponentialBuilder::new().with_min_delay(job.period).without_max_times();
        let back_off = back_off.with_max_delay(job.longest_pause);
        let (finishes_round, mut pauses, mut logged) = (job.finishes_round, back_off.build(), None);
        let work = async move {
            while stopping.run_until_cancelled(tokio::time::sleep(wait)).await.is_some() {
                let result = round().await;
                let outcome = if result.is_ok() { "ok" } else { "failed" };
                rounds.get_or_create(&[("job", job.name), ("outcome", outcome)]).inc();
                // An outage is logged once, and again if its cause changes.
                let cause = result.as_ref().err().map(cause_of);
                if cause != logged {
                    match result.inspect_err(Error::log) {
                        Err(error) => tracing::warn!(job = job.name, %error, "{}", job.warning),
                        Ok(()) => tracing::info!(job = job.name, "the job works again"),
                    }
                    (pauses, logged) = (back_off.build(), cause);
                }
                wait = logged.as_ref().and_then(|_| pauses.next()).unwrap_or(job.period);
            }
        };
        if finishes_round { drop(self.spawn(work)) } else { drop(self.spawn_until_stop(work)) }
    }

    /// A stop waits for this work.
    pub fn spawn<F: Future<Output: Send> + Send + 'static>(
        &self,
        work: F,
    ) -> JoinHandle<F::Output> {
        self.tasks.spawn(work)
    }

    /// A stop drops this work, at any await point.
    pub fn spawn_until_stop(&self, work: impl Future<Output = ()> + Send + 'static) -> AbortHandle {
        self.spawn(self.stopping.clone().run_until_cancelled_owned(work)).abort_handle()
    }

    pub async fn stop(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
    }
}

fn cause_of(error: &Error) -> String {
    error.source().map_or_else(|| error.to_string(), ToString::to_string)
}
