//! Transitions, rollbacks and their reviews, and the views of the registry.

pub(crate) mod history;
mod reports;
mod rollbacks;
pub(crate) mod routes;
mod service;
pub(crate) mod store;

pub use reports::{Board, BoardQuery, HistoryPage, HistoryQuery, LiveQuery, VersionQuery};
pub use service::{ArchiveRequest, Archived};
