//! Asking a provider at a pace that it accepts. All the jobs of a node share one pace.

use std::collections::HashMap;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable as _};
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until};

use super::Evaluations;
use crate::gateway::{Answered, Question, Unanswered};
use crate::platform::{Error, Result, Settings};

pub(crate) struct Pacer {
    calls: Semaphore,
    /// Until when each provider has asked to be left alone.
    pauses: Mutex<HashMap<String, Instant>>,
}

impl Pacer {
    pub fn new(settings: &Settings) -> Self {
        let calls = settings.evaluation.concurrency.get().min(Semaphore::MAX_PERMITS);
        Self { calls: Semaphore::new(calls), pauses: Mutex::default() }
    }

    fn paused_until(&self, provider: &str) -> Option<Instant> {
        self.pauses.lock().get(provider).copied().filter(|until| *until > Instant::now())
    }

    fn pause(&self, provider: &str, until: Instant) {
        let mut pauses = self.pauses.lock();
        let end = pauses.entry(provider.to_owned()).or_insert(until);
        *end = until.max(*end);
    }
}

impl Evaluations {
    /// Asks again after an error that may pass.
    pub(super) async fn ask_patiently(&self, question: Question<'_>) -> Result<Answered> {
        let settings = &self.settings.evaluation;
        let longest = settings.max_retry_wait.0;
        let waits = ExponentialBuilder::new().with_min_delay(settings.retry_delay.0);
        let waits = waits.with_max_delay(longest).with_max_times(settings.retries as usize);
        // After a `retry-after`, the provider's pause is all the wait that there is.
        let wait = |failed: &Unanswered, usual: Option<Duration>| {
            // Up to a quarter less, so that calls which failed together do not return together.
            let share = failed.retry_after.map_or(rand::random_range(0.75..=1.0), |_| 0.0);
            usual.map(|usual| usual.min(longest).mul_f64(share))
        };
        let tries = (|| self.ask_in_turn(question)).retry(waits).when(|failed| failed.transient);
        tries.adjust(wait).await.map_err(|failed| failed.error)
    }

    /// A `retry-after` holds back every call to that provider, whose limit is on all together.
    async fn ask_in_turn(&self, question: Question<'_>) -> Result<Answered, Unanswered> {
        let provider = question.bundle.provider().unwrap_or_default();
        let _turn = loop {
            let turn = self.pacer.calls.acquire().await;
            let Some(until) = self.pacer.paused_until(provider) else { break turn };
            drop(turn);
            sleep_until(until).await;
        };
        let answer = self.calls.ask(question).await;
        if let Err(Unanswered { error, transient: true, retry_after: Some(wait) }) = &answer {
            if *wait > self.settings.evaluation.max_retry_wait.0 {
                let why = "it asks for a longer wait than evaluation.max-retry-wait allows";
                return Err(Error::new(error.status, error.code, format!("{error}; {why}")).into());
            }
            if let Some(until) = Instant::now().checked_add(*wait) {
                self.pacer.pause(provider, until);
            }
        }
        answer
    }
}
