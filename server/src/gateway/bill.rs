//! What a call costs a token that has a limit on spend.

use engine::protocol::Usage;

use crate::platform::Settings;
use crate::shared::Payer;
use crate::shared::telemetry::{CANCELLED, ModelCall};

/// About what a token of an answer holds.
const BYTES_A_TOKEN: usize = 4;

pub(super) struct Bill {
    payer: Payer,
    /// For an attempt whose provider never says, or hanging up early would make calls free.
    estimate: Usage,
}

impl Bill {
    pub fn new(payer: Payer, input_tokens: usize) -> Self {
        Self { payer, estimate: Usage { input_tokens: input_tokens as u64, ..Usage::default() } }
    }

    pub fn note_answer(&mut self, bytes: usize) {
        self.estimate.output_tokens = bytes.div_ceil(BYTES_A_TOKEN) as u64;
    }

    /// `status` is the provider's. What it refused, or never got, costs nothing.
    pub fn charge(&mut self, attempt: &ModelCall, status: Option<u16>, settings: &Settings) {
        let was_left = matches!(attempt.error, Some(CANCELLED | "PROVIDER_TIMEOUT"));
        let has_worked = status.map_or(was_left, |status| status < 300);
        let usage = attempt.usage.or(has_worked.then_some(self.estimate));
        let price = settings.prices.get(&attempt.provider, &attempt.model);
        if let Some((price, usage)) = price.zip(usage) {
            self.payer.charge(price.of(&usage));
        }
        self.estimate.output_tokens = 0;
    }
}
