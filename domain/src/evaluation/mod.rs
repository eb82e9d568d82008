//! Suites, their results, and what the gate makes of them.

mod calls;
mod edits;
mod evidence;
mod expect;
mod export;
mod findings;
mod fit;
mod guard;
mod other_runs;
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
mod traffic;

pub use calls::ExpectedCall;
pub use edits::{EditedParts, SuiteChanges};
pub use evidence::{
    CheckState, Coverage, EarlierRun, EvaluationState, Evidence, Measurements, TevvState,
};
pub use expect::Expectation;
pub use export::ReportFormat;
pub use fit::{ungiven_variables, unread_variables};
pub use guard::{Guard, GuardPeriod, Promote};
pub use policy::Policy;
pub use probe::probes;
pub use promptfoo::{ImportError, ImportRequest, MatchedResults, PromptfooFile};
pub use result::{Attempt, CaseResult, Grade, Shift};
pub use rubric::Judge;
pub use run::{
    Evaluation, EvaluationReport, EvaluationRequest, Import, Method, Repeats, RunStatus,
    SuiteDifference, TestedVersion, UnansweredCounts, WorkingTreeRequest,
};
pub use statistics::{Rate, chance_of_this_many_losses};
pub use suite::{Case, Suite, SuiteUpload};
pub use summary::{GradeCounts, LiveComparison, MustHold, Summary};
pub use table::{SUITE_EXTENSIONS, read_cases};
pub use traffic::{
    Better, LARGEST_SCORE, MOST_SCORE_NAMES, Monitor, ScoreRange, TrafficRules, check_score_name,
};
