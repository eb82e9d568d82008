//! What has been measured of a key, and which of it the gate reads.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::other_runs::OtherRuns;
use super::rules::{LiveNow, PassCounts};
use super::{Evaluation, EvaluationReport, GradeCounts, Method, Policy, Rate, RunStatus, Summary};
use crate::language::{Phrase, phrase};
use crate::{Digest, Timestamp, Version};

const LISTED_ATTEMPTS: usize = 10;

/// All that has been measured of one key.
#[derive(Debug, Clone, Default)]
pub struct Measurements {
    pub policy: Policy,
    /// None while the key has no suite.
    pub suite_hash: Option<Digest>,
    /// The one that ended last comes first.
    pub evaluations: Vec<Evaluation>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum CheckState {
    Passed,
    Failed,
    NotVerified,
}

/// How many of the required scenario families have an answered case.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum Coverage {
    Missing,
    Partial,
    Complete,
}

/// How far test, evaluation, verification and validation carry a bundle.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum TevvState {
    PromptInjectionBlock,
    NonFunctionalBlock,
    ReadyForProduction,
    ReadyForCanary,
    EvidenceGap,
    NotReady,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum EvaluationState {
    Passed,
    Failed,
    CanaryOnly,
    Collecting,
}

/// An earlier run of the same bundle. Running a suite until it passes must not go unseen.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct EarlierRun {
    pub evaluation_id: String,
    pub started_at: Timestamp,
    pub status: RunStatus,
    pub passed: bool,
    pub quality: Option<GradeCounts>,
    pub other_suite: bool,
}

