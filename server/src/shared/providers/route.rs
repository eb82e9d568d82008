//! One model at one provider, and whether it has been down lately.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::Timestamp;
use parking_lot::Mutex;

use super::Provider;

#[derive(Clone, derive_more::Display)]
#[display("{}/{model}", provider.name)]
pub(crate) struct Route {
    pub provider: Arc<Provider>,
    /// The provider's own id for it.
    pub model: String,
    /// It is not the first choice.
    pub is_standby: bool,
    /// It is not the model that the bundle was written for.
    pub is_fallback: bool,
}

/// Until when each of a provider's models is asked last. A rate limit is on one model.
pub(super) struct CoolDowns {
    length: Duration,
    ends: Mutex<HashMap<String, Timestamp>>,
}

impl CoolDowns {
    pub fn new(length: Duration) -> Self {
        Self { length, ends: Mutex::default() }
    }
}

impl Route {
    /// When a cool-down is over, one call tries the route. The others wait to hear how that went,
    /// or a provider that hangs would hold up all of them again.
    pub fn takes_a_call(&self, now: Timestamp) -> bool {
        let CoolDowns { length, ends } = &self.provider.cool_downs;
        let mut ends = ends.lock();
        let Some(end) = ends.get_mut(&self.model) else { return true };
        let is_over = *end <= now;
        if is_over {
            *end = now + *length;
        }
        is_over
    }

    pub fn note_outcome(&self, is_outage: bool, now: Timestamp) {
        let CoolDowns { length, ends } = &self.provider.cool_downs;
        let mut ends = ends.lock();
        if is_outage && ends.insert(self.model.clone(), now + *length).is_none() {
            tracing::warn!(route = %self, "a model is down or rate-limited, so it is asked last");
        } else if !is_outage && ends.remove(&self.model).is_some() {
            tracing::info!(route = %self, "the model answers again");
        }
    }
}
