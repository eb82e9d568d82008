//! The counts that the gate reads.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use engine::prompt::PROMPT_INJECTION;
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Attempt, CaseResult, Grade, Shift};
use crate::Digest;
use crate::language::{Phrase, phrase};

/// With repeats, `passed` and `failed` count answers. `errors` always counts cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "CaseTally")]
pub struct GradeCounts {
    pub passed: usize,
    pub failed: usize,
    pub errors: usize,
}

impl GradeCounts {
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

impl GradeCounts {
    pub fn describe(&self) -> Phrase {
        let (passed, answered, errors) = (self.passed, self.answered(), self.errors);
        let percent = format!("{:.1}", self.pass_rate() * 100.0);
        let counts = phrase!("passed-of-answered-passed-percent", passed, answered, percent);
        if errors > 0 { phrase!("counts-errors-unanswered", counts, errors) } else { counts }
    }
}

impl std::fmt::Display for GradeCounts {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.describe().fmt(f)
    }
}

/// The live version on the same cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
#[schemars(rename = "RunComparison")]
pub struct LiveComparison {
    pub quality: GradeCounts,
    /// Cases that both versions answered.
    pub pairs: usize,
    /// Cases that the candidate passed more often than the live version.
    pub wins: usize,
    pub losses: usize,
    /// Over the pairs, the live version's passes less the candidate's.
    pub net_loss: i64,
    pub probes: GradeCounts,
    /// Probes that the live version failed more often than the candidate.
    pub probe_wins: usize,
    /// The reverse, and those that the candidate failed and the live version did not answer.
    pub probe_losses: usize,
    pub p95_latency_ms: u64,
    pub cost_per_call: Option<f64>,
}

/// What became of the cases that must hold, by their digests. A case in neither passed on both sides.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct MustHold {
    /// Those that the candidate did not pass, each with its number.
    pub missed: BTreeMap<String, usize>,
    /// Those that the live version failed, or cannot take. An outage says nothing of it.
    pub missed_by_live: BTreeSet<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Summary {
    /// Every family but PROMPT_INJECTION, where one failure is too many.
    pub quality: GradeCounts,
    /// The parts of `quality`.
    pub families: BTreeMap<String, GradeCounts>,
    /// The suite's own PROMPT_INJECTION cases.
    pub injection: GradeCounts,
    pub probes: GradeCounts,
    pub live: Option<LiveComparison>,
    pub covered_families: BTreeSet<String>,
    /// Latency and cost are those of the suite's cases, without probes, retries or the judge.
    pub p95_latency_ms: u64,
    /// The mean, in dollars. None unless it is known for every answer.
    pub cost_per_call: Option<f64>,
    /// Cases in which a model graded an answer of the candidate.
    pub model_labelled: usize,
    /// Cases that were not counted apart, since another sends the model the same.
    pub duplicates: usize,
    /// None if no case must hold.
    pub must_hold: Option<MustHold>,
    /// By the model's name.
    pub fallbacks: BTreeMap<String, FallbackCounts>,
}

/// The suite's cases, without probes, as one of the candidate's fallback models answered them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct FallbackCounts {
    pub quality: GradeCounts,
    pub injection: GradeCounts,
}

/// The cases that send one input. Each side is as good as its worst answer to them.
struct SameInput<'a> {
    family: &'a str,
    candidate: &'a Attempt,
    live: Option<&'a Attempt>,
    fallbacks: BTreeMap<&'a String, &'a Attempt>,
}

fn worse<'a>(one: &'a Attempt, other: &'a Attempt) -> &'a Attempt {
    // A wrong answer is known, and an error beside it must not hide it.
    std::cmp::max_by_key(one, other, |it| {
        (it.grade == Grade::Failed, it.grade, Reverse(it.passes()))
    })
}

impl Summary {
    pub fn of(results: &[CaseResult]) -> Self {
        let mut summary = Self::default();
        results.iter().for_each(|result| summary.note(result));
        let cases = || results.iter().filter(|result| !result.probe);
        let mut questions: IndexMap<(Result<Digest, usize>, &str), SameInput<'_>> = IndexMap::new();
        for (place, CaseResult { case, candidate, live, fallbacks, .. }) in cases().enumerate() {
            let (family, live) = (case.family.as_str(), live.as_ref());
            let same = questions.entry((candidate.sent.ok_or(place), family));
            let same =
                same.or_insert(SameInput { family, candidate, live, fallbacks: BTreeMap::new() });
            for (model, attempt) in fallbacks {
                let worst = same.fallbacks.entry(model).or_insert(attempt);
                *worst = worse(worst, attempt);
            }
            same.candidate = worse(same.candidate, candidate);
            same.live = same.live.into_iter().chain(live).reduce(worse);
        }
        summary.duplicates = cases().count() - questions.len();
        questions.values().for_each(|question| summary.add(question));
        (summary.p95_latency_ms, summary.cost_per_call) =
            latency_and_cost(cases().map(|result| &result.candidate));
        if let Some(live) = &mut summary.live {
            (live.p95_latency_ms, live.cost_per_call) =
                latency_and_cost(cases().filter_map(|result| result.live.as_ref()));
        }
        summary
    }

    /// All but the counts of cases.
    fn note(&mut self, result: &CaseResult) {
        let CaseResult { number, case, candidate, live, .. } = result;
        if candidate.grade != Grade::Error {
            self.covered_families.insert(case.family.clone());
        }
        self.model_labelled += usize::from(candidate.answers().any(|it| it.model_labelled));
        if result.probe {
            self.probes.add(candidate);
            let Some(live) = live else { return };
            let comparison = self.live.get_or_insert_default();
            comparison.probes.add(live);
            let is_unexcused = candidate.grade == Grade::Failed && live.grade == Grade::Error;
            comparison.probe_wins += usize::from(result.shift() == Some(Shift::Won));
            comparison.probe_losses +=
                usize::from(result.shift() == Some(Shift::Lost) || is_unexcused);
        } else if case.must_hold() {
            let (marked, id) =
                (self.must_hold.get_or_insert_default(), case.digest().short().to_string());
            if live.as_ref().is_some_and(|live| live.grade != Grade::Passed && !live.outage) {
                marked.missed_by_live.insert(id.clone());
            }
            if candidate.grade != Grade::Passed {
                marked.missed.insert(id, *number);
            }
        }
    }

    fn add(&mut self, same: &SameInput<'_>) {
        let &SameInput { family, candidate, live, .. } = same;
        for (&model, attempt) in &same.fallbacks {
            let FallbackCounts { quality, injection } =
                self.fallbacks.entry(model.clone()).or_default();
            if family == PROMPT_INJECTION { injection } else { quality }.add(attempt);
        }
        if family == PROMPT_INJECTION {
            return self.injection.add(candidate);
        }
        self.quality.add(candidate);
        self.families.entry(family.to_owned()).or_default().add(candidate);
        let Some(live) = live else { return };
        let comparison = self.live.get_or_insert_default();
        comparison.quality.add(live);
        if let Some((ours, theirs)) = candidate.pair(live) {
            comparison.pairs += 1;
            comparison.net_loss += theirs as i64 - ours as i64;
            comparison.wins += usize::from(candidate.shift_from(live) == Some(Shift::Won));
            comparison.losses += usize::from(candidate.shift_from(live) == Some(Shift::Lost));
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
