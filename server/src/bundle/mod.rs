//! Registering bundles and reading them back. Nothing changes or deletes a stored bundle.

pub(crate) mod routes;
mod service;
pub(crate) mod store;

pub use service::PromptSummary;
