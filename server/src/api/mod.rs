//! The routes, a file for each resource: address, who may call it, summary, and handler.
//!
//! A handler that only calls its feature stands in the table, which rustfmt is told to leave alone.

pub(crate) mod bundles;
pub(crate) mod drafts;
pub(crate) mod evaluations;
pub(crate) mod evidence;
pub(crate) mod health;
pub(crate) mod inspections;
pub(crate) mod keys;
pub(crate) mod langfuse;
pub(crate) mod langfuse_scores;
mod openapi;
pub(crate) mod providers;
pub(crate) mod quality;
pub(crate) mod releases;
mod repeat;
pub(crate) mod rollouts;
mod routes;
pub(crate) mod runtime;
pub(crate) mod shipments;
pub(crate) mod traffic;
pub(crate) mod usage;
pub(crate) mod users;
pub(crate) mod webhooks;

pub use openapi::{Access, ApiDocument, RouteSpec};
pub use repeat::{FORM_KEY, FORM_REVISION, RepeatedRequests};
pub use routes::Routes;
