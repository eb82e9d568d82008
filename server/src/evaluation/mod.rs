//! Suites, policies, and running one against a provider.

mod jobs;
mod pacer;
mod reports;
pub(crate) mod routes;
mod runner;
mod service;
pub(crate) mod store;
mod suites;

pub(crate) use pacer::Pacer;
pub use reports::{CaseFilter, CasePage, CasesQuery, EvaluationsQuery, ExportQuery, LISTED_RUNS};
