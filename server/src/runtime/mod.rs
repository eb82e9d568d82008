//! The request path. It reads an immutable snapshot, and never the database.

mod call;
mod enforce;
mod gateway;
mod models;
mod own_calls;
pub(crate) mod routes;
mod service;
mod shadow;
mod snapshot;
mod stream;
mod trial;

pub(crate) use own_calls::{Answered, Question, Unanswered};
pub(crate) use shadow::ShadowQueue;
pub use shadow::ShadowStatus;
pub(crate) use snapshot::Snapshots;
pub use trial::Said;
