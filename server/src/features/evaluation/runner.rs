//! Runs a suite against the candidate and the live version, storing each case as it ends.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use domain::Digest;
use domain::evaluation::{
    Attempt, Case, CaseResult, Evaluation, Grade, Judge, Repeats, RunStatus, TestedVersion,
    UnansweredCounts,
};
use domain::usage::Purpose;
use domain::webhook::{Notification, WebhookEvent};
use engine::bundle::Bundle;
use engine::prepare::{PromptInput, prepare};
use engine::prompt::ModelName;
use futures::{StreamExt as _, stream};
use tokio_util::task::AbortOnDropHandle;

use super::Evaluations;
use super::jobs::HEARTBEAT;
use crate::gateway::{Answered, Question};
use crate::platform::{Error, Result};
use crate::shared::runnable_content;
use crate::store::{self, Lease, Tx};

/// What it takes to answer a case of one run.
struct CaseRunner {
    evaluations: Arc<Evaluations>,
    id: String,
    candidate: Arc<Bundle>,
    live: Option<Arc<Bundle>>,
    judge: Option<Bundle>,
    repeats: Repeats,
    case_count: usize,
}

impl Evaluations {
    /// Answers the cases that have no result yet. It may be dropped at any point.
    pub(super) async fn run_evaluation(self: &Arc<Self>, id: &str, lease: &Lease) -> Result<()> {
        let mut tx = self.database.read().await?;
        let Some(mut run) = store::evaluations::running(&mut tx, id).await? else { return Ok(()) };
        let plan = store::evaluations::plan(&mut tx, id).await?;
        let mut results = store::evaluations::all_results(&mut tx, id).await?;
        drop(tx);
        let examiner = match self.examiner(&run).await {
            Ok(examiner) => Arc::new(examiner),
            Err(error) if error.status.is_server_error() => return Err(error),
            Err(error) => {
                run.end(RunStatus::Incomplete, Some(error.message), self.clock.now());
                return self.close_run(lease, &run).await;
            }
        };

        let done: HashSet<usize> = results.iter().map(|result| result.number).collect();
        let open: Vec<_> = (1..).zip(plan).filter(|(number, _)| !done.contains(number)).collect();
        // A task each, or the time spent storing one case would count as the others' latency.
        let pending = stream::iter(open).map(move |(number, case)| {
            AbortOnDropHandle::new(tokio::spawn(examiner.clone().answer(number, case)))
        });
        let mut answers = pending.buffer_unordered(self.settings.evaluation.concurrency.get());
        let mut gaps = UnansweredCounts::of(&results);
        while !run.is_spoiled_by(gaps) {
            let result = match tokio::time::timeout(HEARTBEAT, answers.next()).await {
                Ok(Some(result)) => Some(result.map_err(Error::internal)?),
                Ok(None) => break,
                Err(_) => None,
            };
            let Some(mut tx) = self.turn_at(lease, id).await? else { return Ok(()) };
            if let Some(result) = result {
                run.count(&result);
                store::evaluations::add_result(&mut tx, id, &result).await?;
                store::evaluations::put_run(&mut tx, &run).await?;
                gaps = gaps.and(&result);
                results.push(result);
            }
            tx.commit().await?;
        }
        drop(answers);
        run.conclude(&results, self.clock.now());
        self.close_run(lease, &run).await
    }

    /// None once the run has been cancelled, or another node has taken it over.
    async fn turn_at(&self, lease: &Lease, id: &str) -> Result<Option<Tx>> {
        let mut tx = self.database.write(id).await?;
        let ours = lease.renew(&mut tx).await?
            && store::evaluations::running(&mut tx, id).await?.is_some();
        Ok(ours.then_some(tx))
    }

    async fn close_run(&self, lease: &Lease, run: &Evaluation) -> Result<()> {
        let Some(mut tx) = self.turn_at(lease, &run.evaluation_id).await? else { return Ok(()) };
        store::evaluations::put_run(&mut tx, run).await?;
        self.announce_failure(&mut tx, run).await?;
        tx.commit().await
    }

