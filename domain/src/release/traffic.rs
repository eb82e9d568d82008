//! What real traffic has shown of a key's versions, and what the gate makes of it.

use std::collections::BTreeMap;

use engine::text::quoted_list;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Execution, ExecutionStatus, PromptState};
use crate::evaluation::TestedVersion;
use crate::language::{Phrase, phrase};
use crate::quality::{PairSummary, PairTest, PairVerdict, summarize};
use crate::{Digest, Scope, Version};

#[derive(Debug, Clone, Default)]
pub struct TrafficRecord {
    pub tests: Vec<PairTest>,
    /// The guard's stops that nobody has rejected.
    pub stops: Vec<Execution>,
    /// How many of applications' requests each version has answered.
    pub requests: BTreeMap<Version, u64>,
    pub scores: BTreeMap<Version, u64>,
}

/// How much real traffic was known of a version when it moved. Each count covers every scope whose gate is not open.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[derive(derive_more::Display)]
#[display("{}", self.describe())]
pub struct RestedOn {
    /// Those of applications that it answered.
    pub requests: u64,
    /// With the live version, on the monitor that has the fewest.
    pub pairs: u64,
    pub scores: u64,
}

impl RestedOn {
    pub fn describe(self) -> Phrase {
        let Self { requests, pairs, scores } = self;
        phrase!("requests-pairs-and-scores", requests, pairs, scores)
    }
}

impl PromptState {
    pub fn tested(&self, version: &Version) -> Option<TestedVersion> {
        let bundle_hash = self.bundles.get(version)?.manifest().bundle_hash;
        Some(TestedVersion { prompt_version: version.clone(), bundle_hash })
    }

    /// One for each monitor.
    pub fn pairs_beside(&self, candidate: &Version, base: &Version) -> Vec<PairSummary> {
        let sides = self.tested(candidate).zip(self.tested(base)).filter(|_| candidate != base);
        sides.map_or_else(Vec::new, |(candidate, base)| {
            summarize(&self.measurements.policy, &self.traffic.tests, &candidate, &base)
        })
    }

    /// Beside the scope's live version. Empty where there is none, and for that version itself.
    pub fn pairs(&self, scope: &Scope, version: &Version) -> Vec<PairSummary> {
        let live = self.registry.serving(scope).active;
        live.map_or_else(Vec::new, |live| self.pairs_beside(version, &live.version))
    }

    pub(super) fn worse_monitors(&self, scope: &Scope, version: &Version) -> Vec<String> {
        let worse =
            self.pairs(scope, version).into_iter().filter(|it| it.verdict == PairVerdict::Worse);
        worse.map(|summary| summary.name).collect()
    }

    /// A stop marks the content, in every scope and under any name.
    pub fn stop_of(&self, hash: Digest) -> Option<&Execution> {
        let stops = self.traffic.stops.iter();
        stops.filter(|stop| !self.open_scopes.contains(&stop.registry_scope)).find(|stop| {
            let stopped = stop.from_version.as_ref().and_then(|version| self.tested(version));
            stopped.is_some_and(|stopped| stopped.bundle_hash == hash)
        })
    }

    pub fn rested_on(&self, scope: &Scope, version: &Version) -> RestedOn {
        let of = |counts: &BTreeMap<Version, u64>| counts.get(version).copied().unwrap_or(0);
        RestedOn {
            requests: of(&self.traffic.requests),
            pairs: self.pairs(scope, version).iter().map(|it| it.count).min().unwrap_or(0),
            scores: of(&self.traffic.scores),
        }
    }

    // These remedies give no running count: a waiver covers a blocker only word for word.

    pub(super) fn regression(&self, scope: &Scope, version: &Version) -> Option<Phrase> {
        let (worse, live) =
            (self.worse_monitors(scope, version), self.registry.serving(scope).active?);
        (!worse.is_empty()).then(|| {
            phrase!(
                "on-real-traffic-answers-worse",
                version,
                live_version = live.version,
                worse = quoted_list(worse),
                key = self.key()
            )
        })
    }

    pub(super) fn lack_of_pairs(&self, scope: &Scope, version: &Version) -> Option<Phrase> {
        let pairs = self.pairs(scope, version);
        let short = pairs.iter().find(|summary| summary.count < summary.min_pairs)?;
        let (key, needed, live) = (self.key(), short.min_pairs, &short.base_version);
        Some(phrase!("each-monitor-needs-pairs-of", needed, version, live, key))
    }

    pub(super) fn standing_stop(&self, hash: Digest) -> Option<Phrase> {
        let Execution { from_version, execution_key, status, .. } = self.stop_of(hash)?;
        let way_out = match status {
            ExecutionStatus::Approved => phrase!("an-admin-has-confirmed-the"),
            _ => phrase!("if-that-was-wrong-an", execution_key),
        };
        Some(phrase!("the-guard-stopped-which-has", from_version = from_version.as_ref()?, way_out))
    }
}
