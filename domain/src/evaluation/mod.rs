//! Suites, their results, and what the gate makes of them.

mod evidence;
mod expect;
mod policy;
mod run;
mod statistics;
mod suite;
mod table;

pub use evidence::{CheckState, Evidence, Measurements, TevvState};
pub use expect::Expectation;
pub use policy::{Guard, Policy, Promote};
pub use run::{
    Attempt, CaseResult, Comparison, Evaluation, EvaluationReport, EvaluationRequest, Grade,
    RunStatus, Subject, Summary, Tally,
};
pub use statistics::chance_of_this_many_losses;
pub use suite::{Case, PROMPT_INJECTION, QUALITY, Suite, SuiteUpload};
