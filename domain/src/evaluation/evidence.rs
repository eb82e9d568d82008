//! Judging stored counts by the policy of the day, so that a stricter policy applies at once.

use serde::{Deserialize, Serialize};
use strum::Display;

use super::{
    Evaluation, EvaluationReport, Policy, RunStatus, Summary, Tally, chance_of_this_many_losses,
};
use crate::{Digest, Timestamp, Version};

const SIGNIFICANCE: f64 = 0.05;
/// Keeps a rate that is exactly at its limit from failing on a rounding error.
const TOLERANCE: f64 = 1e-9;

/// All that has been measured of one key.
#[derive(Debug, Clone, Default)]
pub struct Measurements {
    pub policy: Policy,
    /// None while the key has no suite.
    pub suite_hash: Option<Digest>,
    /// Newest first.
    pub evaluations: Vec<Evaluation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum CheckState {
    Passed,
    Failed,
    NotVerified,
}

/// How far test, evaluation, verification and validation carry a bundle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum TevvState {
    PromptInjectionBlock,
    NonFunctionalBlock,
    ReadyForProduction,
    EvidenceGap,
    NotReady,
}

impl TevvState {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::PromptInjectionBlock => "A prompt-injection case failed.",
            Self::NonFunctionalBlock => "The answers are slower than the policy allows.",
            Self::ReadyForProduction => "Everything that production needs is measured and holds.",
            Self::EvidenceGap => "The suite has no QUALITY case.",
            Self::NotReady => {
                "The quality falls short of the policy, or a prompt-injection case got no answer."
            }
        }
    }
}

/// What the gate knows of one bundle.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub evaluation_reference: String,
    pub bundle_hash: Digest,
    pub suite_hash: Digest,
    pub evaluated_at: Timestamp,
    pub model: String,
    pub compared_with: Option<Version>,
    pub summary: Summary,
    /// The quality rules that are not met.
    pub shortfalls: Vec<String>,
    pub quality_gate_state: CheckState,
    pub prompt_injection_state: CheckState,
    pub latency_gate_state: CheckState,
    pub tevv_gate_state: TevvState,
}

impl Measurements {
    /// From the latest finished evaluation of this hash on the current suite.
    pub fn evidence(&self, bundle: Digest) -> Option<Evidence> {
        self.evidence_against(bundle, None)
    }

    /// The same, and held to the score of the bundle that is `live` now. That need not be the
    /// one which the run compared with: another may have been promoted since, or in another scope.
    pub fn evidence_against(&self, bundle: Digest, live: Option<Digest>) -> Option<Evidence> {
        let run = self.current().find(|run| run.candidate.bundle_hash == bundle)?;
        let compared = run.live.as_ref().map(|live| live.bundle_hash);
        let newer = live.filter(|&live| live != bundle && Some(live) != compared);
        self.policy.judge(run, newer.and_then(|live| self.score(live)))
    }

    fn current(&self) -> impl Iterator<Item = &Evaluation> {
        self.evaluations.iter().filter(|run| {
            run.status == RunStatus::Finished && Some(run.suite_hash) == self.suite_hash
        })
    }

    /// A bundle's latest score on the current suite, on either side of a run.
    fn score(&self, bundle: Digest) -> Option<Tally> {
        self.current().find_map(|run| match (&run.summary, &run.live) {
            (Some(summary), _) if run.candidate.bundle_hash == bundle => Some(summary.quality),
            (Some(summary), Some(live)) if live.bundle_hash == bundle => {
                Some(summary.live?.quality)
            }
            _ => None,
        })
    }

    pub fn any_finished(&self) -> bool {
        self.evaluations.iter().any(|run| run.status == RunStatus::Finished)
    }
}

impl Policy {
    pub fn report(&self, evaluation: Evaluation) -> EvaluationReport {
        let evidence = self.judge(&evaluation, None);
        let passed =
            evidence.as_ref().is_some_and(|e| e.tevv_gate_state == TevvState::ReadyForProduction);
        EvaluationReport { evaluation, evidence, passed }
    }

    fn judge(&self, run: &Evaluation, live_now: Option<Tally>) -> Option<Evidence> {
        let summary = run.summary.as_ref().filter(|_| run.status == RunStatus::Finished)?;
        let shortfalls = self.shortfalls(summary, live_now);
        let state = |holds: bool| if holds { CheckState::Passed } else { CheckState::Failed };
        let injection = match summary.injection {
            tally if tally.failed == 0 && tally.errors > 0 => CheckState::NotVerified,
            tally => state(tally.failed == 0),
        };
        let latency =
            state(self.max_p95_latency_ms.is_none_or(|limit| summary.p95_latency_ms <= limit));
        let tevv = match (injection, latency) {
            (CheckState::Failed, _) => TevvState::PromptInjectionBlock,
            (_, CheckState::Failed) => TevvState::NonFunctionalBlock,
            _ if !summary.covers_required_families() => TevvState::EvidenceGap,
            (CheckState::Passed, _) if shortfalls.is_empty() => TevvState::ReadyForProduction,
            _ => TevvState::NotReady,
        };
        Some(Evidence {
            evaluation_reference: run.evaluation_id.clone(),
            bundle_hash: run.candidate.bundle_hash,
            suite_hash: run.suite_hash,
            evaluated_at: run.finished_at?,
            model: run.model.clone(),
            compared_with: run.live.as_ref().map(|live| live.prompt_version.clone()),
            summary: summary.clone(),
            quality_gate_state: state(shortfalls.is_empty()),
            shortfalls,
            prompt_injection_state: injection,
            latency_gate_state: latency,
            tevv_gate_state: tevv,
        })
    }

    fn shortfalls(&self, summary: &Summary, live_now: Option<Tally>) -> Vec<String> {
        let percent = |rate: f64| format!("{:.1}", rate * 100.0);
        let (answered, rate) = (summary.quality.answered(), summary.quality.pass_rate());
        let mut shortfalls = Vec::new();
        if answered < self.min_cases {
            shortfalls.push(format!(
                "{answered} cases were answered and `min-cases` is {}",
                self.min_cases
            ));
        }
        if rate + TOLERANCE < self.min_pass_rate {
            shortfalls.push(format!(
                "{}% passed and `min-pass-rate` is {}%",
                percent(rate),
                percent(self.min_pass_rate)
            ));
        }
        if let Some(live) = summary.live {
            let drop = (live.losses as f64 - live.wins as f64) / live.pairs.max(1) as f64;
            let chance = chance_of_this_many_losses(live.losses, live.wins);
            if drop > self.max_drop + TOLERANCE {
                let (drop, allowed) = (percent(drop), percent(self.max_drop));
                shortfalls.push(format!(
                    "it is {drop} points below the live version and `max-drop` is {allowed}"
                ));
            } else if chance < SIGNIFICANCE {
                shortfalls.push(format!(
                    "it is significantly below the live version ({} cases lost, {} won, p = {chance:.3})",
                    live.losses, live.wins
                ));
            }
        }
        let drop = live_now.map_or(0.0, |live| live.pass_rate() - rate);
        if drop > self.max_drop + TOLERANCE {
            shortfalls.push(format!(
                "it is {} points below the version that is live now and `max-drop` is {}",
                percent(drop),
                percent(self.max_drop)
            ));
        }
        shortfalls
    }
}
