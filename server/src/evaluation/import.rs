//! Results from another tool, kept as a run that says where it came from.

use std::sync::Arc;

use domain::access::Principal;
use domain::evaluation::{EvaluationReport, ImportRequest, Subject};

use super::service::{content_of, live_bundle, new_run};
use super::store;
use crate::{Error, Result, Services};

impl Services {
    pub async fn import_evaluation(
        &self,
        by: &Principal,
        request: ImportRequest,
    ) -> Result<EvaluationReport> {
        let ImportRequest { registry_scope, prompt_key: key, prompt_version, provider, promptfoo } =
            request;
        let dossier = self.dossier(&mut self.database.read().await?, &key).await?;
        let candidate = content_of(dossier.version(&prompt_version)?)?;
        let live =
            live_bundle(&dossier, &registry_scope).filter(|it| it.hash() != candidate.hash());

        let (ours, theirs, limits) =
            (candidate.clone(), live.map(Arc::clone), self.settings.limits);
        let bind = move || promptfoo.bind((&ours, theirs.as_deref()), provider.as_deref(), &limits);
        let bound = tokio::task::spawn_blocking(bind).await.map_err(Error::internal)?;
        let bound = bound.map_err(|refusal| Error::unprocessable(refusal.code(), refusal))?;

        let mut tx = self.database.write_key(&key).await?;
        let mut run = new_run(self.act(by.user.as_str()), &dossier, &candidate, bound.provider);
        let paired = bound.results.iter().any(|result| result.live.is_some());
        run.live = live.filter(|_| paired).map(|live| Subject::of(live));
        run.method.imported = Some(bound.import);
        run.case_count = bound.results.len();
        run.conclude(&bound.results, run.started_at);
        store::put_run(&mut tx, &run).await?;
        for result in &bound.results {
            store::add_result(&mut tx, &run.evaluation_id, result).await?;
        }
        self.announce_failure(&mut tx, &run).await?;
        tx.commit().await?;
        self.evaluation(&run.evaluation_id).await
    }
}
