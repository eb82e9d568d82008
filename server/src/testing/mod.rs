//! A real node on a free port, with a database of its own, a clock that stands still until it
//! is moved, and a provider that records what it receives.
//!
//! The database is SQLite, or Postgres when `PROMPTGATE_TEST_POSTGRES` holds a server's URL.

#![expect(clippy::unwrap_used, reason = "a harness that cannot set itself up fails the test")]

mod app;
mod client;
mod contract;
mod database;
mod provider;

pub use app::{PASSWORD, TestApp, WEBHOOK_SECRET, freeze, freeze_with};
pub use client::{Client, Reply};
pub use contract::{assert_published, published};
pub use database::TestDatabase;
pub use provider::{MockProvider, Received, completion};

/// Waits for a condition that another task brings about. Only a hang reaches the deadline.
pub async fn eventually<T>(what: &str, mut probe: impl AsyncFnMut() -> Option<T>) -> T {
    let mut ticks = tokio::time::interval(std::time::Duration::from_millis(10));
    let wait = async {
        loop {
            ticks.tick().await;
            if let Some(found) = probe().await {
                return found;
            }
        }
    };
    let found = tokio::time::timeout(std::time::Duration::from_mins(1), wait).await;
    found.map_err(|_| format!("gave up waiting for {what}")).unwrap()
}
