//! One notification on its way to one endpoint.

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::WebhookKind;
use crate::{PromptKey, Timestamp};

/// The waits that Standard Webhooks suggests: ten attempts over a little more than three days.
const WAITS: [Duration; 9] = [
    Duration::from_secs(5),
    Duration::from_mins(5),
    Duration::from_mins(30),
    Duration::from_hours(2),
    Duration::from_hours(5),
    Duration::from_hours(10),
    Duration::from_hours(14),
    Duration::from_hours(20),
    LONGEST_WAIT,
];
const LONGEST_WAIT: Duration = Duration::from_hours(24);
const ATTEMPTS_KEPT: usize = 20;
const GONE: u16 = 410;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum DeliveryStatus {
    Pending,
    Delivered,
    Failed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Delivery {
    /// The `webhook-id`, the same in every attempt.
    pub id: String,
    /// Its name in the settings.
    pub endpoint: String,
    pub event: WebhookKind,
    pub prompt_key: PromptKey,
    pub summary: String,
    /// The exact text that is signed and sent.
    pub payload: String,
    pub queued_at: Timestamp,
    pub status: DeliveryStatus,
    /// Set exactly while it is pending.
    pub next_attempt_at: Option<Timestamp>,
    /// Since it was queued, or last sent again.
    pub failures: usize,
    /// The latest ones, oldest first.
    pub attempts: Vec<DeliveryAttempt>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct DeliveryAttempt {
    pub at: Timestamp,
    pub http_status: Option<u16>,
    /// Why there was no answer.
    pub error: Option<String>,
}

impl Delivery {
    /// `retry_after` is the receiver's wish. It can lengthen a wait, up to a day.
    pub fn record(&mut self, attempt: DeliveryAttempt, retry_after: Option<Duration>) {
        if attempt.http_status.is_some_and(|status| (200..300).contains(&status)) {
            (self.status, self.next_attempt_at) = (DeliveryStatus::Delivered, None);
        } else {
            let wait = WAITS.get(self.failures).filter(|_| attempt.http_status != Some(GONE));
            let asked = retry_after.unwrap_or_default().min(LONGEST_WAIT);
            self.next_attempt_at = wait.map(|&wait| attempt.at + wait.max(asked));
            self.status = wait.map_or(DeliveryStatus::Failed, |_| DeliveryStatus::Pending);
            self.failures += 1;
        }
        self.attempts.push(attempt);
        self.attempts.drain(..self.attempts.len().saturating_sub(ATTEMPTS_KEPT));
    }

    /// Makes it due at once, with all its retries before it.
    pub fn send_again(&mut self, now: Timestamp) {
        self.status = DeliveryStatus::Pending;
        self.next_attempt_at = Some(now);
        self.failures = 0;
    }
}
