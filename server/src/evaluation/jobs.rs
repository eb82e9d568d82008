//! Work that outlives a request and a restart. Its state is in the database, and whichever node
//! holds its lease carries on from there.

use std::time::Duration;

use super::{replay, store};
use crate::store::Lease;
use crate::{Error, Result, Services};

/// How often a job renews its lease and looks whether it was cancelled.
pub(super) const HEARTBEAT: Duration = Duration::from_secs(1);
/// How long the jobs of a node that died lie idle.
const LEASE: Duration = Duration::from_secs(15);

impl Services {
    pub(crate) async fn keep_resuming_jobs(self) {
        loop {
            // The snapshot's poll already reports a database that is down.
            drop(self.resume_jobs().await);
            tokio::time::sleep(HEARTBEAT).await;
        }
    }

    async fn resume_jobs(&self) -> Result<()> {
        let unattended = store::unattended(&mut self.database.read().await?, self.now()).await?;
        unattended.into_iter().for_each(|id| self.start_job(id));
        Ok(())
    }

    pub(super) fn start_job(&self, id: String) {
        let services = self.clone();
        self.tasks.spawn(async move { drop(services.attend(&id).await.inspect_err(Error::log)) });
    }

    /// After an error the lease is left to lapse, which spaces out the next try.
    async fn attend(&self, id: &str) -> Result<()> {
        let Some(lease) = self.lease(id, LEASE).await? else { return Ok(()) };
        self.stopping.run_until_cancelled(self.work_on(id, &lease)).await.transpose()?;
        lease.give_up().await
    }

    async fn work_on(&self, id: &str, lease: &Lease) -> Result<()> {
        match id.starts_with(replay::PREFIX) {
            true => self.run_replay(id, lease).await,
            false => self.run_evaluation(id, lease).await,
        }
    }
}
