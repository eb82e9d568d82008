//! Suites, their results, and what the gate makes of them.

mod edits;
mod evidence;
mod expect;
mod export;
mod findings;
mod policy;
mod probe;
mod promptfoo;
mod result;
mod rubric;
mod rules;
mod run;
mod statistics;
mod suite;
mod summary;
mod table;

pub use edits::{SuiteChanges, Touched};
pub use evidence::{
    CheckState, Coverage, EarlierRun, EvaluationState, Evidence, Measurements, TevvState,
};
pub use expect::Expectation;
pub use export::ReportFormat;
pub use policy::Policy;
pub use probe::probes;
pub use promptfoo::{Bound, ImportError, ImportRequest, PromptfooFile};
pub use result::{Attempt, CaseResult, Grade, Shift};
pub use rubric::Judge;
pub use run::{
    Evaluation, EvaluationReport, EvaluationRequest, Gaps, Import, Method, Repeats, RunStatus,
    Subject,
};
pub use statistics::{Rate, chance_of_this_many_losses};
pub use suite::{Case, Family, PROMPT_INJECTION, QUALITY, Suite, SuiteUpload};
pub use summary::{Comparison, Summary, Tally};
pub use table::read_table;
