//! Works through a replay, a few packages at a time.

use std::pin::pin;
use std::sync::Arc;

use domain::evaluation::RunStatus;
use domain::evidence::{Package, SealedRequest, Stage};
use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::input::from_borrowed;
use engine::prepare::PromptInput;
use engine::protocol::{Answer, Completion, has_hosted_tools};
use engine::registry::Registry;
use futures::future::join_all;
use tokio_util::task::AbortOnDropHandle;

use super::Evaluations;
use super::jobs::HEARTBEAT;
use crate::gateway::{Answered, Question, ScoredAnswer, Scoring};
use crate::platform::{Error, Result};
use crate::shared::{Capture, Monitoring, SealReason};
use crate::store::{self, CallClaim, Lease, Replay, ScoredRequest, Spent};

/// After this many failures in a row, the rest would fail too.
const MOST_FAILURES_IN_A_ROW: usize = 20;

struct Replayer {
    evaluations: Arc<Evaluations>,
    id: String,
    registry: Registry,
    bundle: Arc<Bundle>,
    /// None if its content cannot run. Its answers are then compared, and not scored.
    base: Option<Arc<Bundle>>,
    monitoring: Option<Monitoring>,
}

impl Evaluations {
    /// It may be dropped at any point: a package that has its answer is not asked again.
    pub(super) async fn run_replay(self: &Arc<Self>, id: &str, lease: &Lease) -> Result<()> {
        let mut replay = Replay::load(&mut self.database.read().await?, id).await?;
        let replayer = match self.replayer(&replay).await {
            Ok(replayer) => Arc::new(replayer),
            Err(error) if error.status.is_server_error() => return Err(error),
            Err(error) => {
                (replay.status, replay.fault) = (RunStatus::Incomplete, Some(error.message));
                return self.keep_replay(lease, &replay).await.map(drop);
            }
        };
        let mut failures = 0;
        while replay.status == RunStatus::Running {
            let left = replay.packages.saturating_sub(replay.done());
            let size = self.settings.evaluation.concurrency.get().min(left);
            let next =
                store::replays::next_remaining(&mut self.database.read().await?, &replay, size)
                    .await?;
            // A task each, or one could hold a connection while the heartbeat waits for another.
            let tasks = next.iter().map(|&index| tokio::spawn(replayer.clone().answer(index)));
            let mut batch = pin!(join_all(tasks.map(AbortOnDropHandle::new)));
            let outcomes = loop {
                match tokio::time::timeout(HEARTBEAT, &mut batch).await {
                    Ok(outcomes) => break outcomes,
                    Err(_) if self.keep_replay(lease, &replay).await? => {}
                    Err(_) => return Ok(()),
                }
            };
            for outcome in outcomes {
                match outcome.map_err(Error::internal)? {
                    Ok(true) => (replay.answered, failures) = (replay.answered + 1, 0),
                    Ok(false) => replay.skipped += 1,
                    Err(error) => {
                        (replay.failed, failures) = (replay.failed + 1, failures + 1);
                        replay.fault = Some(error.message);
                    }
                }
            }
            match next.last() {
                None => (replay.status, replay.packages) = (RunStatus::Finished, replay.done()),
                Some(_) if failures >= MOST_FAILURES_IN_A_ROW => {
                    replay.status = RunStatus::Incomplete;
                }
                Some(&index) => replay.before = index,
            }
            if !self.keep_replay(lease, &replay).await? {
                break;
            }
        }
        Ok(())
    }

    /// False once it has been cancelled, or another node has taken it over.
    async fn keep_replay(&self, lease: &Lease, replay: &Replay) -> Result<bool> {
        let mut tx = self.database.write(&replay.replay_id).await?;
        let stored = Replay::load(&mut tx, &replay.replay_id).await?;
        if stored.status != RunStatus::Running || !lease.renew(&mut tx).await? {
            return Ok(false);
        }
        replay.save(&mut tx).await?;
        tx.commit().await.map(|()| true)
    }

    async fn replayer(self: &Arc<Self>, replay: &Replay) -> Result<Replayer> {
        let key = &replay.prompt_key;
        let mut tx = self.database.read().await?;
        let registry = store::releases::require(&mut tx, key).await?;
        let monitoring = Monitoring::of(store::suites::policy(&mut tx, key).await?);
        let monitoring = monitoring.filter(|_| !self.settings.is_open(&replay.registry_scope));
        drop(tx);
        Ok(Replayer {
            evaluations: self.clone(),
            id: replay.replay_id.clone(),
            registry,
            bundle: self.runnable(key, &replay.candidate).await?,
            base: self.prompts.bundle(key, &replay.base).await?.bundle().cloned(),
            monitoring,
        })
    }
}

