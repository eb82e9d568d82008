//! Reading runs back.

use std::collections::BTreeMap;

use domain::access::{Permission, Principal};
use domain::evaluation::{CaseResult, Evaluation, EvaluationReport, ReportFormat, Shift};
use engine::input::blank_as_none;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Evaluations;
use crate::platform::{Error, Result};
use crate::store::{self, CaseFilter, EvaluationsQuery, Tx};

/// The most runs in one answer.
pub const LISTED_RUNS: usize = 50;

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CasesQuery {
    #[serde(deserialize_with = "blank_as_none")]
    pub only: Option<CaseFilter>,
    /// From 0.
    pub page: usize,
    pub size: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct CasePage {
    pub total: usize,
    pub page: usize,
    pub size: usize,
    pub rows: Vec<CaseResult>,
}

impl CasesQuery {
    /// The largest page of those among which [`CasePage::lost`] looks.
    pub const FLIPPED: Self = Self { only: Some(CaseFilter::Flipped), page: 0, size: Some(1000) };
}

impl CasePage {
    /// The suite's cases that the live version passed, and the candidate did not.
    pub fn lost(mut self) -> Vec<CaseResult> {
        self.rows.retain(|result| !result.probe && result.shift() == Some(Shift::Lost));
        self.rows
    }
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
pub struct ExportQuery {
    pub format: ReportFormat,
}

impl Evaluations {
    pub async fn evaluation(&self, by: &Principal, id: &str) -> Result<EvaluationReport> {
        let mut tx = self.database.read().await?;
        let run = visible_run(&mut tx, by, id).await?;
        Ok(match store::evaluations::working_tree(&mut tx, id).await? {
            Some(tree) => tree.policy.report(run),
            None => store::evaluations::measurements(&mut tx, &run.prompt_key).await?.report(run),
        })
    }

    /// Newest first.
    pub async fn evaluations(
        &self,
        by: &Principal,
        asked: &EvaluationsQuery,
    ) -> Result<Vec<EvaluationReport>> {
        by.authorize(Permission::Follow, asked.prompt_key.as_ref(), None)?;
        let (mut tx, reach) = (self.database.read().await?, by.reach(Permission::Follow));
        if let Some(key) = &asked.prompt_key {
            store::releases::require(&mut tx, key).await?;
        }
        let (mut measured, mut reports) = (BTreeMap::new(), Vec::new());
        for run in store::evaluations::latest_runs(&mut tx, asked, &reach, LISTED_RUNS).await? {
            let key = run.prompt_key.clone();
            if !measured.contains_key(&key) {
                measured
                    .insert(key.clone(), store::evaluations::measurements(&mut tx, &key).await?);
            }
            reports.push(measured[&key].report(run));
        }
        Ok(reports)
    }

    pub async fn evaluation_cases(
        &self,
        by: &Principal,
        id: &str,
        asked: CasesQuery,
    ) -> Result<CasePage> {
        let (page, size) = (asked.page, asked.size.unwrap_or(100).clamp(1, 1000));
        let mut tx = self.database.read().await?;
        visible_run(&mut tx, by, id).await?;
        let rows =
            store::evaluations::results(&mut tx, id, asked.only, page.saturating_mul(size), size)
                .await?;
        let total = store::evaluations::count_results(&mut tx, id, asked.only).await?;
        Ok(CasePage { total, page, size, rows })
    }

    pub async fn export_evaluation(
        &self,
        by: &Principal,
        id: &str,
        format: ReportFormat,
    ) -> Result<String> {
        let report = self.evaluation(by, id).await?;
        let results = store::evaluations::all_results(&mut self.database.read().await?, id).await?;
        let write = move || format.write(&report, &results).map_err(Error::internal);
        tokio::task::spawn_blocking(write).await.map_err(Error::internal)?
    }
}

pub(super) async fn visible_run(tx: &mut Tx, by: &Principal, id: &str) -> Result<Evaluation> {
    let unknown = || Error::not_found("UNKNOWN_EVALUATION", "no evaluation has this id");
    let run = store::evaluations::run(tx, id).await?.ok_or_else(unknown)?;
    by.require_sight(&run.prompt_key)?;
    Ok(run)
}
