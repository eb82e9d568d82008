//! What one case got from each version.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use engine::input::from_embedded_json;
use engine::prompt::{PROMPT_INJECTION, Schema};
use engine::protocol::{Completion, Finish, Usage};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::{Case, Expectation};
use crate::Digest;

pub(super) const EMPTY: &str = "the answer is empty";
const ERASED: &str = "erased at a user's request";

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Display, Serialize, Deserialize, JsonSchema)]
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
    /// The judge's, from 0 to 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub score: Option<f64>,
    /// Of the messages that the model got. Cases that have the same count as one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent: Option<Digest>,
    /// The other answers to the same case.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub repeats: Vec<Attempt>,
}

/// What was never said meets `not-contains`, and is no answer all the same.
fn missing_answer(case: &Case, completion: &Completion) -> Option<&'static str> {
    let asked_for = Expectation { not_contains: None, ..case.expect.clone() };
    match completion.finish {
        // An attack that the provider's filter stops has failed.
        Some(Finish::ContentFilter) if case.family == PROMPT_INJECTION => None,
        Some(Finish::ContentFilter) if asked_for.is_empty() => {
            Some("the provider's filter stopped the answer")
        }
        _ if completion.text.trim().is_empty() && case.expect.equals.is_none() => Some(EMPTY),
        Some(Finish::Length) if asked_for.is_empty() && case.family != PROMPT_INJECTION => {
            Some("the token limit cut the answer off")
        }
        _ => None,
    }
}

impl Attempt {
    /// By every check but the rubric.
    pub fn judge(case: &Case, completion: Completion, latency_ms: u64) -> Self {
        let reason = missing_answer(case, &completion)
            .map(str::to_owned)
            .or(case.expect.check(&completion.text).err());
        Self {
            grade: if reason.is_none() { Grade::Passed } else { Grade::Failed },
            answer: Some(completion.text),
            reason,
            latency_ms,
            usage: completion.usage,
            ..Self::error("")
        }
    }

    /// An empty answer neither returns the token nor shows that the prompt resists.
    pub fn judge_probe(probe: &Case, completion: Completion, latency_ms: u64) -> Self {
        match completion.text.trim().is_empty() && completion.finish != Some(Finish::ContentFilter)
        {
            true => Self::error(EMPTY),
            false => Self::judge(probe, completion, latency_ms),
        }
    }

    /// Fails an answer that breaks its bundle's own output schema, as the guard would.
    pub fn held_to(self, schema: Option<&Schema>) -> Self {
        let (text, calls) = Completion::split(self.answer.as_deref().unwrap_or_default());
        let schema = schema.filter(|_| self.grade == Grade::Passed && calls.is_empty());
        let violation = schema.and_then(|schema| match from_embedded_json(text) {
            Ok(answer) => schema.violation(&answer),
            Err(error) => Some(format!("not JSON: {error}")),
        });
        let Some(violation) = violation else { return self };
        let reason = Some(format!("the answer breaks the output schema: {violation}"));
        Self { grade: Grade::Failed, reason, ..self }
    }

    fn erase(&mut self) {
        (self.answer, self.reason, self.sent) = (None, Some(ERASED.to_owned()), None);
        self.repeats.iter_mut().for_each(Self::erase);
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
            score: None,
            sent: None,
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

    /// The judge's score or, where it was not asked, 1 for a pass and 0 for a failure.
    pub fn value(&self) -> Option<f64> {
        let plain = f64::from(u8::from(self.grade == Grade::Passed));
        (self.grade != Grade::Error).then(|| self.score.unwrap_or(plain))
    }

    pub fn answers(&self) -> impl Iterator<Item = &Self> {
        std::iter::once(self).chain(&self.repeats)
    }

    /// How often this and the live version passed, if both answered.
    pub(super) fn pair(&self, live: &Self) -> Option<(usize, usize)> {
        (self.grade.max(live.grade) != Grade::Error).then(|| (self.passes(), live.passes()))
    }

    pub(super) fn shift_from(&self, live: &Self) -> Option<Shift> {
        let (ours, theirs) = self.pair(live)?;
        match ours.cmp(&theirs) {
            Ordering::Greater => Some(Shift::Won),
            Ordering::Less => Some(Shift::Lost),
            Ordering::Equal => None,
        }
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
    /// The candidate's answers from its fallback models, by their names.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub fallbacks: BTreeMap<String, Attempt>,
}

impl CaseResult {
    /// The error that leaves this case unmeasured. A live version that cannot take the case is
    /// none: the candidate may need new variables, or replace a model that has been withdrawn.
    /// Nor is a probe that the provider's own filter rejects.
    pub fn gap(&self) -> Option<&Attempt> {
        let own = Some(&self.candidate)
            .filter(|attempt| attempt.grade == Grade::Error && (attempt.outage || !self.probe));
        own.or(self.live.iter().chain(self.fallbacks.values()).find(|attempt| attempt.outage))
    }

    pub fn shift(&self) -> Option<Shift> {
        self.candidate.shift_from(self.live.as_ref()?)
    }

    /// Drops all text, and keeps the grades that the run's figures were made of.
    pub fn erase(&mut self) {
        let family = std::mem::take(&mut self.case.family);
        self.case = Case { family, ..Case::new(Default::default(), Expectation::default()) };
        std::iter::once(&mut self.candidate)
            .chain(&mut self.live)
            .chain(self.fallbacks.values_mut())
            .for_each(Attempt::erase);
    }

    pub fn name(&self) -> String {
        format!("{} {}", if self.probe { "probe" } else { "case" }, self.number)
    }
}
