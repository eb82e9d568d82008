//! How two versions answered real traffic.

use domain::evidence::{Agreement, Stage};
use domain::quality::PairScore;
use domain::{PromptKey, Scope, Timestamp, Version};
use engine::input::null_as_default;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::{Statement, from_body, parsed, row, sql};
use crate::platform::Result;

/// Of each version at each stage, only so many of the latest packages are read.
pub(crate) const COMPARED_PACKAGES: usize = 2000;

/// `period` is the key's packages in the scope and period, and `paired` the candidate's answers
/// beside the base's to the same requests.
const SEALED: &str = "WITH sealed AS NOT MATERIALIZED (
        SELECT package_id, request_key, version, stage, captured_at, decision, verdict, latency_ms, input_tokens, output_tokens
        FROM packages WHERE prompt_key = $1 AND captured_at BETWEEN $4 AND $5";
const TABLES: &str = "), candidates AS (
        SELECT * FROM (SELECT * FROM sealed WHERE version = $3 AND stage = 'SHADOW' ORDER BY captured_at DESC LIMIT $6) AS a
        UNION ALL SELECT * FROM (SELECT * FROM sealed WHERE version = $3 AND stage = 'DECISION' ORDER BY captured_at DESC LIMIT $6) AS b
    ), period AS (
        SELECT * FROM candidates
        UNION ALL SELECT * FROM (SELECT * FROM sealed WHERE version = $2 AND $2 <> $3 AND stage = 'SHADOW' ORDER BY captured_at DESC LIMIT $6) AS c
        UNION ALL SELECT * FROM (SELECT * FROM sealed WHERE version = $2 AND $2 <> $3 AND stage = 'DECISION' ORDER BY captured_at DESC LIMIT $6) AS d
    ), paired AS (
        SELECT ours.request_key, ours.captured_at, theirs.package_id AS decision_id, theirs.decision AS decided,
            ours.package_id AS shadow_id, ours.decision AS shadowed, pairs.gap, pairs.body
        FROM candidates AS ours JOIN packages AS theirs ON theirs.request_key = ours.request_key
        LEFT JOIN pairs ON pairs.request_key = ours.request_key AND pairs.candidate = $3 AND pairs.base = $2
        WHERE theirs.version = $2 AND $2 <> $3 AND CASE WHEN pairs.pair_id IS NULL
            THEN ours.stage = 'SHADOW' AND theirs.stage = 'DECISION'
            ELSE ours.package_id = pairs.candidate_package AND theirs.package_id = pairs.base_package END
    ) ";

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct ComparisonQuery {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub base: Version,
    pub candidate: Version,
    pub from: Option<Timestamp>,
    pub to: Option<Timestamp>,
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
pub struct MeanCost {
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
    pub changes: Vec<DecisionChange>,
    /// At most 50: disagreements first, and agreements last.
    pub pairs: Vec<Pair>,
}

row! {
    #[derive(Debug, Clone, Serialize, JsonSchema)]
    #[serde(rename_all = "camelCase")]
    pub struct DecisionChange {
        pub decision_action: Option<String>,
        pub shadow_action: Option<String>,
        pub requests: i64,
    }
}

/// The `decision…` fields are the base's and the `shadow…` fields the candidate's, whichever of
/// them the user got.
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
    /// The monitors', as they were given.
    pub scores: Vec<PairScore>,
}

pub(crate) struct ComparedPeriod<'a> {
    pub(crate) asked: &'a ComparisonQuery,
    pub(crate) from: Timestamp,
    pub(crate) to: Timestamp,
    /// The scopes that the global one does not take in.
    pub(crate) left_out: Vec<Scope>,
}

