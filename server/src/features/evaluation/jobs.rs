//! Work that outlives a request and a restart. Its state is in the database, and whichever node
//! holds its lease carries on from there.

use std::sync::Arc;
use std::time::Duration;

use super::{Evaluations, replay};
use crate::platform::{Error, Result};
use crate::store::{self, Lease};

/// How often a job renews its lease and looks whether it was cancelled.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long the jobs of a node that died lie idle.
const LEASE: Duration = Duration::from_secs(15);

impl Evaluations {
    pub(crate) async fn resume_jobs(self: &Arc<Self>) -> Result<()> {
        let unattended =
            store::evaluations::unattended(&mut self.database.read().await?, self.clock.now())
                .await?;
        unattended.into_iter().for_each(|id| self.start_job(id));
        Ok(())
    }

    pub(super) fn start_job(self: &Arc<Self>, id: String) {
        let evaluations = self.clone();
        self.runner
            .spawn(async move { drop(evaluations.attend(&id).await.inspect_err(Error::log)) });
    }

    /// After an error the lease is left to lapse, which spaces out the next try.
    async fn attend(self: &Arc<Self>, id: &str) -> Result<()> {
        let Some(lease) = self.database.lease(&self.clock, id, LEASE).await? else { return Ok(()) };
        self.runner.stopping.run_until_cancelled(self.work_on(id, &lease)).await.transpose()?;
        lease.give_up().await
    }

    async fn work_on(self: &Arc<Self>, id: &str, lease: &Lease) -> Result<()> {
        match id.starts_with(replay::PREFIX) {
            true => self.run_replay(id, lease).await,
            false => self.run_evaluation(id, lease).await,
        }
    }
}
