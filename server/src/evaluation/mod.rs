//! Suites, policies, and running one against a provider.

pub(crate) mod routes;
mod runner;
mod service;
pub(crate) mod store;
mod suites;

pub use service::{CasePage, CasesQuery, EvaluationsQuery};
