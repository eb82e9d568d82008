//! Asking a provider at a pace that it accepts. All the jobs of a node share one pace.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep, sleep_until};

use crate::random::random_bytes;
use crate::runtime::{Answered, Question, Unanswered};
use crate::{Error, Result, Services, Settings};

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

    fn pauses(&self) -> MutexGuard<'_, HashMap<String, Instant>> {
        self.pauses.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn paused_until(&self, provider: &str) -> Option<Instant> {
        self.pauses().get(provider).copied().filter(|until| *until > Instant::now())
    }

    fn pause(&self, provider: &str, until: Instant) {
        let mut pauses = self.pauses();
        let end = pauses.entry(provider.to_owned()).or_insert(until);
        *end = until.max(*end);
    }
}

impl Services {
    /// Asks again after an error that may pass. A `retry-after` holds back every call to that
    /// provider, since its limit is on all of them together.
    pub(super) async fn ask_patiently(&self, question: Question<'_>) -> Result<Answered> {
        let settings = &self.settings.evaluation;
        let provider = question.bundle.provider().unwrap_or_default();
        let longest = settings.max_retry_wait.0;
        let mut retries = 0;
        loop {
            let turn = self.pacer.calls.acquire().await;
            if let Some(until) = self.pacer.paused_until(provider) {
                drop(turn);
                sleep_until(until).await;
                continue;
            }
            let (error, retry_after) = match self.ask(question).await {
                Ok(answered) => return Ok(answered),
                Err(Unanswered { error, transient: false, .. }) => return Err(error),
                Err(Unanswered { error, retry_after, .. }) => (error, retry_after),
            };
            if retry_after.is_some_and(|wait| wait > longest) {
                let why = "it asks for a longer wait than evaluation.max-retry-wait allows";
                return Err(Error::new(error.status, error.code, format!("{error}; {why}")));
            }
            if let Some(until) = retry_after.and_then(|wait| Instant::now().checked_add(wait)) {
                self.pacer.pause(provider, until);
            }
            drop(turn);
            if retries == settings.retries {
                return Err(error);
            }
            if retry_after.is_none() {
                // Up to a quarter less, so that calls which failed together do not return together.
                let jitter = 1.0 - f64::from(random_bytes::<1>()[0]) / 1024.0;
                let wait = settings.retry_delay.0.saturating_mul(2_u32.saturating_pow(retries));
                sleep(wait.min(longest).mul_f64(jitter)).await;
            }
            retries += 1;
        }
    }
}
