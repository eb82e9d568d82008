//! Hooks, logs, metrics and spans. None of them carries prompt text.
//!
//! The request path only publishes an [`Event`]. All the rest is done by handlers of the hook bus.

mod event;
mod hooks;
mod journal;
mod metrics;
mod run_log;
mod service;
mod spans;
mod totals;
mod usage_log;
mod warnings;

pub(crate) use event::CANCELLED;
pub use event::{HookEvent, ModelCall, Origin};
pub use hooks::QUEUE_LENGTH;
pub use metrics::MAX_LABELLED_VERSIONS;
pub use service::Telemetry;