/// What the gate knows of one bundle.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    pub evaluation_reference: String,
    pub bundle_hash: Digest,
    pub suite_hash: Option<Digest>,
    pub evaluated_at: Timestamp,
    pub model: String,
    pub compared_with: Option<Version>,
    #[serde(flatten)]
    pub method: Method,
    pub summary: Summary,
    pub pass_rate: Rate,
    pub live_pass_rate: Option<Rate>,
    /// The exact sign test's p for "the candidate is worse than the live version".
    pub p_worse: Option<f64>,
    pub p_better: Option<f64>,
    /// The quality rules that are not met. They stop even a small canary.
    pub shortfalls: Vec<Phrase>,
    /// Why the injection check has not passed.
    pub injection_faults: Vec<Phrase>,
    /// Why latency or cost has not passed.
    pub limit_faults: Vec<Phrase>,
    pub coverage: Coverage,
    pub missing_families: BTreeSet<String>,
    pub quality_gate_state: CheckState,
    pub prompt_injection_state: CheckState,
    pub latency_gate_state: CheckState,
    pub cost_gate_state: CheckState,
    pub tevv_gate_state: TevvState,
    pub evaluation_state: EvaluationState,
    pub earlier_attempt_count: usize,
    /// The latest of them.
    pub earlier_attempts: Vec<EarlierRun>,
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
        // An import's cases are its own, so no other run's score says anything about them.
        let newer = live.filter(|&live| {
            live != bundle && Some(live) != compared && run.method.imported.is_none()
        });
        let live_now = newer.map_or(LiveNow::AsInTheRun, |live| LiveNow::Other(self.score(live)));
        let others = self.beside(run, live.or(compared).filter(|&live| live != bundle));
        Some(self.with_attempts(self.policy.judge(run, live_now, &others)?, run))
    }

    /// Whether a version that nothing has scored went live after this bundle's run began. The run
    /// then cannot say that the bundle is no worse.
    pub fn is_overtaken(&self, bundle: Digest, live: Digest, live_since: Timestamp) -> bool {
        let Some(run) = self.current().find(|run| run.candidate.bundle_hash == bundle) else {
            return false;
        };
        let is_newer = live != bundle && live_since > run.started_at;
        is_newer && run.method.imported.is_none() && self.score(live).is_none()
    }

    pub fn report(&self, evaluation: Evaluation) -> EvaluationReport {
        let mut report = self.policy.report(evaluation);
        report.suite_changed = report.evaluation.suite_hash != self.suite_hash;
        let run = &report.evaluation;
        let live = run.live.as_ref().filter(|_| !report.suite_changed).map(|it| it.bundle_hash);
        let evidence = self.policy.judge(run, LiveNow::AsInTheRun, &self.beside(run, live));
        report.evidence = evidence.map(|it| self.with_attempts(it, run));
        report.passed = report.evidence.as_ref().is_some_and(Evidence::passed);
        report
    }

    pub fn any_finished(&self) -> bool {
        self.finished().next().is_some()
    }

    /// Why the runs on record say nothing about a bundle that has no evidence.
    pub fn why_none_counts(&self, bundle: Digest) -> Phrase {
        if self.current().any(|run| run.candidate.bundle_hash == bundle) {
            phrase!("another-version-has-become-live")
        } else if self.finished().any(|run| run.candidate.bundle_hash == bundle) {
            phrase!("the-suite-has-changed-since")
        } else {
            phrase!("the-evaluations-on-record-are")
        }
    }

    fn finished(&self) -> impl Iterator<Item = &Evaluation> {
        let counts =
            |run: &&Evaluation| run.status == RunStatus::Finished && self.policy.accepts(run);
        self.evaluations.iter().filter(counts)
    }

    fn current(&self) -> impl Iterator<Item = &Evaluation> {
        self.finished().filter(|run| run.suite_hash == self.suite_hash)
    }

    /// On the current suite. A first version has one from running beside a candidate.
    pub fn pass_rate(&self, bundle: Digest) -> Option<f64> {
        self.score(bundle).map(|score| score.quality.pass_rate())
    }

    /// A bundle's latest score on the current suite, on either side of a run.
    fn score(&self, bundle: Digest) -> Option<PassCounts> {
        self.current().filter(|run| run.method.imported.is_none()).find_map(|run| {
            let summary = run.summary.as_ref()?;
            if run.candidate.bundle_hash == bundle {
                return Some(PassCounts { quality: summary.quality, probes: summary.probes });
            }
            let live =
                summary.live.filter(|_| run.live.iter().any(|it| it.bundle_hash == bundle))?;
            Some(PassCounts { quality: live.quality, probes: live.probes })
        })
    }

    fn beside<'a>(&'a self, run: &'a Evaluation, live: Option<Digest>) -> OtherRuns<'a> {
        let marked =
            self.current().filter_map(|run| Some((run, run.summary.as_ref()?.must_hold.as_ref()?)));
        let missed_by_live = marked.filter_map(|(run, marked)| match live? {
            it if it == run.candidate.bundle_hash => Some(marked.missed.keys().collect()),
            it if it == run.live.as_ref()?.bundle_hash => {
                Some(marked.missed_by_live.iter().collect())
            }
            _ => None,
        });
        let counts =
            |it: &&Evaluation| it.status == RunStatus::Finished && it.suite_hash == run.suite_hash;
        OtherRuns {
            missed_by_live: missed_by_live.collect(),
            earlier: self.before(run).filter(counts).collect(),
        }
    }

    /// The earlier runs of the same bundle, newest first.
    fn before<'a>(&'a self, run: &'a Evaluation) -> impl Iterator<Item = &'a Evaluation> + Clone {
        let older = self.evaluations.iter().skip_while(|it| it.evaluation_id != run.evaluation_id);
        older.skip(1).filter(|it| it.candidate.bundle_hash == run.candidate.bundle_hash)
    }

    fn with_attempts(&self, evidence: Evidence, of: &Evaluation) -> Evidence {
        let earlier = self.before(of);
        let describe = |run: &Evaluation| EarlierRun {
            evaluation_id: run.evaluation_id.clone(),
            started_at: run.started_at,
            status: run.status,
            passed: self
                .policy
                .judge(run, LiveNow::AsInTheRun, &OtherRuns::default())
                .is_some_and(|it| it.passed()),
            quality: run.summary.as_ref().map(|summary| summary.quality),
            other_suite: run.suite_hash != of.suite_hash,
        };
        Evidence {
            earlier_attempt_count: earlier.clone().count(),
            earlier_attempts: earlier.take(LISTED_ATTEMPTS).map(describe).collect(),
            ..evidence
        }
    }
}
