//! Transitions, rollbacks, the approval queue, and the views of the registry.

mod health;
pub(crate) mod history;
mod idempotency;
mod proposals;
mod queue;
mod reports;
mod rollbacks;
pub(crate) mod routes;
mod service;
pub(crate) mod store;

pub use health::{FaultyPackages, Health};
pub use queue::{Reviewed, Waiting};
pub use reports::{
    Board, BoardQuery, HistoryPage, HistoryQuery, LiveQuery, Releases, VersionQuery,
};
pub use service::{ArchiveRequest, Archived};
