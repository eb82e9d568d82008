//! A run of files that are not frozen, as for a pull request. It stores nothing but itself.

use std::sync::Arc;

use domain::access::{Permission, Principal};
use domain::evaluation::{Case, EvaluationReport, Suite, SuiteDifference, WorkingTreeRequest};
use engine::registry::Registry;

use super::Evaluations;
use crate::platform::{Error, Result};
use crate::shared::runnable_content;
use crate::store;
use crate::store::evaluations::WorkingTree;

impl Evaluations {
    pub async fn evaluate_working_tree(
        self: &Arc<Self>,
        by: &Principal,
        request: WorkingTreeRequest,
    ) -> Result<EvaluationReport> {
        let WorkingTreeRequest { registry_scope, bundle, cases, policy, repeats } = request;
        let key = bundle.manifest.prompt_key.clone();
        by.authorize(Permission::Publish, Some(&key), None)?;
        let verified = bundle
            .verify()
            .map_err(|fault| Error::unprocessable("BUNDLE_DOES_NOT_VERIFY", fault))?;

        let mut tx = self.database.read().await?;
        let registry = store::releases::registry(&mut tx, &key).await?;
        let mut prompt = self
            .prompts
            .state_of(&mut tx, registry.unwrap_or_else(|| Registry::new(key.clone())))
            .await?;
        let (present, erased) = (
            store::suites::cases(&mut tx, &key).await?,
            store::copies::erased_packages(&mut tx).await?,
        );
        drop(tx);
        let mut cases = cases.unwrap_or_else(|| present.clone());
        Case::inherit(&mut cases, &present);
        cases.retain(|case| case.package.as_ref().is_none_or(|id| !erased.contains(id)));
        let suite =
            (!cases.is_empty()).then(|| Suite::new(cases, &self.settings.limits)).transpose()?;
        let cases = suite.as_ref().map(|suite| suite.cases().to_vec()).unwrap_or_default();
        let policy = policy.unwrap_or_else(|| prompt.measurements.policy.clone());
        policy.validate()?;

        let removed_cases = suite.as_ref().map_or(0, |suite| suite.lost_from(&present));
        let difference = SuiteDifference {
            added_cases: (cases.len() + removed_cases).saturating_sub(present.len()),
            removed_cases,
            policy_changes: policy.changes_from(&prompt.measurements.policy),
        };
        prompt.measurements.policy = policy.clone();
        prompt.measurements.suite_hash = suite.map(|suite| suite.hash());
        let (act, asked) = (self.clock.act(&by.user), (&registry_scope, repeats));
        let (mut run, plan) =
            self.plan_run(act, asked, &prompt, runnable_content(&verified)?, cases).await?;
        run.method.working_tree = Some(difference);

        let id = run.evaluation_id.clone();
        let mut tx = self.database.write_key(&key).await?;
        // Or a case that an erasure has just removed would come back in the run's results.
        if store::copies::erased_packages(&mut tx).await?.len() != erased.len() {
            return Err(Error::changed(
                "an erasure came while the run was being planned; ask again",
            ));
        }
        store::evaluations::put_run(&mut tx, &run).await?;
        store::evaluations::put_plan(&mut tx, &id, &plan).await?;
        store::evaluations::put_working_tree(&mut tx, &id, &WorkingTree { bundle, policy }).await?;
        tx.commit().await?;
        self.start_job(id.clone());
        self.evaluation(by, &id).await
    }
}
