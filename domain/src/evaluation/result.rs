//! What one case got from each version.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::Case;
use crate::runtime::{Completion, Usage};

/// From the best to the worst.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Display, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum Grade {
    Passed,
    Failed,
    /// There was no answer to judge.
    Error,
}

/// One version's answer to one case. With repeats, the worst of its answers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[schemars(rename = "CaseAttempt")]
pub struct Attempt {
    pub grade: Grade,
    pub answer: Option<String>,
    pub reason: Option<String>,
    /// The error is the provider's or the judge's, and says nothing about the version.
    pub outage: bool,
    pub latency_ms: u64,
    pub usage: Option<Usage>,
    /// In dollars. None when the usage or the price is unknown.
    pub cost: Option<f64>,
    /// A model gave the grade, and the reason is its own.
    #[serde(default)]
    pub model_labelled: bool,
    /// The other answers to the same case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<Attempt>,
}

impl Attempt {
    /// By every check but the rubric.
    pub fn judge(case: &Case, completion: Completion, latency_ms: u64) -> Self {
        let reason = case.expect.check(&completion.text).err();
        Self {
            grade: if reason.is_none() { Grade::Passed } else { Grade::Failed },
            answer: Some(completion.text),
            reason,
            latency_ms,
            usage: completion.usage,
            ..Self::error("")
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
            cost: None,
            model_labelled: false,
            repeats: Vec::new(),
        }
    }

    /// Adds a repeat, and keeps the worst answer in front.
    pub fn and(mut self, mut next: Self) -> Self {
        let mut repeats = std::mem::take(&mut self.repeats);
        if next.grade > self.grade {
            std::mem::swap(&mut self, &mut next);
        }
        repeats.push(next);
        Self { repeats, ..self }
    }

    pub fn answers(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.repeats)
    }

    pub fn passes(&self) -> usize {
        self.answers().filter(|answer| answer.grade == Grade::Passed).count()
    }
}

/// How the candidate did on a case that flipped.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Shift {
    Won,
    Lost,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CaseResult {
    /// The case's place in the suite, from 1. Probes follow the suite's last case.
    pub number: usize,
    #[serde(default)]
    pub probe: bool,
    pub case: Case,
    pub candidate: Attempt,
    pub live: Option<Attempt>,
}

impl CaseResult {
    /// The error that leaves this case unmeasured. A live version that cannot take the case is
    /// none: the candidate may need new variables, or replace a model that has been withdrawn.
    /// Nor is a probe that the provider's own filter rejects.
    pub fn gap(&self) -> Option<&Attempt> {
        let own = Some(&self.candidate)
            .filter(|attempt| attempt.grade == Grade::Error && (attempt.outage || !self.probe));
        own.or(self.live.as_ref().filter(|attempt| attempt.outage))
    }

    /// How often the candidate and the live version passed, if both answered.
    pub(super) fn pair(&self) -> Option<(usize, usize)> {
        let live = self.live.as_ref()?;
        (self.candidate.grade.max(live.grade) != Grade::Error)
            .then(|| (self.candidate.passes(), live.passes()))
    }

    pub fn shift(&self) -> Option<Shift> {
        let (ours, theirs) = self.pair()?;
        match ours.cmp(&theirs) {
            Ordering::Greater => Some(Shift::Won),
            Ordering::Less => Some(Shift::Lost),
            Ordering::Equal => None,
        }
    }

    pub fn name(&self) -> String {
        format!("{} {}", if self.probe { "probe" } else { "case" }, self.number)
    }
}
