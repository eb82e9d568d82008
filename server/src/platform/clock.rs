use std::sync::Arc;

use domain::Timestamp;
use domain::release::Act;
use time::OffsetDateTime;

/// The source of the time, which tests replace.
#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Timestamp + Send + Sync>);

impl Clock {
    pub fn new(now: impl Fn() -> Timestamp + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub fn system() -> Self {
        Self::new(|| OffsetDateTime::now_utc().into())
    }

    /// Call this while holding the key's lock, so that history is in the order of its times.
    pub(crate) fn act(&self, actor: impl ToString) -> Act {
        Act { actor: actor.to_string(), at: self.now(), id: uuid::Uuid::new_v4().to_string() }
    }

    pub fn now(&self) -> Timestamp {
        self.0()
    }
}
