//! Works through a replay, a few packages at a time.

use std::pin::pin;
use std::sync::Arc;

use domain::evaluation::RunStatus;
use domain::evidence::{Package, Replayed, Stage};
use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::input::from_fields;
use engine::prepare::PromptInput;
use engine::registry::Registry;
use futures::future::join_all;
use tokio_util::task::AbortOnDropHandle;

use super::Evaluations;
use super::jobs::HEARTBEAT;
use crate::gateway::Question;
use crate::platform::{Error, Result};
use crate::shared::{Capture, SealReason};
use crate::store::{self, Lease, Replay};

/// After this many failures in a row, the rest would fail too.
const MOST_FAILURES_IN_A_ROW: usize = 20;

struct Replayer {
    evaluations: Arc<Evaluations>,
    id: String,
    registry: Registry,
    bundle: Arc<Bundle>,
}

impl Evaluations {
    /// It may be dropped at any point: a package that has its answer is not asked again.
    pub(super) async fn run_replay(self: &Arc<Self>, id: &str, lease: &Lease) -> Result<()> {
        let mut replay = self.replay(id).await?;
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
        let registry = store::releases::require(&mut self.database.read().await?, key).await?;
        let bundle = self.runnable(key, &replay.candidate).await?;
        Ok(Replayer { evaluations: self.clone(), id: replay.replay_id.clone(), registry, bundle })
    }
}

impl Replayer {
    /// False if the package has no input that can be trusted.
    async fn answer(self: Arc<Self>, index: i64) -> Result<bool> {
        let Self { evaluations, registry, bundle, id } = &*self;
        let opened =
            evaluations.log.open_packages(&mut evaluations.database.read().await?, [index]).await?;
        let sound = opened.into_iter().flatten().find(|opened| opened.logged);
        let Some(Package { subject, content: Some(content), .. }) = sound.and_then(|it| it.package)
        else {
            return Ok(false);
        };
        let input: PromptInput = from_fields(content.input)?;
        let capture = || {
            let (subject, need) = (subject.clone(), SealReason::Incidental);
            let mut capture = Capture::new(registry, bundle, subject, Stage::Shadow, &input, need);
            capture.package.replayed =
                Some(Replayed { replay_id: id.clone(), at: evaluations.clock.now() });
            capture.package.package_id = capture.package.own_id();
            capture
        };
        let (purpose, capture) = (Purpose::Shadow, Some(&capture as _));
        let question = Question { bundle, input: &input, purpose, run_id: id, capture };
        evaluations.ask_patiently(question).await.map(|_| true)
    }
}
