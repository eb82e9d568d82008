use domain::input::blank_as_none;
use domain::rollout::{Guard, Rollout, RolloutReport, Status};
use domain::{PromptKey, Scope, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store;
use crate::release::VersionQuery;
use crate::store::Tx;
use crate::{Error, Result, Services, evaluation, release};

/// What is left out means all.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct RolloutsQuery {
    #[serde(deserialize_with = "blank_as_none")]
    pub registry_scope: Option<Scope>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_version: Option<Version>,
}

impl From<&VersionQuery> for RolloutsQuery {
    fn from(release: &VersionQuery) -> Self {
        Self {
            registry_scope: Some(release.registry_scope.clone()),
            prompt_key: Some(release.prompt_key.clone()),
            prompt_version: Some(release.prompt_version.clone()),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct RolloutList {
    /// Those that run, and then the newest.
    pub rollouts: Vec<RolloutReport>,
}

impl Services {
    pub async fn rollouts(&self, asked: &RolloutsQuery) -> Result<RolloutList> {
        let mut tx = self.database.read().await?;
        if let Some(key) = &asked.prompt_key {
            release::store::registry(&mut tx, key).await?.ok_or_else(|| Error::unknown_key(key))?;
        }
        let mut rollouts = Vec::new();
        for rollout in store::latest(&mut tx, asked).await? {
            rollouts.push(self.report_on(&mut tx, rollout).await?);
        }
        Ok(RolloutList { rollouts })
    }

    /// Those that can go no further by themselves, oldest first.
    pub async fn stalled_rollouts(&self) -> Result<Vec<RolloutReport>> {
        let (mut tx, mut reports) = (self.database.read().await?, Vec::new());
        for rollout in store::all_running(&mut tx).await? {
            reports.push(self.report_on(&mut tx, rollout).await?);
        }
        reports.retain(|report| report.status == Status::NeedsPerson);
        Ok(reports)
    }

    pub async fn rollout(&self, id: &str) -> Result<RolloutReport> {
        let mut tx = self.database.read().await?;
        let unknown = || Error::not_found("UNKNOWN_ROLLOUT", "no rollout has this id");
        let rollout = store::get(&mut tx, id).await?.ok_or_else(unknown)?;
        self.report_on(&mut tx, rollout).await
    }

    async fn report_on(&self, tx: &mut Tx, rollout: Rollout) -> Result<RolloutReport> {
        let rules = rules(tx, &rollout.prompt_key).await?;
        Ok(rollout.report(rules, self.now()))
    }
}

pub(super) async fn rules(tx: &mut Tx, key: &PromptKey) -> Result<Guard> {
    Ok(evaluation::store::policy(tx, key).await?.guard)
}
