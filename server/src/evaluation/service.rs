use std::sync::Arc;

use domain::access::Principal;
use domain::bundle::{Bundle, Registered};
use domain::evaluation::{
    CaseResult, Evaluation, EvaluationReport, EvaluationRequest, RunStatus, Subject,
};
use domain::input::blank_as_none;
use domain::{PromptKey, Timestamp, Version};
use serde::{Deserialize, Serialize};

use super::runner::{HEARTBEAT, Run};
use super::store;
use crate::{Error, Result, Services, release};

/// After this many missed heartbeats, the node that ran an evaluation counts as gone.
const MISSED_HEARTBEATS: u32 = 6;

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct EvaluationsQuery {
    pub prompt_key: PromptKey,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub prompt_version: Option<Version>,
}

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CasesQuery {
    /// From 0.
    pub page: usize,
    pub size: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CasePage {
    pub total: usize,
    pub page: usize,
    pub size: usize,
    pub rows: Vec<CaseResult>,
}

impl Services {
    /// Starts a run in the background. Asking again while it runs returns the same run.
    pub async fn evaluate(
        &self,
        by: &Principal,
        request: &EvaluationRequest,
    ) -> Result<EvaluationReport> {
        let key = &request.prompt_key;
        let mut tx = self.database.write_key(key).await?;
        let dossier = self.dossier(&mut tx, key).await?;
        let candidate = dossier.version(&request.prompt_version)?.runnable();
        let candidate =
            candidate.map_err(|why| Error::unprocessable("BUNDLE_NOT_RUNNABLE", why))?;
        let model = self.providers.describe(candidate)?;
        let suite_hash = dossier.measurements.suite_hash.ok_or_else(|| {
            Error::unprocessable(
                "NO_SUITE",
                format!("{key} has no suite; write prompts/suites/{key}.jsonl or .csv and push it"),
            )
        })?;
        let policy = &dossier.measurements.policy;

        let mut runs =
            store::latest_runs(&mut tx, key).await?.into_iter().map(|run| self.current(run));
        let same = |run: &Evaluation| {
            run.candidate.bundle_hash == candidate.hash() && run.suite_hash == suite_hash
        };
        if let Some(running) = runs.find(|run| run.status == RunStatus::Running && same(run)) {
            return Ok(policy.report(running));
        }

        // A scope with nothing live is compared with another, so that naming one escapes nothing.
        let registry = &dossier.registry;
        let mut scopes = std::iter::once(&request.registry_scope).chain(registry.lineages.keys());
        let live = scopes.find_map(|scope| registry.serving(scope).active);
        let live = live
            .and_then(|release| dossier.bundles.get(&release.version))
            .and_then(Registered::bundle);
        let live =
            live.filter(|live| live.hash() != candidate.hash() && self.providers.can_run(live));

        let cases = store::cases(&mut tx, key).await?;
        let subject = |bundle: &Arc<Bundle>| Subject {
            prompt_version: bundle.version().clone(),
            bundle_hash: bundle.hash(),
        };
        let act = self.act(by.user.as_str());
        let evaluation = Evaluation {
            evaluation_id: format!("EVL-{}", act.id),
            prompt_key: key.clone(),
            candidate: subject(candidate),
            live: live.map(subject),
            suite_hash,
            model,
            actor: act.actor,
            status: RunStatus::Running,
            case_count: cases.len(),
            cases_done: 0,
            started_at: act.at,
            finished_at: None,
            summary: None,
            fault: None,
        };
        store::put_run(&mut tx, &evaluation, act.at).await?;
        tx.commit().await?;

        let run = Run {
            services: self.clone(),
            id: evaluation.evaluation_id.clone(),
            candidate: candidate.clone(),
            live: live.cloned(),
        };
        self.tasks.spawn(run.execute(evaluation.clone(), cases));
        Ok(policy.report(evaluation))
    }

    pub async fn evaluation(&self, id: &str) -> Result<EvaluationReport> {
        let mut tx = self.database.read().await?;
        let run = self.current(store::run(&mut tx, id).await?.ok_or_else(unknown_evaluation)?);
        Ok(store::policy(&mut tx, &run.prompt_key).await?.report(run))
    }

    /// A key's latest runs, newest first.
    pub async fn evaluations(&self, asked: &EvaluationsQuery) -> Result<Vec<EvaluationReport>> {
        let mut tx = self.database.read().await?;
        let key = &asked.prompt_key;
        release::store::registry(&mut tx, key).await?.ok_or_else(|| Error::unknown_key(key))?;
        let policy = store::policy(&mut tx, key).await?;
        let runs = store::latest_runs(&mut tx, key).await?.into_iter().map(|run| self.current(run));
        let wanted = |run: &Evaluation| {
            asked.prompt_version.as_ref().is_none_or(|v| *v == run.candidate.prompt_version)
        };
        Ok(runs.filter(wanted).map(|run| policy.report(run)).collect())
    }

    pub async fn evaluation_cases(&self, id: &str, asked: CasesQuery) -> Result<CasePage> {
        let (page, size) = (asked.page, asked.size.unwrap_or(100).clamp(1, 1000));
        let mut tx = self.database.read().await?;
        let (run, _) = store::run(&mut tx, id).await?.ok_or_else(unknown_evaluation)?;
        let rows = store::results(&mut tx, id, page.saturating_mul(size), size).await?;
        Ok(CasePage { total: run.cases_done, page, size, rows })
    }

    /// A run whose node has died would otherwise look alive for ever.
    fn current(&self, (mut run, last_written): (Evaluation, Timestamp)) -> Evaluation {
        if run.status == RunStatus::Running
            && last_written + HEARTBEAT * MISSED_HEARTBEATS < self.now()
        {
            run.status = RunStatus::Incomplete;
            run.fault = Some("the server that ran it has stopped".to_owned());
        }
        run
    }
}

fn unknown_evaluation() -> Error {
    Error::not_found("UNKNOWN_EVALUATION", "no evaluation has this id")
}
