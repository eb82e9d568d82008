//! Asking a provider at a pace that it accepts, for evaluations and replays.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use backon::{ExponentialBuilder, Retryable as _};
use domain::PromptKey;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use tokio::time::{Instant, sleep_until};

use super::call::ModelCalls;
use super::own_calls::{Answered, Question, Unanswered};
use crate::platform::{Error, Result};

#[derive(Default)]
pub(crate) struct Pacer {
    /// For each prompt, so that one with a slow model or judge holds up no other.
    turns: Mutex<HashMap<PromptKey, Arc<Semaphore>>>,
    /// Until when each provider has asked to be left alone.
    pauses: Mutex<HashMap<String, Instant>>,
}

impl Pacer {
    fn turns_of(&self, key: &PromptKey, at_a_time: usize) -> Arc<Semaphore> {
        let new = || Arc::new(Semaphore::new(at_a_time.min(Semaphore::MAX_PERMITS)));
        self.turns.lock().entry(key.clone()).or_insert_with(new).clone()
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

impl ModelCalls {
    /// Asks again after an error that may pass. `key` is the prompt that the call is made for.
    pub(crate) async fn ask_patiently(
        self: &Arc<Self>,
        key: &PromptKey,
        question: Question<'_>,
    ) -> Result<Answered> {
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
        let tries =
            (|| self.ask_in_turn(key, question)).retry(waits).when(|failed| failed.transient);
        tries.adjust(wait).await.map_err(|failed| failed.error)
    }

    /// A `retry-after` holds back every call to that provider, whose limit is on all together.
    async fn ask_in_turn(
        self: &Arc<Self>,
        key: &PromptKey,
        question: Question<'_>,
    ) -> Result<Answered, Unanswered> {
        let fallback = question.fallback.map(|model| model.provider.as_str());
        let provider = fallback.or(question.bundle.provider()).unwrap_or_default();
        let turns = self.pacer.turns_of(key, self.settings.evaluation.concurrency.get());
        let _turn = loop {
            let turn = turns.acquire().await;
            let Some(until) = self.pacer.paused_until(provider) else { break turn };
            drop(turn);
            sleep_until(until).await;
        };
        let answer = self.ask(question).await;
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