impl ComparedPeriod<'_> {
    fn select(&self, rest: &'static str) -> Statement {
        let ComparisonQuery { registry_scope: scope, prompt_key, base, candidate, .. } = self.asked;
        let query =
            sql(SEALED).with((prompt_key, base, candidate, self.from, self.to, COMPARED_PACKAGES));
        query.in_scope(scope, &self.left_out).then(TABLES).then(rest)
    }

    pub(crate) async fn outcomes(&self, tx: &mut Tx) -> Result<Vec<StageOutcome>> {
        type Row = (String, String, Option<String>, i64, i64, i64, i64);
        let query = self.select(
            "SELECT version, stage, decision, COUNT(*), COUNT(*) FILTER (WHERE verdict = 'FAIL'),
                COUNT(*) FILTER (WHERE verdict = 'PASS'), COUNT(*) FILTER (WHERE verdict = 'NOT_INSPECTED')
             FROM period GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3 LIMIT 100",
        );
        let rows = query.all(tx).await?;
        let outcome = |(version, stage, action, packages, failed, passed, not_inspected): Row| {
            let (bundle_version, stage) = (parsed(&version)?, parsed(&stage)?);
            Ok(StageOutcome {
                bundle_version,
                stage,
                action: tx.plain_or_null(action.as_ref())?,
                packages,
                failed,
                passed,
                not_inspected,
            })
        };
        let mut all: Vec<StageOutcome> = rows.into_iter().map(outcome).collect::<Result<_>>()?;
        // SQL has sorted the actions as they are stored, which is encrypted.
        all.sort_by_cached_key(|it| {
            (-it.packages, it.bundle_version.to_string(), it.stage.to_string(), it.action.clone())
        });
        Ok(all)
    }

    pub(crate) async fn costs(&self, tx: &mut Tx) -> Result<Vec<MeanCost>> {
        let query = self.select(
            "SELECT version, stage, COUNT(*), CAST(AVG(latency_ms) AS DOUBLE PRECISION),
                CAST(AVG(input_tokens) AS DOUBLE PRECISION), CAST(AVG(output_tokens) AS DOUBLE PRECISION)
             FROM period GROUP BY 1, 2 ORDER BY 2, 1",
        );
        let cost = |row: (String, String, _, _, _, _)| {
            let (version, stage, packages, latency_ms, input_tokens, output_tokens) = row;
            let (bundle_version, stage) = (parsed(&version)?, parsed(&stage)?);
            Ok(MeanCost {
                bundle_version,
                stage,
                packages,
                latency_ms,
                input_tokens,
                output_tokens,
            })
        };
        query.all(tx).await?.into_iter().map(cost).collect()
    }

    pub(crate) async fn cases(&self, tx: &mut Tx, shadows: i64) -> Result<Cases> {
        let totals = self.select(
            "SELECT COUNT(*), COUNT(*) FILTER (WHERE decided <> shadowed),
                COUNT(*) FILTER (WHERE decided IS NULL OR shadowed IS NULL) FROM paired",
        );
        let (paired, changed, not_comparable) = totals.one(tx).await?;
        let changes = self.select(
            "SELECT decided AS decision_action, shadowed AS shadow_action, COUNT(*) AS requests FROM paired
             WHERE decided <> shadowed GROUP BY 1, 2 ORDER BY 3 DESC, 1, 2 LIMIT 50",
        );
        let pairs = self.select("SELECT request_key, captured_at, decision_id, decided, shadow_id, shadowed, body FROM paired
             ORDER BY COALESCE(gap, 0) DESC, CASE WHEN decided <> shadowed THEN 0 WHEN decided = shadowed THEN 2 ELSE 1 END,
                captured_at DESC LIMIT 50");
        let mut changes: Vec<DecisionChange> = changes.all(tx).await?;
        for action in
            changes.iter_mut().flat_map(|it| [&mut it.decision_action, &mut it.shadow_action])
        {
            *action = tx.plain_or_null(action.as_ref())?;
        }
        changes.sort_by_cached_key(|it| {
            (-it.requests, it.decision_action.clone(), it.shadow_action.clone())
        });
        let pairs = pairs.all(tx).await?;
        type Row = (String, i64, String, Option<String>, String, Option<String>, Option<String>);
        let pair = |(request_id, at, decision_id, decided, shadow_id, shadowed, scores): Row| {
            Ok(Pair {
                result: Agreement::of(decided.as_deref(), shadowed.as_deref()),
                request_id,
                captured_at: Timestamp::from_micros(at),
                decision_package_id: decision_id,
                decision_bundle_version: self.asked.base.clone(),
                decision_action: tx.plain_or_null(decided.as_ref())?,
                shadow_package_id: shadow_id,
                shadow_bundle_version: self.asked.candidate.clone(),
                shadow_action: tx.plain_or_null(shadowed.as_ref())?,
                scores: scores.as_deref().map(from_body).transpose()?.unwrap_or_default(),
            })
        };
        let pairs = pairs.into_iter().map(pair).collect::<Result<_>>()?;
        Ok(Cases { shadows, paired, changed, not_comparable, changes, pairs })
    }
}
