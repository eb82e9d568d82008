use std::sync::Arc;

use domain::Timestamp;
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

    pub fn now(&self) -> Timestamp {
        self.0()
    }
}
