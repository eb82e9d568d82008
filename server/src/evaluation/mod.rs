//! Suites, policies, and running one against a provider.

mod edits;
mod import;
mod jobs;
mod pacer;
mod replay;
mod replayer;
mod reports;
pub(crate) mod routes;
mod runner;
mod service;
pub(crate) mod store;
mod suites;

pub use edits::{CaseFromPackage, ChangesQuery, SuiteEdit};
pub(crate) use pacer::Pacer;
pub use replay::{DEFAULT_REPLAYED, MOST_REPLAYED, Replay, ReplayRequest};
pub use reports::{CaseFilter, CasePage, CasesQuery, EvaluationsQuery, ExportQuery, LISTED_RUNS};
