//! Starting and cancelling a run.

use std::sync::Arc;

use domain::access::{Permission, Principal};
use domain::evaluation::{
    Case, Evaluation, EvaluationReport, EvaluationRequest, Judge, Method, Policy, Repeats,
    RunStatus, TestedVersion, probes, ungiven_variables, unread_variables,
};
use domain::release::{Act, PromptState};
use domain::{PromptKey, Scope, Version};
use engine::bundle::Bundle;
use engine::prompt::Family;

use super::Evaluations;
use super::reports::visible_run;
use crate::platform::{Error, Result};
use crate::shared::runnable_content;
use crate::store;

impl Evaluations {
    /// Starts a run in the background. Asking again while it runs returns the same run.
    pub async fn evaluate(
        self: &Arc<Self>,
        by: &Principal,
        request: &EvaluationRequest,
    ) -> Result<EvaluationReport> {
        let key = &request.prompt_key;
        by.authorize(Permission::Publish, Some(key), None)?;
        let mut tx = self.database.read().await?;
        let prompt = self.prompts.load(&mut tx, key).await?;
        let cases = store::suites::cases(&mut tx, key).await?;
        drop(tx);
        let candidate = runnable_content(prompt.version(&request.prompt_version)?)?;
        let asked = (&request.registry_scope, request.repeats);
        let (run, plan) =
            self.plan_run(self.clock.act(&by.user), asked, &prompt, candidate, cases).await?;

        let mut tx = self.database.write_key(key).await?;
        // Or a case that an erasure has just removed would come back in the run's results.
        if store::suites::suite_hash(&mut tx, key).await? != run.suite_hash {
            return Err(Error::changed(
                "the suite changed while the run was being planned; ask again",
            ));
        }
        let same = |other: &Evaluation| {
            other.candidate.bundle_hash == run.candidate.bundle_hash
                && other.suite_hash == run.suite_hash
                && other.method.repeats == run.method.repeats
        };
        if let Some(running) =
            store::evaluations::running_of(&mut tx, key).await?.into_iter().find(same)
        {
            return Ok(prompt.measurements.report(running));
        }
        store::evaluations::put_run(&mut tx, &run).await?;
        store::evaluations::put_plan(&mut tx, &run.evaluation_id, &plan).await?;
        tx.commit().await?;
        self.start_job(run.evaluation_id.clone());
        Ok(prompt.measurements.report(run))
    }

    /// The run, and the cases and probes that it will ask.
    pub(super) async fn plan_run(
        &self,
        act: Act,
        (scope, repeats): (&Scope, Repeats),
        prompt: &PromptState,
        candidate: Arc<Bundle>,
        mut cases: Vec<Case>,
    ) -> Result<(Evaluation, Vec<Case>)> {
        let (key, policy) = (prompt.key(), &prompt.measurements.policy);
        self.settings.require_scope(scope)?;
        let model = self.providers.describe(&candidate)?;
        if cases.is_empty() {
            return Err(Error::unprocessable(
                "NO_SUITE",
                format!("{key} has no suite; write prompts/suites/{key}.jsonl or .csv and push it"),
            ));
        }
        let mut run = new_run(act, prompt, &candidate, model);
        let live = live_bundle(prompt, scope);
        run.method.was_live = live.is_some_and(|live| live.hash() == candidate.hash());
        let live = live.filter(|live| !run.method.was_live && self.providers.can_run(live));
        run.live = live.map(|live| TestedVersion::of(live));
        run.method.repeats = repeats.max(policy.repeats);
        run.method.judge = self.judge_for(key, policy, &cases)?;
        run.method.unread_variables = unread_variables(&cases, &candidate);
        run.method.ungiven_variables = ungiven_variables(&cases, &candidate);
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
        let bundle = self.prompts.runnable_bundle(key, version).await?;
        self.providers.of(&bundle)?;
        Ok(bundle)
    }

    /// The run keeps the results that it has, and stays on record as an attempt.
    pub async fn cancel_evaluation(&self, by: &Principal, id: &str) -> Result<EvaluationReport> {
        visible_run(&mut self.database.read().await?, by, id).await?;
        let mut tx = self.database.write(id).await?;
        let ended = || Error::unprocessable("NOT_RUNNING", "this evaluation has already ended");
        let mut run = store::evaluations::running(&mut tx, id).await?.ok_or_else(ended)?;
        run.end(RunStatus::Cancelled, Some(format!("{} cancelled it", by.user)), self.clock.now());
        store::evaluations::put_run(&mut tx, &run).await?;
        tx.commit().await?;
        self.evaluation(by, id).await
    }
}

/// A scope with nothing live is compared with another, so that naming one escapes nothing.
pub(super) fn live_bundle<'a>(prompt: &'a PromptState, scope: &Scope) -> Option<&'a Arc<Bundle>> {
    let registry = &prompt.registry;
    // Anything can be made live in an open scope, so that is no standard.
    let (global, is_gated) =
        (Scope::global(), |scope: &&Scope| !prompt.open_scopes.contains(scope));
    let mut scopes = [scope, &global].into_iter().chain(registry.lineages.keys()).filter(is_gated);
    let version = scopes.find_map(|scope| Some(registry.serving(scope).active?.version.clone()))?;
    prompt.bundles.get(&version)?.bundle()
}

pub(super) fn new_run(
    act: Act,
    prompt: &PromptState,
    candidate: &Bundle,
    model: String,
) -> Evaluation {
    let declared = candidate.manifest().evaluation_scenario_families.iter().cloned();
    Evaluation {
        evaluation_id: format!("EVL-{}", act.id),
        prompt_key: prompt.key().clone(),
        candidate: TestedVersion::of(candidate),
        live: None,
        suite_hash: prompt.measurements.suite_hash,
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