impl Replayer {
    /// False if the package has no input that can be trusted, or the provider would run its tools again.
    async fn answer(self: Arc<Self>, index: i64) -> Result<bool> {
        let Some(decided) = self.open([index]).await?.pop() else { return Ok(false) };
        // The base answered the original, so a masked one would make no fair pair.
        let Some(content) = decided.content.as_ref().filter(|_| decided.masked.is_none()) else {
            return Ok(false);
        };
        let input: PromptInput = from_borrowed(&content.input)?;
        if has_hosted_tools(&input.parameters) {
            return Ok(false);
        }
        let mut spent = Spent::default();
        let ours = self.candidates_answer(&decided.subject, &input, &mut spent).await?;
        let id = self.evaluations.signer.open_request(&decided.subject.request_id);
        let theirs = self.base.as_ref().and_then(|base| sealed_answer(base, &decided));
        if let Some((id, theirs)) = id.zip(theirs) {
            self.pair(&ScoredRequest::of(&id), &input, [ours, theirs], spent).await?;
        }
        Ok(true)
    }

    /// Those that the signed log vouches for.
    async fn open(&self, indexes: impl IntoIterator<Item = i64>) -> Result<Vec<Package>> {
        let Evaluations { log, database, .. } = &*self.evaluations;
        let opened = log.open_packages(&mut database.read().await?, indexes).await?;
        Ok(opened
            .into_iter()
            .flatten()
            .filter(|it| it.logged)
            .filter_map(|it| it.package)
            .collect())
    }

    /// One that is sealed already is not paid for again, as when only the monitors are new.
    async fn candidates_answer(
        &self,
        subject: &SealedRequest,
        input: &PromptInput,
        spent: &mut Spent,
    ) -> Result<ScoredAnswer> {
        let Self { evaluations, registry, bundle, id, .. } = self;
        let earlier = store::packages::answers_of(
            &mut evaluations.database.read().await?,
            &subject.request_key,
            bundle.version(),
        )
        .await?;
        if let Some(answer) =
            self.open(earlier).await?.iter().find_map(|it| sealed_answer(bundle, it))
        {
            return Ok(answer);
        }
        let capture = || {
            let (subject, need) = (subject.clone(), SealReason::Incidental);
            let capture = Capture::new(registry, bundle, subject, Stage::Shadow, input, need);
            capture.asked_again(id, evaluations.clock.now())
        };
        let question = Question {
            capture: Some(&capture),
            ..Question::new(bundle, input, Purpose::Shadow, id)
        };
        let Answered { completion, dollars, .. } =
            evaluations.calls.ask_patiently(bundle.key(), question).await?;
        if self.monitoring.is_some() {
            spent.count(dollars);
        }
        // A sealed answer does not say how it finished, and both sides must be graded alike.
        Ok(ScoredAnswer::new(
            bundle.clone(),
            Completion { finish: None, ..completion },
            capture().package.package_id,
        ))
    }

    async fn pair(
        &self,
        request: &ScoredRequest,
        input: &PromptInput,
        [mut ours, mut theirs]: [ScoredAnswer; 2],
        mut spent: Spent,
    ) -> Result<()> {
        let (Evaluations { monitors, clock, .. }, mut counted) = (&*self.evaluations, None);
        if let Some(monitoring) = &self.monitoring {
            let sides = [&*ours.bundle, &*theirs.bundle];
            let digest = monitors.input_of(sides, input)?;
            counted = (!monitors.has_pair(monitoring, sides, digest).await?).then_some(digest);
        }
        if let Some(monitoring) = self.monitoring.as_ref().filter(|_| counted.is_some()) {
            let how = (monitoring, Scoring::AllPatiently);
            monitors.score(how, (request, input), &mut theirs, None, &mut spent).await;
            monitors.score(how, (request, input), &mut ours, Some(&theirs), &mut spent).await;
        }
        let calls = (CallClaim { at: clock.now(), calls: 0, alone: false }, spent);
        let is_whole = monitors
            .keep_pair(self.monitoring.as_ref(), (request, counted), [&ours, &theirs], calls)
            .await?;
        let unscored = || {
            Error::unprocessable(
                "JUDGE_FAILED",
                "the judge gave no score; `promptgate quality` says why",
            )
        };
        is_whole.then_some(()).ok_or_else(unscored)
    }
}

/// The model's own first answer: the other side of a pair is held to no minimum action either.
fn sealed_answer(bundle: &Arc<Bundle>, package: &Package) -> Option<ScoredAnswer> {
    let is_own = !package.outcome.by_fallback;
    let content = package
        .content
        .as_ref()
        .filter(|_| package.outcome.error.is_none() && package.masked.is_none() && is_own)?;
    let text = match package.protocol.filter(|_| content.retry.is_some()) {
        Some(protocol) => Answer::read(protocol, &content.answer).ok()?.completion().text,
        None => content.answer_text.clone(),
    };
    let completion = Completion { text, usage: None, finish: None };
    Some(ScoredAnswer::new(bundle.clone(), completion, package.package_id.clone()))
}
