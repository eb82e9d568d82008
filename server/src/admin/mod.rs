//! What a node was set up with: its providers and its settings.

mod providers;
pub(crate) mod routes;

pub use providers::{ConnectionTest, ProviderSummary, Reach};
