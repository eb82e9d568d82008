//! One run of a suite, from the request to its end.

use std::collections::BTreeSet;

use engine::bundle::{Bundle, Upload};
use engine::input::null_as_default;
use engine::prompt::Family;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Case, CaseResult, Evidence, Judge, Policy, Summary};
use crate::{Digest, InputError, PromptKey, Scope, Timestamp, Version};

/// More errors than one case in this many leave a run incomplete.
const CASES_PER_TOLERATED_ERROR: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct EvaluationRequest {
    /// Decides which version counts as live.
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    /// The policy's number is the least.
    #[serde(default, deserialize_with = "null_as_default")]
    pub repeats: Repeats,
}

/// How often each case is asked.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "usize")]
pub struct Repeats(usize);

impl Repeats {
    const MOST: usize = 20;

    pub fn get(self) -> usize {
        self.0
    }
}

impl Default for Repeats {
    fn default() -> Self {
        Self(1)
    }
}

impl TryFrom<usize> for Repeats {
    type Error = InputError;

    fn try_from(count: usize) -> Result<Self, InputError> {
        let refusal = || InputError::new(format!("expected from 1 to {} repeats", Self::MOST));
        (1..=Self::MOST).contains(&count).then_some(Self(count)).ok_or_else(refusal)
    }
}

impl std::str::FromStr for Repeats {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        text.parse::<usize>().unwrap_or_default().try_into()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum RunStatus {
    Running,
    /// The only status that the gate reads.
    Finished,
    /// Too many errors.
    Incomplete,
    Cancelled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "EvaluatedVersion")]
pub struct TestedVersion {
    pub prompt_version: Version,
    pub bundle_hash: Digest,
}

impl TestedVersion {
    pub fn of(bundle: &Bundle) -> Self {
        Self { prompt_version: bundle.version().clone(), bundle_hash: bundle.hash() }
    }
}

/// How a run's results came about.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Method {
    pub repeats: Repeats,
    /// None unless a case has a rubric.
    pub judge: Option<Judge>,
    pub probe_count: usize,
    /// What the bundle's manifest requires, besides the policy.
    pub declared_families: Vec<Family>,
    /// Those of the cases that the candidate does not read.
    pub unread_variables: BTreeSet<String>,
    /// Those of the candidate that no case gives.
    pub ungiven_variables: BTreeSet<String>,
    /// The candidate was itself the live version.
    pub was_live: bool,
    /// Set when another tool measured this, and promptgate saw no answer being given.
    pub imported: Option<Import>,
    /// Set for a run of unfrozen files, which nothing else reads. It says how they differ from the server's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub working_tree: Option<SuiteDifference>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SuiteDifference {
    pub added_cases: usize,
    /// An altered case is one removed and one added.
    pub removed_cases: usize,
    /// Each as `name: old → new`.
    pub policy_changes: Vec<String>,
}

/// A prompt with its suite, as their files stand.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct WorkingTreeRequest {
    /// Decides which version counts as live.
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub bundle: Upload,
    /// For this and the policy, None is the server's.
    pub cases: Option<Vec<Case>>,
    pub policy: Option<Policy>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub repeats: Repeats,
}

impl std::fmt::Display for SuiteDifference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.added_cases, self.removed_cases) {
            (0, 0) => write!(f, "The cases are the server's.")?,
            (added, removed) => write!(
                f,
                "Beside the server's suite, {added} case(s) are added and {removed} removed."
            )?,
        }
        match self.policy_changes.as_slice() {
            [] => Ok(()),
            changes => write!(f, " The policy changes: {}.", changes.join(", ")),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    pub tool: String,
    /// Left out, since they cannot fail.
    pub rows_without_assertions: usize,
    /// Their latency and cost are not the model's.
    pub cached_rows: usize,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    pub evaluation_id: String,
    pub prompt_key: PromptKey,
    #[serde(flatten)]
    pub candidate: TestedVersion,
    /// The version that it is compared with, unless that has the same hash.
    pub live: Option<TestedVersion>,
    /// The key's suite when the run began. None for an import to a key that had none.
    pub suite_hash: Option<Digest>,
    /// The provider and model that answered, as the settings describe them.
    pub model: String,
    pub actor: String,
    pub status: RunStatus,
    #[serde(flatten)]
    pub method: Method,
    pub case_count: usize,
    pub cases_done: usize,
    #[serde(default)]
    pub probes_done: usize,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub summary: Option<Summary>,
    /// Why the run ended without finishing.
    pub fault: Option<String>,
}

/// A run, judged by today's policy.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EvaluationReport {
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// None unless the run finished.
    pub evidence: Option<Evidence>,
    pub passed: bool,
    /// The key's suite is no longer the one of this run.
    pub suite_changed: bool,
    /// False for an import that the policy does not accept.
    pub accepted: bool,
}

/// How many cases and probes have gone unanswered.
#[derive(Debug, Clone, Copy, Default)]
pub struct UnansweredCounts {
    cases: usize,
    probes: usize,
}

impl UnansweredCounts {
    pub fn of(results: &[CaseResult]) -> Self {
        results.iter().fold(Self::default(), Self::and)
    }

    pub fn and(mut self, result: &CaseResult) -> Self {
        let count = if result.probe { &mut self.probes } else { &mut self.cases };
        *count += usize::from(result.gap().is_some());
        self
    }
}

impl Evaluation {
    /// The cases and probes that are done, and all of them.
    pub fn progress(&self) -> (usize, usize) {
        (self.cases_done + self.probes_done, self.case_count + self.method.probe_count)
    }

    pub fn count(&mut self, result: &CaseResult) {
        *(if result.probe { &mut self.probes_done } else { &mut self.cases_done }) += 1;
    }

    /// Whether so much has gone unanswered that the run can no longer count.
    pub fn is_spoiled_by(&self, gaps: UnansweredCounts) -> bool {
        gaps.cases > self.case_count / CASES_PER_TOLERATED_ERROR
            || gaps.probes > self.method.probe_count.div_ceil(CASES_PER_TOLERATED_ERROR)
    }

    /// Ends the run with the results that it has.
    pub fn conclude(&mut self, results: &[CaseResult], at: Timestamp) {
        (self.cases_done, self.probes_done) = (0, 0);
        results.iter().for_each(|result| self.count(result));
        let gaps = results.iter().filter_map(|result| Some((result, result.gap()?)));
        let fault = match gaps.min_by_key(|(result, _)| result.number) {
            Some((result, first)) if self.is_spoiled_by(UnansweredCounts::of(results)) => {
                let cause = first.reason.as_deref().unwrap_or_default();
                Some(format!("too many cases got no answer, such as {}: {cause}", result.name()))
            }
            _ if results.len() < self.progress().1 => Some("the run was interrupted".to_owned()),
            _ => None,
        };
        let status = if fault.is_none() { RunStatus::Finished } else { RunStatus::Incomplete };
        self.summary = Some(Summary::of(results));
        self.end(status, fault, at);
    }

    pub fn end(&mut self, status: RunStatus, fault: Option<String>, at: Timestamp) {
        (self.status, self.fault, self.finished_at) = (status, fault, Some(at));
    }
}
