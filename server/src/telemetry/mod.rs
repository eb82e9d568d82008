//! Hooks, logs, metrics and spans. None of them carries prompt text.
//!
//! The request path only publishes an [`Event`]. All the rest is done by handlers of the hook bus.

mod event;
mod hooks;
mod journal;
mod metrics;
mod report;
pub(crate) mod routes;
mod run_log;
mod service;
mod spans;
pub(crate) mod store;
mod totals;
mod usage_log;
mod warnings;

pub use event::{Assembly, Event, ModelCall, Origin, Purpose};
pub use hooks::{Handler, QUEUE_LENGTH};
pub use metrics::MAX_LABELLED_VERSIONS;
pub use report::{UsagePage, UsageQuery, UsageRow};
pub(crate) use service::Telemetry;
