//! The counts that the gate reads.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Attempt, CaseResult, Grade, PROMPT_INJECTION, Shift};

/// With repeats, `passed` and `failed` count answers. `errors` always counts cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CaseTally")]
pub struct Tally {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
}

impl Tally {
    pub fn answered(self) -> usize {
        self.passed + self.failed
    }

    /// Of the answers: an error is no wrong answer.
    pub fn pass_rate(self) -> f64 {
        self.passed as f64 / self.answered().max(1) as f64
    }

    fn add(&mut self, attempt: &Attempt) {
        if attempt.grade == Grade::Error {
            self.errors += 1;
        } else {
            self.passed += attempt.passes();
            self.failed += attempt.answers().count() - attempt.passes();
        }
    }
}

impl std::fmt::Display for Tally {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let percent = self.pass_rate() * 100.0;
        write!(f, "{} of {} passed ({percent:.1}%)", self.passed, self.answered())?;
        if self.errors > 0 { write!(f, ", {} unanswered", self.errors) } else { Ok(()) }
    }
}

/// The live version on the same cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "RunComparison")]
pub struct Comparison {
    pub quality: Tally,
    /// Cases that both versions answered.
    pub pairs: usize,
    /// Cases that the candidate passed more often than the live version.
    pub wins: usize,
    pub losses: usize,
    /// Over the pairs, the live version's passes less the candidate's.
    pub net_loss: i64,
    pub probes: Tally,
    pub p95_latency_ms: u64,
    pub cost_per_call: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Summary {
    /// Every family but PROMPT_INJECTION, where one failure is too many.
    pub quality: Tally,
    /// The parts of `quality`.
    pub families: BTreeMap<String, Tally>,
    /// The suite's own PROMPT_INJECTION cases.
    pub injection: Tally,
    pub probes: Tally,
    pub live: Option<Comparison>,
    pub covered_families: BTreeSet<String>,
    /// Latency and cost are those of the suite's cases, without probes, retries or the judge.
    pub p95_latency_ms: u64,
    /// The mean, in dollars. None unless it is known for every answer.
    pub cost_per_call: Option<f64>,
    /// Cases in which a model graded an answer of the candidate.
    pub model_labelled: usize,
}

impl Summary {
    pub fn of(results: &[CaseResult]) -> Self {
        let mut summary = Self::default();
        results.iter().for_each(|result| summary.add(result));
        let cases = || results.iter().filter(|result| !result.probe);
        (summary.p95_latency_ms, summary.cost_per_call) =
            latency_and_cost(cases().map(|result| &result.candidate));
        if let Some(live) = &mut summary.live {
            (live.p95_latency_ms, live.cost_per_call) =
                latency_and_cost(cases().filter_map(|result| result.live.as_ref()));
        }
        summary
    }

    fn add(&mut self, result: &CaseResult) {
        let CaseResult { case, candidate, live, .. } = result;
        if candidate.grade != Grade::Error {
            self.covered_families.insert(case.family.clone());
        }
        self.model_labelled += usize::from(candidate.answers().any(|it| it.model_labelled));
        if result.probe {
            self.probes.add(candidate);
            live.iter().for_each(|live| self.live.get_or_insert_default().probes.add(live));
            return;
        }
        if case.family == PROMPT_INJECTION {
            return self.injection.add(candidate);
        }
        self.quality.add(candidate);
        self.families.entry(case.family.clone()).or_default().add(candidate);
        let Some(live) = live else { return };
        let comparison = self.live.get_or_insert_default();
        comparison.quality.add(live);
        if let Some((ours, theirs)) = result.pair() {
            comparison.pairs += 1;
            comparison.net_loss += theirs as i64 - ours as i64;
            comparison.wins += usize::from(result.shift() == Some(Shift::Won));
            comparison.losses += usize::from(result.shift() == Some(Shift::Lost));
        }
    }
}

fn latency_and_cost<'a>(attempts: impl Iterator<Item = &'a Attempt>) -> (u64, Option<f64>) {
    let mut answers: Vec<&Attempt> =
        attempts.flat_map(Attempt::answers).filter(|it| it.grade != Grade::Error).collect();
    answers.sort_by_key(|answer| answer.latency_ms);
    let Some(rank) = (answers.len() * 95).div_ceil(100).checked_sub(1) else { return (0, None) };
    let total: Option<f64> = answers.iter().map(|answer| answer.cost).sum();
    (answers[rank].latency_ms, total.map(|total| total / answers.len() as f64))
}
