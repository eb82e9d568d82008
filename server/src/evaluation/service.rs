//! Starting and cancelling a run.

use std::sync::Arc;

use domain::access::Principal;
use domain::bundle::{Bundle, Registered};
use domain::evaluation::{
    Case, Evaluation, EvaluationReport, EvaluationRequest, Family, Judge, Method, Policy,
    RunStatus, Subject, probes,
};
use domain::release::{Act, Dossier};
use domain::{PromptKey, Scope, Version};

use super::reports::unknown_evaluation;
use super::store;
use crate::{Error, Result, Services};

impl Services {
    /// Starts a run in the background. Asking again while it runs returns the same run.
    pub async fn evaluate(
        &self,
        by: &Principal,
        request: &EvaluationRequest,
    ) -> Result<EvaluationReport> {
        let key = &request.prompt_key;
        let mut tx = self.database.read().await?;
        let (dossier, cases) =
            (self.dossier(&mut tx, key).await?, store::cases(&mut tx, key).await?);
        drop(tx);
        let (run, plan) =
            self.plan_run(self.act(by.user.as_str()), request, &dossier, cases).await?;

        let mut tx = self.database.write_key(key).await?;
        let same = |other: &Evaluation| {
            other.candidate.bundle_hash == run.candidate.bundle_hash
                && other.suite_hash == run.suite_hash
                && other.method.repeats == run.method.repeats
        };
        if let Some(running) = store::running_of(&mut tx, key).await?.into_iter().find(same) {
            return Ok(dossier.measurements.report(running));
        }
        store::put_run(&mut tx, &run).await?;
        store::put_plan(&mut tx, &run.evaluation_id, &plan).await?;
        tx.commit().await?;
        self.start_job(run.evaluation_id.clone());
        Ok(dossier.measurements.report(run))
    }

    /// The run, and the cases and probes that it will ask.
    async fn plan_run(
        &self,
        act: Act,
        request: &EvaluationRequest,
        dossier: &Dossier,
        mut cases: Vec<Case>,
    ) -> Result<(Evaluation, Vec<Case>)> {
        let (key, policy) = (dossier.key(), &dossier.measurements.policy);
        let candidate = content_of(dossier.version(&request.prompt_version)?)?;
        let model = self.providers.describe(&candidate)?;
        if cases.is_empty() {
            return Err(Error::unprocessable(
                "NO_SUITE",
                format!("{key} has no suite; write prompts/suites/{key}.jsonl or .csv and push it"),
            ));
        }
        let mut run = new_run(act, dossier, &candidate, model);
        let live = live_bundle(dossier, &request.registry_scope);
        run.method.was_live = live.is_some_and(|live| live.hash() == candidate.hash());
        let live = live.filter(|live| !run.method.was_live && self.providers.can_run(live));
        run.live = live.map(|live| Subject::of(live));
        run.method.repeats = request.repeats.max(policy.repeats);
        run.method.judge = self.judge_for(key, policy, &cases)?;
        run.case_count = cases.len();

        let (count, seed, limits) =
            (policy.probes, run.evaluation_id.clone(), self.settings.limits);
        let with_probes = move || {
            cases.extend(probes(&cases, count, &candidate, &seed, &limits));
            cases
        };
        let plan = tokio::task::spawn_blocking(with_probes).await.map_err(Error::internal)?;
        run.method.probe_count = plan.len() - run.case_count;
        Ok((run, plan))
    }

    /// The policy names the judge, so that no version chooses its own.
    fn judge_for(&self, key: &PromptKey, policy: &Policy, cases: &[Case]) -> Result<Option<Judge>> {
        if cases.iter().all(|case| case.expect.rubric.is_none()) {
            return Ok(None);
        }
        let judge = policy.judge.clone().ok_or_else(|| {
            let advice = "add `judge: { model: <provider>/<id> }` to";
            let message =
                format!("a case has a rubric; {advice} prompts/suites/{key}.yaml and push it");
            Error::unprocessable("NO_JUDGE", message)
        })?;
        self.judge(&judge).map(|_| Some(judge))
    }

    pub(super) fn judge(&self, judge: &Judge) -> Result<Bundle> {
        let bundle = judge.bundle()?;
        self.providers.of(&bundle)?;
        Ok(bundle)
    }

    pub(super) async fn runnable(&self, key: &PromptKey, version: &Version) -> Result<Arc<Bundle>> {
        let bundle = content_of(&self.bundle(key, version).await?)?;
        self.providers.of(&bundle)?;
        Ok(bundle)
    }

    /// The run keeps the results that it has, and stays on record as an attempt.
    pub async fn cancel_evaluation(&self, by: &Principal, id: &str) -> Result<EvaluationReport> {
        store::run(&mut self.database.read().await?, id).await?.ok_or_else(unknown_evaluation)?;
        let mut tx = self.database.write(id).await?;
        let ended = || Error::unprocessable("NOT_RUNNING", "this evaluation has already ended");
        let mut run = store::running(&mut tx, id).await?.ok_or_else(ended)?;
        run.end(RunStatus::Cancelled, Some(format!("{} cancelled it", by.user)), self.now());
        store::put_run(&mut tx, &run).await?;
        tx.commit().await?;
        self.evaluation(id).await
    }
}

pub(super) fn content_of(version: &Registered) -> Result<Arc<Bundle>> {
    version.runnable().cloned().map_err(|why| Error::unprocessable("BUNDLE_NOT_RUNNABLE", why))
}

/// A scope with nothing live is compared with another, so that naming one escapes nothing.
pub(super) fn live_bundle<'a>(dossier: &'a Dossier, scope: &Scope) -> Option<&'a Arc<Bundle>> {
    let registry = &dossier.registry;
    let mut scopes = std::iter::once(scope).chain(registry.lineages.keys());
    let version = scopes.find_map(|scope| Some(registry.serving(scope).active?.version.clone()))?;
    dossier.bundles.get(&version)?.bundle()
}

pub(super) fn new_run(
    act: Act,
    dossier: &Dossier,
    candidate: &Bundle,
    model: String,
) -> Evaluation {
    let declared = candidate.manifest().evaluation_scenario_families.iter().cloned();
    Evaluation {
        evaluation_id: format!("EVL-{}", act.id),
        prompt_key: dossier.key().clone(),
        candidate: Subject::of(candidate),
        live: None,
        suite_hash: dossier.measurements.suite_hash,
        model,
        actor: act.actor,
        status: RunStatus::Running,
        method: Method {
            declared_families: declared.map(Family::from).collect(),
            ..Method::default()
        },
        case_count: 0,
        cases_done: 0,
        probes_done: 0,
        started_at: act.at,
        finished_at: None,
        summary: None,
        fault: None,
    }
}
