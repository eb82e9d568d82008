//! Two versions side by side: what differs in them, and how they answered real traffic.

use std::time::Duration;

use domain::access::Principal;
use domain::bundle::{self, BundleDiff, Registered, TextChange};
use domain::evaluation::Evidence;
use domain::evidence::{Access, Agreement, Stage};
use domain::input::{blank_as_none, null_as_default};
use domain::{PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reading::check_period;
use crate::store::{Query, Tx, parsed, sql};
use crate::{Result, Services};

const DEFAULT_PERIOD: Duration = Duration::from_hours(7 * 24);

/// Of each version at each stage, only so many of the latest packages are read.
const COMPARED_PACKAGES: usize = 2000;

/// `period` is the key's packages in the scope and period, and `pairs` the candidate's shadows
/// beside the base's decisions. The global scope takes in all the others.
const TABLES: &str = "WITH sealed AS NOT MATERIALIZED (
        SELECT package_id, request_key, version, stage, captured_at, decision, verdict, latency_ms, input_tokens, output_tokens
        FROM packages WHERE prompt_key = $1 AND captured_at BETWEEN $4 AND $5 AND ($6 IS NULL OR scope = $6)
    ), shadows AS (
        SELECT * FROM sealed WHERE version = $3 AND stage = 'SHADOW' ORDER BY captured_at DESC LIMIT $7
    ), period AS (
        SELECT * FROM shadows
        UNION ALL SELECT * FROM (SELECT * FROM sealed WHERE version = $3 AND stage = 'DECISION' ORDER BY captured_at DESC LIMIT $7) AS b
        UNION ALL SELECT * FROM (SELECT * FROM sealed WHERE version = $2 AND $2 <> $3 AND stage = 'SHADOW' ORDER BY captured_at DESC LIMIT $7) AS c
        UNION ALL SELECT * FROM (SELECT * FROM sealed WHERE version = $2 AND $2 <> $3 AND stage = 'DECISION' ORDER BY captured_at DESC LIMIT $7) AS d
    ), pairs AS (
        SELECT shadow.request_key, shadow.captured_at, decided.package_id AS decision_id, decided.decision AS decided,
            shadow.package_id AS shadow_id, shadow.decision AS shadowed
        FROM shadows AS shadow JOIN packages AS decided ON decided.request_key = shadow.request_key
        WHERE decided.stage = 'DECISION' AND decided.version = $2
    ) ";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ComparisonQuery {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub base: Version,
    pub candidate: Version,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub from: Option<Timestamp>,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub to: Option<Timestamp>,
}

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
    /// The 100 most frequent.
    pub outcomes: Vec<StageOutcome>,
    pub costs: Vec<Cost>,
    pub cases: Cases,
}

/// An action is a package's decision. It is None where there was none, as after an error.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct StageOutcome {
    pub bundle_version: Version,
    pub stage: Stage,
    pub action: Option<String>,
    pub packages: i64,
    /// By the inspector's verdict.
    pub failed: i64,
    pub passed: i64,
    pub not_inspected: i64,
}

/// Means over the packages that have the figure.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cost {
    pub bundle_version: Version,
    pub stage: Stage,
    pub packages: i64,
    pub latency_ms: Option<f64>,
    pub input_tokens: Option<f64>,
    pub output_tokens: Option<f64>,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cases {
    pub shadows: i64,
    pub paired: i64,
    pub changed: i64,
    /// Pairs in which a side has no decision. They neither agree nor differ.
    pub not_comparable: i64,
    /// The 50 most frequent.
    pub changes: Vec<Change>,
    /// At most 50: disagreements first, and agreements last.
    pub pairs: Vec<Pair>,
}

#[derive(Debug, Clone, Serialize, sqlx::FromRow, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    pub decision_action: Option<String>,
    pub shadow_action: Option<String>,
    pub requests: i64,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Pair {
    /// The request's key, which the evidence can be searched by.
    pub request_id: String,
    pub captured_at: Timestamp,
    pub result: Agreement,
    pub decision_package_id: String,
    pub decision_bundle_version: Version,
    pub decision_action: Option<String>,
    pub shadow_package_id: String,
    pub shadow_bundle_version: Version,
    pub shadow_action: Option<String>,
}

struct Period<'a> {
    asked: &'a ComparisonQuery,
    from: Timestamp,
    to: Timestamp,
}

