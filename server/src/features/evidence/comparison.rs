//! Two versions side by side: what differs in them, and how they answered real traffic.

use std::time::Duration;

use domain::access::Principal;
use domain::evaluation::Evidence;
use domain::evidence::{AccessKind, Stage};
use domain::quality::PairSummary;
use domain::{Scope, Timestamp, Version};
use engine::bundle::{self, BundleDiff, Registered, TextChange};
use schemars::JsonSchema;
use serde::Serialize;

use super::SealedEvidence;
use crate::platform::{Result, check_period};
use crate::store::{
    COMPARED_PACKAGES, Cases, ComparedPeriod, ComparisonQuery, MeanCost, StageOutcome,
};

const DEFAULT_PERIOD: Duration = Duration::from_hours(7 * 24);

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Comparison {
    pub registry_scope: Scope,
    pub from: Timestamp,
    pub to: Timestamp,
    /// Set if the figures cover only so many of the latest packages of some version and stage.
    pub limited_to: Option<usize>,
    /// All of the key's, newest first.
    pub versions: Vec<Version>,
    #[serde(flatten)]
    pub diff: BundleDiff,
    pub texts: Vec<TextChange>,
    pub base_evidence: Option<Evidence>,
    pub candidate_evidence: Option<Evidence>,
    /// The caller may not read users' text, so the lists that quote decisions are empty.
    pub decisions_hidden: bool,
    /// The 100 most frequent.
    pub outcomes: Vec<StageOutcome>,
    pub costs: Vec<MeanCost>,
    pub cases: Cases,
    /// Each monitor's test of the two, on all their pairs whatever the period.
    pub monitors: Vec<PairSummary>,
}

impl SealedEvidence {
    pub async fn comparison(&self, by: &Principal, asked: &ComparisonQuery) -> Result<Comparison> {
        by.require_sight(&asked.prompt_key)?;
        let to = asked.to.unwrap_or_else(|| self.clock.now());
        let (from, left_out) =
            (asked.from.unwrap_or(to - DEFAULT_PERIOD), self.settings.open_scopes());
        let period = ComparedPeriod { asked, from, to, left_out };
        check_period(Some(period.from), Some(to))?;
        let mut tx = self.database.read().await?;
        let prompt = self.prompts.load(&mut tx, &asked.prompt_key).await?;
        let (base, candidate) = (prompt.version(&asked.base)?, prompt.version(&asked.candidate)?);
        let evidence =
            |side: &Registered| prompt.measurements.evidence(side.manifest().bundle_hash);

        let costs = period.costs(&mut tx).await?;
        let shadows = costs
            .iter()
            .find(|cost| cost.stage == Stage::Shadow && cost.bundle_version == asked.candidate);
        let is_cut = costs.iter().any(|cost| cost.packages >= COMPARED_PACKAGES as i64);
        let mut comparison = Comparison {
            registry_scope: asked.registry_scope.clone(),
            from: period.from,
            to,
            limited_to: is_cut.then_some(COMPARED_PACKAGES),
            versions: prompt.bundles.keys().rev().cloned().collect(),
            diff: bundle::diff(base, candidate),
            texts: base
                .bundle()
                .zip(candidate.bundle())
                .map_or_else(Vec::new, |(old, new)| bundle::word_diff(old, new)),
            base_evidence: evidence(base),
            candidate_evidence: evidence(candidate),
            decisions_hidden: false,
            outcomes: period.outcomes(&mut tx).await?,
            cases: period.cases(&mut tx, shadows.map_or(0, |cost| cost.packages)).await?,
            costs,
            monitors: prompt.pairs_beside(&asked.candidate, &asked.base),
        };
        drop(tx);
        if by.require_text_across(&asked.prompt_key, &asked.registry_scope).is_err() {
            comparison.decisions_hidden = true;
            (comparison.outcomes, comparison.cases.changes, comparison.cases.pairs) =
                Default::default();
        }
        // Decisions are answers, so showing any is a read of the evidence.
        if !comparison.outcomes.is_empty() {
            let subject = format!("{} {} and {}", asked.prompt_key, asked.base, asked.candidate);
            self.log.log_access(by, AccessKind::Compare, subject).await?;
        }
        Ok(comparison)
    }
}
