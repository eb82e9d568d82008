//! Scoring one answer by its key's monitors. The grader is that of suites: a monitor's check and
//! the request's input make a case.

use std::sync::Arc;

use domain::evaluation::{Attempt, Case, Judge};
use domain::quality::ScoreSource;
use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::prepare::PromptInput;
use engine::protocol::Completion;

use super::call::ModelCalls;
use super::own_calls::Question;
use crate::platform::{Clock, Keyring, Result, Settings};
use crate::shared::{Monitoring, Outbox, Scores};
use crate::store::{self, CallClaim, Database, Score, ScoredRequest, Spent, Tx};

pub struct Monitors {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) scores: Arc<Scores>,
    pub(crate) calls: Arc<ModelCalls>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Scoring {
    /// Only the monitors that need no judge.
    Checks,
    All,
    /// For a replay, which waits for a judge that is busy.
    AllPatiently,
}

/// One version's answer to a request.
#[derive(Clone)]
pub(crate) struct ScoredAnswer {
    pub bundle: Arc<Bundle>,
    pub completion: Completion,
    pub package_id: String,
    /// One for each monitor, once it is scored. Why there is none is said in our own words, since
    /// a provider's error may quote the user.
    pub(super) grades: Vec<Result<Attempt, String>>,
    /// Whether the judge gave every score that it was asked for. None if it was not asked.
    pub(super) is_judged: Option<bool>,
}

impl ScoredAnswer {
    pub fn new(bundle: Arc<Bundle>, completion: Completion, package_id: String) -> Self {
        Self { bundle, completion, package_id, grades: Vec::new(), is_judged: None }
    }

    pub(super) fn value(&self, monitor: usize) -> Option<f64> {
        self.grades.get(monitor)?.as_ref().ok()?.value()
    }
}

impl Monitors {
    /// Does nothing to an answer that is scored already. `twin` is another version's scored answer:
    /// the judge is not asked twice about the same text, which would only add its noise.
    pub(crate) async fn score(
        &self,
        (monitoring, scoring): (&Monitoring, Scoring),
        (request, input): (&ScoredRequest, &PromptInput),
        answer: &mut ScoredAnswer,
        twin: Option<&ScoredAnswer>,
        spent: &mut Spent,
    ) {
        let twin = twin.filter(|twin| twin.completion.text == answer.completion.text);
        for (index, monitor) in monitoring.monitors.iter().enumerate().skip(answer.grades.len()) {
            let case = Case::new(input.clone(), monitor.expect.clone());
            let checked =
                Attempt::judge(&case, answer.completion.clone(), 0).held_to(answer.bundle.schema());
            let known = twin.and_then(|twin| twin.grades.get(index));
            let known = known.filter(|grade| grade.as_ref().map_or(true, |it| it.model_labelled));
            answer.grades.push(match (Judge::question(&case, &checked), known) {
                // Even one that failed a check, or only failures would be counted.
                _ if scoring == Scoring::Checks && monitor.expect.rubric.is_some() => {
                    Err("it was not the judge's turn".to_owned())
                }
                (None, _) => Ok(checked),
                (Some(_), Some(known)) => known.clone(),
                (Some(question), None) => {
                    let reply =
                        self.ask_judge((monitoring, scoring), request, &question, spent).await;
                    let judged = reply.map(|reply| checked.labelled(Ok(reply)));
                    let judged = judged.and_then(|it| {
                        it.value()
                            .map(|_| it)
                            .ok_or("the judge's reply has no score from 0 to 1".into())
                    });
                    answer.is_judged = Some(judged.is_ok() && answer.is_judged != Some(false));
                    judged
                }
            });
        }
    }

    async fn ask_judge(
        &self,
        (monitoring, scoring): (&Monitoring, Scoring),
        request: &ScoredRequest,
        input: &PromptInput,
        spent: &mut Spent,
    ) -> Result<String, String> {
        let judge = monitoring.judge.as_ref().filter(|judge| self.calls.providers.can_run(judge));
        let bundle = judge.ok_or("the judge's provider is not configured")?;
        let question = Question::new(bundle, input, Purpose::Monitor, &request.request_key);
        let reply = match scoring {
            Scoring::AllPatiently => self.calls.ask_patiently(&request.prompt_key, question).await,
            Scoring::All | Scoring::Checks => self.calls.ask(question).await.map_err(|it| it.error),
        };
        spent.count(reply.as_ref().ok().and_then(|it| it.dollars));
        reply
            .map(|it| it.completion.text)
            .map_err(|error| format!("the judge's call failed ({})", error.code))
    }

    fn scores_of<'a>(
        monitoring: &'a Monitoring,
        request: &'a ScoredRequest,
        answer: &'a ScoredAnswer,
    ) -> impl Iterator<Item = Score> + 'a {
        monitoring.monitors.iter().zip(&answer.grades).filter_map(|(monitor, grade)| {
            let (grade, version) = (grade.as_ref().ok()?, answer.bundle.version());
            Some(Score {
                comment: grade.reason.clone(),
                model_labelled: grade.model_labelled,
                package_id: Some(answer.package_id.clone()),
                definition: Some(monitor.definition),
                ..request.score(version, ScoreSource::Monitor, &monitor.name, grade.value()?)
            })
        })
    }

    pub(super) async fn keep_scores(
        &self,
        tx: &mut Tx,
        monitoring: &Monitoring,
        request: &ScoredRequest,
        answer: &ScoredAnswer,
    ) -> Result<()> {
        let scores: Vec<Score> = Self::scores_of(monitoring, request, answer).collect();
        for score in scores {
            self.scores.keep(tx, request, score).await?;
        }
        Ok(())
    }

    /// Adds the scores of an answer that a user got to its version's past.
    pub(super) fn watch(
        &self,
        monitoring: &Monitoring,
        request: &ScoredRequest,
        answer: &ScoredAnswer,
    ) {
        for score in Self::scores_of(monitoring, request, answer) {
            if let Some(definition) = score.definition {
                self.scores.watch(request, &score, definition, 1.0 - score.value);
            }
        }
    }

    /// Accounts for the calls, and begins to store what they gave. False says that the request's
    /// user has been erased meanwhile, so that nothing else may be stored.
    pub(super) async fn settle(
        &self,
        request: &ScoredRequest,
        claim: CallClaim,
        spent: Spent,
    ) -> Result<(Tx, bool)> {
        let mut tx = self.database.write(store::scores::LOCK).await?;
        if claim.calls + spent.calls > 0 {
            store::monitor_calls::settle(&mut tx, &request.prompt_key, claim, spent).await?;
        }
        let is_erased = store::score_custody::is_erased(&mut tx, request).await?;
        Ok((tx, !is_erased))
    }
}
