use domain::access::{Permission, Principal};
use domain::rollout::{Rollout, RolloutReport, Status};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rollouts;
use crate::platform::{Error, Result};
use crate::store::{self, RolloutsQuery, Tx};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RolloutList {
    /// Those that run, and then the newest.
    pub rollouts: Vec<RolloutReport>,
}

impl Rollouts {
    pub async fn rollouts(&self, by: &Principal, asked: &RolloutsQuery) -> Result<RolloutList> {
        by.authorize(Permission::Follow, asked.prompt_key.as_ref(), None)?;
        let mut tx = self.database.read().await?;
        if let Some(key) = &asked.prompt_key {
            store::releases::require(&mut tx, key).await?;
        }
        let mut rollouts = Vec::new();
        for rollout in
            store::rollouts::latest(&mut tx, asked, &by.reach(Permission::Follow)).await?
        {
            rollouts.push(self.report_on(&mut tx, rollout).await?);
        }
        Ok(RolloutList { rollouts })
    }

    /// Those that can go no further by themselves, oldest first.
    pub async fn stalled_rollouts(&self, by: &Principal) -> Result<Vec<RolloutReport>> {
        let (mut tx, mut reports) = (self.database.read().await?, Vec::new());
        for rollout in store::rollouts::all_running(&mut tx).await? {
            reports.push(self.report_on(&mut tx, rollout).await?);
        }
        reports.retain(|report| by.sees(&report.rollout.prompt_key));
        reports.retain(|report| matches!(report.status, Status::NeedsPerson | Status::Paused));
        Ok(reports)
    }

    pub async fn rollout(&self, by: &Principal, id: &str) -> Result<RolloutReport> {
        let mut tx = self.database.read().await?;
        let unknown = || Error::not_found("UNKNOWN_ROLLOUT", "no rollout has this id");
        let rollout = store::rollouts::get(&mut tx, id).await?.ok_or_else(unknown)?;
        by.require_sight(&rollout.prompt_key)?;
        self.report_on(&mut tx, rollout).await
    }

    async fn report_on(&self, tx: &mut Tx, mut rollout: Rollout) -> Result<RolloutReport> {
        let rules = store::rollouts::catch_up(tx, &mut rollout).await?.guard;
        Ok(rollout.report(rules, self.clock.now()))
    }
}
