//! Guarded rollouts. Requests are noted in memory, and each node's guard adds them to the shared
//! counts and acts on those, under the key's lock.

mod guard;
mod outcomes;
mod reports;
pub(crate) mod routes;
pub(crate) mod store;
mod watch;

pub use reports::{RolloutList, RolloutsQuery};
pub(crate) use watch::{Observations, Watch};