impl Services {
    pub async fn comparison(&self, by: &Principal, asked: &ComparisonQuery) -> Result<Comparison> {
        let to = asked.to.unwrap_or_else(|| self.now());
        let period = Period { asked, from: asked.from.unwrap_or(to - DEFAULT_PERIOD), to };
        check_period(Some(period.from), Some(to))?;
        let mut tx = self.database.read().await?;
        let dossier = self.dossier(&mut tx, &asked.prompt_key).await?;
        let (base, candidate) = (dossier.version(&asked.base)?, dossier.version(&asked.candidate)?);
        let evidence =
            |side: &Registered| dossier.measurements.evidence(side.manifest().bundle_hash);

        let costs = period.costs(&mut tx).await?;
        let shadows = costs
            .iter()
            .find(|cost| cost.stage == Stage::Shadow && cost.bundle_version == asked.candidate);
        let is_cut = costs.iter().any(|cost| cost.packages >= COMPARED_PACKAGES as i64);
        let comparison = Comparison {
            registry_scope: asked.registry_scope.clone(),
            from: period.from,
            to,
            limited_to: is_cut.then_some(COMPARED_PACKAGES),
            versions: dossier.bundles.keys().rev().cloned().collect(),
            diff: bundle::diff(base, candidate),
            texts: base
                .bundle()
                .zip(candidate.bundle())
                .map_or_else(Vec::new, |(old, new)| bundle::word_diff(old, new)),
            base_evidence: evidence(base),
            candidate_evidence: evidence(candidate),
            outcomes: period.outcomes(&mut tx).await?,
            cases: period.cases(&mut tx, shadows.map_or(0, |cost| cost.packages)).await?,
            costs,
        };
        drop(tx);
        // Decisions are answers, so showing any is a read of the evidence.
        if !comparison.outcomes.is_empty() {
            self.log_access(
                by,
                Access::Compare,
                format!("{} {} and {}", asked.prompt_key, asked.base, asked.candidate),
            )
            .await?;
        }
        Ok(comparison)
    }
}

impl Period<'_> {
    fn select(&self, rest: &'static str) -> Query {
        let ComparisonQuery { registry_scope: scope, prompt_key, base, candidate, .. } = self.asked;
        let query =
            sql(TABLES).bind(prompt_key).bind(base).bind(candidate).bind(self.from).bind(self.to);
        query
            .bind(Some(scope).filter(|scope| !scope.is_global()))
            .bind(COMPARED_PACKAGES)
            .then(rest)
    }

    async fn outcomes(&self, tx: &mut Tx) -> Result<Vec<StageOutcome>> {
        type Row = (String, String, Option<String>, i64, i64, i64, i64);
        let query = self.select(
            "SELECT version, stage, decision, COUNT(*), COUNT(*) FILTER (WHERE verdict = 'FAIL'),
                COUNT(*) FILTER (WHERE verdict = 'PASS'), COUNT(*) FILTER (WHERE verdict = 'NOT_INSPECTED')
             FROM period GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 100",
        );
        let outcome = |(version, stage, action, packages, failed, passed, not_inspected): Row| {
            let (bundle_version, stage) = (parsed(&version)?, parsed(&stage)?);
            Ok(StageOutcome {
                bundle_version,
                stage,
                action,
                packages,
                failed,
                passed,
                not_inspected,
            })
        };
        query.all(tx).await?.into_iter().map(outcome).collect()
    }

    async fn costs(&self, tx: &mut Tx) -> Result<Vec<Cost>> {
        type Mean = Option<f64>;
        let query = self.select(
            "SELECT version, stage, COUNT(*), CAST(AVG(latency_ms) AS DOUBLE PRECISION),
                CAST(AVG(input_tokens) AS DOUBLE PRECISION), CAST(AVG(output_tokens) AS DOUBLE PRECISION)
             FROM period GROUP BY 1, 2 ORDER BY 2, 1",
        );
        let cost = |(version, stage, packages, latency_ms, input_tokens, output_tokens): (
            String,
            String,
            i64,
            Mean,
            Mean,
            Mean,
        )| {
            Ok(Cost {
                bundle_version: parsed(&version)?,
                stage: parsed(&stage)?,
                packages,
                latency_ms,
                input_tokens,
                output_tokens,
            })
        };
        query.all(tx).await?.into_iter().map(cost).collect()
    }

    async fn cases(&self, tx: &mut Tx, shadows: i64) -> Result<Cases> {
        let totals = self.select(
            "SELECT COUNT(*), COUNT(*) FILTER (WHERE decided <> shadowed),
                COUNT(*) FILTER (WHERE decided IS NULL OR shadowed IS NULL) FROM pairs",
        );
        let (paired, changed, not_comparable) = totals.one(tx).await?;
        let changes = self.select(
            "SELECT decided AS decision_action, shadowed AS shadow_action, COUNT(*) AS requests FROM pairs
             WHERE decided <> shadowed GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 50",
        );
        let pairs = self.select("SELECT * FROM pairs
             ORDER BY CASE WHEN decided <> shadowed THEN 0 WHEN decided = shadowed THEN 2 ELSE 1 END,
                captured_at DESC LIMIT 50");
        type Row = (String, i64, String, Option<String>, String, Option<String>);
        let pair = |(
            request_id,
            at,
            decision_package_id,
            decision_action,
            shadow_package_id,
            shadow_action,
        ): Row| Pair {
            result: Agreement::of(decision_action.as_deref(), shadow_action.as_deref()),
            request_id,
            captured_at: Timestamp::from_micros(at),
            decision_package_id,
            decision_bundle_version: self.asked.base.clone(),
            decision_action,
            shadow_package_id,
            shadow_bundle_version: self.asked.candidate.clone(),
            shadow_action,
        };
        Ok(Cases {
            shadows,
            paired,
            changed,
            not_comparable,
            changes: changes.all(tx).await?,
            pairs: pairs.all(tx).await?.into_iter().map(pair).collect(),
        })
    }
}