    pub(super) async fn announce_failure(&self, tx: &mut Tx, run: &Evaluation) -> Result<()> {
        let report = store::suites::policy(tx, &run.prompt_key).await?.report(run.clone());
        if report.passed || !report.accepted || run.method.working_tree.is_some() {
            return Ok(());
        }
        let quality = run.summary.as_ref().map(|summary| summary.quality).unwrap_or_default();
        // The run's own fault may quote a provider, and so the prompt.
        let incomplete = || vec!["the run is incomplete".to_owned()];
        let event = WebhookEvent::EvaluationFailed {
            evaluation_id: run.evaluation_id.clone(),
            cases: quality.answered(),
            passed: quality.passed,
            shortfalls: report.evidence.map_or_else(incomplete, |evidence| {
                evidence.faults().into_iter().map(Into::into).collect()
            }),
        };
        let notice = Notification::new(&run.prompt_key, None, &run.candidate.prompt_version, event);
        self.outbox.notify(tx, &notice).await
    }

    async fn examiner(self: &Arc<Self>, run: &Evaluation) -> Result<CaseRunner> {
        let live = match &run.live {
            Some(TestedVersion { prompt_version, .. }) => {
                Some(self.runnable(&run.prompt_key, prompt_version).await?)
            }
            None => None,
        };
        let tree =
            store::evaluations::working_tree(&mut self.database.read().await?, &run.evaluation_id)
                .await?;
        let candidate = match tree {
            Some(tree) => runnable_content(&tree.bundle.verify_stored())?,
            None => self.runnable(&run.prompt_key, &run.candidate.prompt_version).await?,
        };
        Ok(CaseRunner {
            evaluations: self.clone(),
            id: run.evaluation_id.clone(),
            candidate,
            live,
            judge: run.method.judge.as_ref().map(|judge| self.judge(judge)).transpose()?,
            repeats: run.method.repeats,
            case_count: run.case_count,
        })
    }
}

impl CaseRunner {
    async fn answer(self: Arc<Self>, number: usize, case: Case) -> CaseResult {
        let probe = number > self.case_count;
        let candidate = self.repeated((&self.candidate, None), &case, probe).await;
        let live = match &self.live {
            Some(live) => Some(self.repeated((live, None), &case, probe).await),
            None => None,
        };
        let mut fallbacks = BTreeMap::new();
        for model in self.candidate.model().fallback.iter().filter(|_| !probe) {
            let attempt = self.repeated((&self.candidate, Some(model)), &case, probe).await;
            fallbacks.insert(model.to_string(), attempt);
        }
        CaseResult { number, probe, case, candidate, live, fallbacks }
    }

    async fn repeated(
        &self,
        (bundle, fallback): (&Bundle, Option<&ModelName>),
        case: &Case,
        probe: bool,
    ) -> Attempt {
        if let Some(misfit) = case.misfit(bundle) {
            return Attempt::error(misfit);
        }
        let input = case.asked_of(bundle);
        let question = Question { fallback, ..self.question(bundle, &input) };
        let mut attempt = self.attempt(question, case, probe).await;
        while attempt.grade != Grade::Error && attempt.answers().count() < self.repeats.get() {
            attempt = attempt.and(self.attempt(question, case, probe).await);
        }
        let sent = prepare(bundle, &input, &self.evaluations.settings.limits).ok();
        let sent = sent.and_then(|sent| serde_json::to_vec(&(sent.messages(), &case.tools)).ok());
        Attempt { sent: sent.map(Digest::of), ..attempt }
    }

    async fn attempt(&self, question: Question<'_>, case: &Case, probe: bool) -> Attempt {
        let Answered { completion, latency, dollars } = match self.ask(question).await {
            Ok(answered) => answered,
            Err(error) => {
                return Attempt { outage: error.status.is_server_error(), ..Attempt::error(error) };
            }
        };
        let latency_ms = latency.as_millis() as u64;
        let attempt = match probe {
            true => Attempt::judge_probe(case, completion, latency_ms),
            false => Attempt::judge(case, completion, latency_ms).held_to(question.bundle.schema()),
        };
        let attempt = Attempt { cost: dollars, ..attempt };
        let Some((judge, input)) = self.judge.as_ref().zip(Judge::question(case, &attempt)) else {
            return attempt;
        };
        let reply = self.ask(self.question(judge, &input)).await;
        attempt.labelled(reply.map(|reply| reply.completion.text).map_err(|error| error.message))
    }

    fn question<'a>(&'a self, bundle: &'a Bundle, input: &'a PromptInput) -> Question<'a> {
        Question::new(bundle, input, Purpose::Evaluation, &self.id)
    }

    async fn ask(&self, question: Question<'_>) -> Result<Answered> {
        self.evaluations.calls.ask_patiently(self.candidate.key(), question).await
    }
}
