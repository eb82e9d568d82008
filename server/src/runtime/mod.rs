//! The request path. It reads an immutable snapshot, and never the database.

mod gateway;
pub(crate) mod routes;
mod service;
mod snapshot;

pub(crate) use snapshot::Snapshots;
