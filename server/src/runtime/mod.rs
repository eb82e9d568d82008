//! The request path. It reads an immutable snapshot, and never the database.

mod call;
mod gateway;
mod models;
pub(crate) mod routes;
mod service;
mod snapshot;
mod stream;

pub(crate) use snapshot::Snapshots;
