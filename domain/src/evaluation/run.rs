//! One run of a suite: what each case answered, and the counts that the gate reads.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Case, Evidence, PROMPT_INJECTION, QUALITY};
use crate::input::null_as_default;
use crate::runtime::{Completion, Usage};
use crate::{Digest, PromptKey, Scope, Timestamp, Version};

/// More errors than one case in this many leave a run incomplete.
const CASES_PER_TOLERATED_ERROR: usize = 20;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct EvaluationRequest {
    /// Decides which version counts as live.
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum RunStatus {
    Running,
    /// The only status that the gate reads.
    Finished,
    /// Too many errors, or interrupted.
    Incomplete,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    pub prompt_version: Version,
    pub bundle_hash: Digest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evaluation {
    pub evaluation_id: String,
    pub prompt_key: PromptKey,
    #[serde(flatten)]
    pub candidate: Subject,
    /// The version that it is compared with, unless that has the same hash.
    pub live: Option<Subject>,
    pub suite_hash: Digest,
    /// The provider and model that answered, as the settings describe them.
    pub model: String,
    pub actor: String,
    pub status: RunStatus,
    pub case_count: usize,
    pub cases_done: usize,
    pub started_at: Timestamp,
    pub finished_at: Option<Timestamp>,
    pub summary: Option<Summary>,
    /// Why the run is incomplete.
    pub fault: Option<String>,
}

/// A run, judged by today's policy.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvaluationReport {
    #[serde(flatten)]
    pub evaluation: Evaluation,
    /// None unless the run finished.
    pub evidence: Option<Evidence>,
    pub passed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Grade {
    Passed,
    Failed,
    /// There was no answer to judge.
    Error,
}

/// One version's answer to one case.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attempt {
    pub grade: Grade,
    pub answer: Option<String>,
    pub reason: Option<String>,
    /// The error is the provider's, and says nothing about the version.
    pub outage: bool,
    pub latency_ms: u64,
    pub usage: Option<Usage>,
}

impl Attempt {
    pub fn judge(case: &Case, completion: Completion, latency_ms: u64) -> Self {
        let reason = case.expect.check(&completion.text).err();
        let grade = if reason.is_none() { Grade::Passed } else { Grade::Failed };
        Self {
            grade,
            answer: Some(completion.text),
            reason,
            outage: false,
            latency_ms,
            usage: completion.usage,
        }
    }

    pub fn error(cause: impl ToString) -> Self {
        Self {
            grade: Grade::Error,
            answer: None,
            reason: Some(cause.to_string()),
            outage: false,
            latency_ms: 0,
            usage: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CaseResult {
    /// The case's place in the suite, from 1.
    pub number: usize,
    pub case: Case,
    pub candidate: Attempt,
    pub live: Option<Attempt>,
}

impl CaseResult {
    /// The error that leaves this case unmeasured. A live version that cannot take the case is
    /// none: the candidate may need new variables, or replace a model that has been withdrawn.
    pub fn gap(&self) -> Option<&Attempt> {
        let own = Some(&self.candidate).filter(|attempt| attempt.grade == Grade::Error);
        own.or(self.live.as_ref().filter(|attempt| attempt.outage))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
}

impl Tally {
    pub fn answered(self) -> usize {
        self.passed + self.failed
    }

    /// Of the answered cases: an error is no wrong answer.
    pub fn pass_rate(self) -> f64 {
        self.passed as f64 / self.answered().max(1) as f64
    }

    fn add(&mut self, grade: Grade) {
        match grade {
            Grade::Passed => self.passed += 1,
            Grade::Failed => self.failed += 1,
            Grade::Error => self.errors += 1,
        }
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "{} of {} passed ({:.1}%)",
            self.passed,
            self.answered(),
            self.pass_rate() * 100.0
        )?;
        if self.errors > 0 { write!(f, ", {} unanswered", self.errors) } else { Ok(()) }
    }
}

/// The live version on the same cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Comparison {
    pub quality: Tally,
    /// Cases that both versions answered.
    pub pairs: usize,
    /// Cases that only the candidate passed.
    pub wins: usize,
    /// Cases that only the live version passed.
    pub losses: usize,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// Every family but PROMPT_INJECTION, where one failure is too many.
    pub quality: Tally,
    pub injection: Tally,
    pub live: Option<Comparison>,
    pub covered_families: Vec<String>,
    pub p95_latency_ms: u64,
}

impl Summary {
    pub fn of(results: &[CaseResult]) -> Self {
        let mut summary = Self::default();
        let mut latencies = Vec::new();
        for CaseResult { case, candidate, live, .. } in results {
            if candidate.grade != Grade::Error {
                latencies.push(candidate.latency_ms);
                summary.covered_families.push(case.family.clone());
            }
            if case.family == PROMPT_INJECTION {
                summary.injection.add(candidate.grade);
                continue;
            }
            summary.quality.add(candidate.grade);
            if let Some(live) = live {
                let comparison = summary.live.get_or_insert_default();
                comparison.quality.add(live.grade);
                comparison.pairs +=
                    usize::from(candidate.grade != Grade::Error && live.grade != Grade::Error);
                comparison.wins +=
                    usize::from((candidate.grade, live.grade) == (Grade::Passed, Grade::Failed));
                comparison.losses +=
                    usize::from((candidate.grade, live.grade) == (Grade::Failed, Grade::Passed));
            }
        }
        summary.covered_families.sort_unstable();
        summary.covered_families.dedup();
        latencies.sort_unstable();
        let rank = (latencies.len() * 95).div_ceil(100);
        summary.p95_latency_ms = latencies.get(rank.saturating_sub(1)).copied().unwrap_or_default();
        summary
    }

    pub(super) fn covers_required_families(&self) -> bool {
        self.covered_families.iter().any(|family| family == QUALITY)
    }
}

impl Evaluation {
    /// Whether so many cases have gone unanswered that the run can no longer count.
    pub fn is_spoiled_by(&self, errors: usize) -> bool {
        errors > self.case_count / CASES_PER_TOLERATED_ERROR
    }

    /// Ends the run with the results that it has.
    pub fn conclude(&mut self, results: &[CaseResult], at: Timestamp) {
        let gaps: Vec<(usize, &Attempt)> =
            results.iter().filter_map(|result| Some((result.number, result.gap()?))).collect();
        self.fault = match gaps.iter().min_by_key(|(number, _)| number) {
            Some((number, first)) if self.is_spoiled_by(gaps.len()) => {
                let cause = first.reason.as_deref().unwrap_or_default();
                Some(format!("too many cases got no answer, such as case {number}: {cause}"))
            }
            _ if results.len() < self.case_count => Some("the run was interrupted".to_owned()),
            _ => None,
        };
        self.status =
            if self.fault.is_none() { RunStatus::Finished } else { RunStatus::Incomplete };
        self.cases_done = results.len();
        self.summary = Some(Summary::of(results));
        self.finished_at = Some(at);
    }
}
