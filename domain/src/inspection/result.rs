//! What an inspection finds, and the verdict that follows from it.

use engine::prompt::{Block, DictionaryEntry};
use engine::text::excerpt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantArray};

use super::INSPECTOR;
use crate::language::{Phrase, phrase};

/// For each check. The tallies count every item all the same.
const FINDINGS_KEPT: usize = 50;
const QUOTED_CHARS: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, EnumString, VariantArray, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
#[schemars(rename = "CheckCode")]
pub enum Check {
    SealIntegrity,
    BundleTrace,
    RenderMatch,
    OutputContract,
    SecretExposure,
    DictionaryContract,
    DecisionFactMatch,
    FactAccuracy,
    UnknownDeclared,
    PastRecordNotation,
    SourceTruth,
    SameFact,
    ReasonMatch,
}

impl Check {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    pub fn needs_dictionary(self) -> bool {
        self >= Self::DictionaryContract
    }

    /// What holds when the check matches.
    pub fn claim(self) -> Phrase {
        match self {
            Self::SealIntegrity => phrase!("the-package-is-the-one"),
            Self::BundleTrace => phrase!("its-bundle-is-registered-under"),
            Self::RenderMatch => phrase!("what-was-sent-is-what"),
            Self::OutputContract => phrase!("the-answer-fits-the-output"),
            Self::SecretExposure => phrase!("the-prompt-holds-nothing-that"),
            Self::DictionaryContract => phrase!("each-line-is-an-entry"),
            Self::DecisionFactMatch => phrase!("each-derived-line-follows-from"),
            Self::FactAccuracy => phrase!("each-copied-line-says-what"),
            Self::UnknownDeclared => phrase!("what-is-not-known-is"),
            Self::PastRecordNotation => phrase!("records-are-complete-in-order"),
            Self::SourceTruth => phrase!("the-lines-agree-with-the"),
            Self::SameFact => phrase!("what-two-lines-both-state"),
            Self::ReasonMatch => phrase!("each-reason-in-the-answer"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, EnumString, VariantArray, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE", ascii_case_insensitive)]
pub enum Verdict {
    Pass,
    Fail,
    /// Nothing mismatched, but something could not be verified.
    Incomplete,
    /// The prompt has no dictionary, and the checks for every prompt found no mismatch.
    NotApplicable,
    Error,
    /// Only ever shown. No inspection ends with it.
    NotInspected,
}

impl Verdict {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// Whether the shorter retention period applies.
    pub fn is_clean(self) -> bool {
        matches!(self, Self::Pass | Self::NotApplicable)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
#[schemars(rename = "CheckOutcome")]
pub enum Outcome {
    Matched,
    Unverifiable,
    Mismatch,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    pub check_code: Check,
    pub outcome: Outcome,
    pub block: Option<String>,
    pub entry: Option<String>,
    pub fact_id: Option<String>,
    /// Which of the passages that were sent, from 0.
    pub message_index: Option<usize>,
    /// From 1. For a missing line, where it should have stood.
    pub line_number: Option<usize>,
    pub expected: Option<String>,
    pub actual: Option<String>,
    pub source_ref: Option<String>,
    /// Never quotes the request or the answer.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckTally {
    pub check_code: Check,
    pub matched: usize,
    pub mismatched: usize,
    pub unverifiable: usize,
}

impl CheckTally {
    /// The worst of its items. None if it had none.
    pub fn outcome(&self) -> Option<Outcome> {
        let counts = [
            (self.mismatched, Outcome::Mismatch),
            (self.unverifiable, Outcome::Unverifiable),
            (self.matched, Outcome::Matched),
        ];
        counts.into_iter().find(|(count, _)| *count > 0).map(|(_, outcome)| outcome)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Inspection {
    pub verdict: Verdict,
    pub inspector_version: String,
    pub dictionary_version: Option<String>,
    /// Why the verdict is ERROR.
    pub error: Option<String>,
    pub mismatch_count: usize,
    pub unverifiable_count: usize,
    /// The checks that had something to count.
    pub checks: Vec<CheckTally>,
    pub findings: Vec<Finding>,
}

impl Inspection {
    pub fn failed(why: &str) -> Self {
        Findings::default().conclude(None, Some(why))
    }

    pub fn tally(&self, check: Check) -> Option<&CheckTally> {
        self.checks.iter().find(|tally| tally.check_code == check)
    }

    /// For storing: the prompt's text stays in the sealed package alone.
    pub fn without_quotes(mut self) -> Self {
        for finding in &mut self.findings {
            (finding.expected, finding.actual, finding.source_ref) = (None, None, None);
        }
        self
    }
}

pub(super) struct Findings {
    /// The passage that line numbers refer to.
    pub message: usize,
    tallies: Vec<CheckTally>,
    findings: Vec<Finding>,
}

/// The finding that was just made, unless there were too many to keep.
pub(super) struct LastFinding<'a>(Option<&'a mut Finding>, usize);

impl Default for Findings {
    fn default() -> Self {
        let none =
            |check_code| CheckTally { check_code, matched: 0, mismatched: 0, unverifiable: 0 };
        Self { message: 0, tallies: Check::all().map(none).collect(), findings: Vec::new() }
    }
}

impl Findings {
    pub fn matched(&mut self, check: Check) {
        self.tallies[check as usize].matched += 1;
    }

    pub fn mismatch(&mut self, check: Check, reason: &str) -> LastFinding<'_> {
        self.tallies[check as usize].mismatched += 1;
        self.note(check, Outcome::Mismatch, reason)
    }

    pub fn unverifiable(&mut self, check: Check, reason: &str) -> LastFinding<'_> {
        self.tallies[check as usize].unverifiable += 1;
        self.note(check, Outcome::Unverifiable, reason)
    }

    /// Counts one item, which is a mismatch for `reason` unless it is `sound`.
    pub fn require(&mut self, check: Check, sound: bool, reason: &str) -> LastFinding<'_> {
        if !sound {
            return self.mismatch(check, reason);
        }
        self.matched(check);
        LastFinding(None, self.message)
    }

    fn note(&mut self, check_code: Check, outcome: Outcome, reason: &str) -> LastFinding<'_> {
        let tally = self.tallies[check_code as usize];
        if tally.mismatched + tally.unverifiable > FINDINGS_KEPT {
            return LastFinding(None, self.message);
        }
        self.findings.push(Finding {
            check_code,
            outcome,
            block: None,
            entry: None,
            fact_id: None,
            message_index: None,
            line_number: None,
            expected: None,
            actual: None,
            source_ref: None,
            reason: reason.to_owned(),
        });
        LastFinding(self.findings.last_mut(), self.message)
    }

    pub fn conclude(mut self, dictionary: Option<String>, error: Option<&str>) -> Inspection {
        self.tallies.retain(|tally| tally.outcome().is_some());
        let mismatch_count = self.tallies.iter().map(|tally| tally.mismatched).sum();
        let unverifiable_count = self.tallies.iter().map(|tally| tally.unverifiable).sum();
        let verdict = match (error, mismatch_count, &dictionary, unverifiable_count) {
            (Some(_), ..) => Verdict::Error,
            (None, 1.., ..) => Verdict::Fail,
            (None, 0, None, _) => Verdict::NotApplicable,
            (None, 0, Some(_), 1..) => Verdict::Incomplete,
            (None, 0, Some(_), 0) => Verdict::Pass,
        };
        Inspection {
            verdict,
            inspector_version: format!("prompt-inspector/{INSPECTOR}"),
            dictionary_version: dictionary,
            error: error.map(str::to_owned),
            mismatch_count,
            unverifiable_count,
            checks: self.tallies,
            findings: self.findings,
        }
    }
}

impl LastFinding<'_> {
    fn with(mut self, fill: impl FnOnce(&mut Finding)) -> Self {
        self.0.as_deref_mut().map(fill);
        self
    }

    pub fn on_line(self, number: usize) -> Self {
        let message = self.1;
        self.with(|it| (it.message_index, it.line_number) = (Some(message), Some(number)))
    }

    pub fn in_block(self, block: &Block) -> Self {
        self.with(|it| it.block = Some(block.name.clone()))
    }

    pub fn about(self, block: &Block, entry: &DictionaryEntry) -> Self {
        self.in_block(block).with(|it| {
            (it.entry, it.source_ref) = (Some(entry.name.clone()), entry.source.clone());
        })
    }

    pub fn fact(self, id: Option<&str>) -> Self {
        self.with(|it| it.fact_id = id.map(|id| excerpt(id, 20)))
    }

    pub fn source(self, reference: Option<&str>) -> Self {
        self.with(|it| it.source_ref = reference.map(quoted))
    }

    pub fn expected<'t>(self, text: impl Into<Option<&'t str>>) -> Self {
        self.with(|it| it.expected = text.into().map(quoted))
    }

    pub fn actual<'t>(self, text: impl Into<Option<&'t str>>) -> Self {
        self.with(|it| it.actual = text.into().map(quoted))
    }
}

fn quoted(text: &str) -> String {
    excerpt(text, QUOTED_CHARS)
}
