//! How many connections the limit on open files has room for.

use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use crate::platform::Error;

/// For the database, the logs, and the calls that jobs make.
const OWN_FILES: usize = 128;
/// For connections without a place, on which health checks and a rollback are still answered.
const SPARE_FILES: usize = 64;
/// The caller's connection, and the provider's.
const FILES_A_CALL: usize = 2;
/// Linux's usual ceiling, which stands in for "unlimited".
const MOST_FILES: u64 = 1 << 20;

pub(super) struct Capacity {
    places: Arc<Semaphore>,
    count: usize,
}

impl Capacity {
    /// Raises the process's limit as far as the system lets it.
    pub fn claim() -> Self {
        let files = rlimit::increase_nofile_limit(MOST_FILES).unwrap_or_else(|error| {
            tracing::warn!(%error, "the limit on open files could not be raised");
            1024
        });
        let files = files.min(MOST_FILES) as usize;
        let count = (files.saturating_sub(OWN_FILES + SPARE_FILES) / FILES_A_CALL).max(1);
        Self { places: Arc::new(Semaphore::new(count)), count }
    }

    /// Beyond this, connections wait in the system's backlog, where they hold no file.
    pub fn can_accept(&self, open: usize) -> bool {
        open < self.count + SPARE_FILES
    }

    /// The right to call providers, for as long as a connection lasts.
    pub fn place(&self) -> Result<OwnedSemaphorePermit, NoPlace> {
        self.places.clone().try_acquire_owned().map_err(|_| NoPlace { places: self.count })
    }
}

/// Marks a request whose connection has no file left for a call to a provider.
#[derive(Debug, Clone, Copy)]
pub(crate) struct NoPlace {
    places: usize,
}

impl From<NoPlace> for Error {
    fn from(NoPlace { places }: NoPlace) -> Self {
        let message = format!(
            "this node has the {places} connections that its limit on open files allows; \
             try again, or raise `ulimit -Hn`"
        );
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "TOO_MANY_CONNECTIONS", message)
            .try_after(Duration::ZERO)
    }
}
