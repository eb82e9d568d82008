//! Runs a suite against the candidate and the live version, storing each case as it ends.

use std::sync::Arc;
use std::time::{Duration, Instant};

use domain::bundle::Bundle;
use domain::evaluation::{Attempt, Case, CaseResult, Evaluation};
use domain::runtime::{Completion, PromptInput};
use futures::{StreamExt as _, stream};
use tokio_util::task::AbortOnDropHandle;

use super::store;
use crate::telemetry::Purpose;
use crate::{Error, Result, Services};

pub(super) const HEARTBEAT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub(super) struct Run {
    pub services: Services,
    pub id: String,
    pub candidate: Arc<Bundle>,
    pub live: Option<Arc<Bundle>>,
}

impl Run {
    pub async fn execute(self, mut evaluation: Evaluation, cases: Vec<Case>) {
        let mut results = Vec::new();
        if let Err(error) = self.answer_all(&mut evaluation, cases, &mut results).await {
            error.log();
        }
        evaluation.conclude(&results, self.services.now());
        if let Err(error) = self.save(&evaluation, None).await {
            error.log();
        }
    }

    /// Returns early when the node stops, or once errors have spoiled the run.
    async fn answer_all(
        &self,
        evaluation: &mut Evaluation,
        cases: Vec<Case>,
        results: &mut Vec<CaseResult>,
    ) -> Result<()> {
        let concurrency = self.services.settings.evaluation.concurrency.get();
        // A task each, or the time spent storing one case would count as the others' latency.
        let pending = stream::iter((1..).zip(cases)).map(|(number, case)| {
            AbortOnDropHandle::new(tokio::spawn(self.clone().answer(number, case)))
        });
        let mut answers = pending.buffer_unordered(concurrency);
        let mut errors = 0;
        while !evaluation.is_spoiled_by(errors) {
            let result = tokio::select! {
                () = self.services.stopping.cancelled() => break,
                () = tokio::time::sleep(HEARTBEAT) => None,
                next = answers.next() => match next {
                    None => break,
                    Some(result) => Some(result.map_err(Error::internal)?),
                },
            };
            evaluation.cases_done += usize::from(result.is_some());
            self.save(evaluation, result.as_ref()).await?;
            errors += usize::from(result.as_ref().and_then(CaseResult::gap).is_some());
            results.extend(result);
        }
        Ok(())
    }

    async fn answer(self, number: usize, case: Case) -> CaseResult {
        let candidate = self.attempt(&self.candidate, &case).await;
        let live = match &self.live {
            Some(live) => Some(self.attempt(live, &case).await),
            None => None,
        };
        CaseResult { number, case, candidate, live }
    }

    async fn attempt(&self, bundle: &Bundle, case: &Case) -> Attempt {
        let started = Instant::now();
        match self.complete(bundle, case).await {
            Ok(completion) => {
                Attempt::judge(case, completion, started.elapsed().as_millis() as u64)
            }
            Err(error) => {
                Attempt { outage: error.status.is_server_error(), ..Attempt::error(error) }
            }
        }
    }

    async fn complete(&self, bundle: &Bundle, case: &Case) -> Result<Completion> {
        let input = PromptInput {
            variables: case.variables.clone(),
            section: case.section.clone(),
            ..PromptInput::default()
        };
        self.services.ask(bundle, &input, Purpose::Evaluation, &self.id).await
    }

    async fn save(&self, evaluation: &Evaluation, result: Option<&CaseResult>) -> Result<()> {
        let id = &evaluation.evaluation_id;
        let mut tx = self.services.database.write(id).await?;
        if let Some(result) = result {
            store::add_result(&mut tx, id, result).await?;
        }
        store::put_run(&mut tx, evaluation, self.services.now()).await?;
        tx.commit().await
    }
}
