//! What other tools made: a suite's file, and results, kept as a run that says where it came from.

use std::sync::Arc;

use domain::PromptKey;
use domain::access::{Permission, Principal};
use domain::evaluation::{EvaluationReport, ImportRequest, Suite, TestedVersion};

use super::Evaluations;
use super::start::{live_bundle, new_run};
use crate::platform::{Error, Result};
use crate::shared::runnable_content;
use crate::store;

impl Evaluations {
    /// Off the runtime's threads, since a large workbook takes seconds.
    pub async fn read_suite_file(
        &self,
        by: &Principal,
        key: &PromptKey,
        name: &str,
        bytes: &[u8],
    ) -> Result<Suite> {
        let policy = self.prompts.suite(by, key).await?.policy.unwrap_or_default();
        let (name, bytes, limits) = (name.to_owned(), bytes.to_vec(), self.settings.limits);
        let read = move || Suite::from_file(&name, &bytes, &policy, &limits);
        Ok(tokio::task::spawn_blocking(read).await.map_err(Error::internal)??)
    }

    pub async fn import_evaluation(
        &self,
        by: &Principal,
        request: ImportRequest,
    ) -> Result<EvaluationReport> {
        let ImportRequest { registry_scope, prompt_key: key, prompt_version, provider, promptfoo } =
            request;
        by.authorize(Permission::Publish, Some(&key), None)?;
        let prompt = self.prompts.load(&mut self.database.read().await?, &key).await?;
        let candidate = runnable_content(prompt.version(&prompt_version)?)?;
        let live = live_bundle(&prompt, &registry_scope).filter(|it| it.hash() != candidate.hash());

        let (ours, theirs, limits) =
            (candidate.clone(), live.map(Arc::clone), self.settings.limits);
        let bind = move || promptfoo.bind((&ours, theirs.as_deref()), provider.as_deref(), &limits);
        let bound = tokio::task::spawn_blocking(bind).await.map_err(Error::internal)?;
        let bound = bound.map_err(|refusal| Error::unprocessable(refusal.code(), refusal))?;

        let mut tx = self.database.write_key(&key).await?;
        let mut run = new_run(self.clock.act(&by.user), &prompt, &candidate, bound.provider);
        let paired = bound.results.iter().any(|result| result.live.is_some());
        run.live = live.filter(|_| paired).map(|live| TestedVersion::of(live));
        run.method.imported = Some(bound.import);
        run.case_count = bound.results.len();
        run.conclude(&bound.results, run.started_at);
        store::evaluations::put_run(&mut tx, &run).await?;
        for result in &bound.results {
            store::evaluations::add_result(&mut tx, &run.evaluation_id, result).await?;
        }
        self.announce_failure(&mut tx, &run).await?;
        tx.commit().await?;
        self.evaluation(by, &run.evaluation_id).await
    }
}
