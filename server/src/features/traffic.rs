//! Applications' requests over time, on all nodes, and the versions whose calls are failing now.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use domain::access::{Permission, Principal};
use domain::usage::{CallHealth, TrafficCounts};
use domain::{PromptKey, Scope, Timestamp, Version};
use engine::input::{blank_as_none, null_as_default};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::platform::{Clock, Result, Settings};
use crate::store::traffic::{TrafficFilter, WhichPrompts, minute_of, start_of};
use crate::store::{self, Database, TrafficPoint};

/// What counts as now.
const RECENT: Duration = Duration::from_mins(5);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum TrafficPeriod {
    #[default]
    Hour,
    Day,
    Week,
    Month,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct TrafficQuery {
    /// None adds up all that the caller may see.
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    /// The global one takes in every scope whose gate is not open.
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Scope::is_global")]
    pub registry_scope: Scope,
    /// It ends now.
    pub period: TrafficPeriod,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TrafficReport {
    pub from: Timestamp,
    pub to: Timestamp,
    pub seconds_per_point: i64,
    /// Oldest first. A stretch with no request has no point.
    pub points: Vec<TrafficPoint>,
}

/// A version's calls of the last five minutes.
#[derive(Debug, Clone)]
pub struct FailingVersion {
    pub key: PromptKey,
    pub version: Version,
    pub counts: TrafficCounts,
}

pub struct TrafficReports {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
}

impl TrafficPeriod {
    /// The seconds of a point, and how many points there are.
    fn points(self) -> (i64, i64) {
        match self {
            Self::Hour => (60, 60),
            Self::Day => (3600, 24),
            Self::Week => (6 * 3600, 28),
            Self::Month => (24 * 3600, 30),
        }
    }

    fn start(self, end: Timestamp) -> Timestamp {
        let (step, count) = self.points();
        start_of(end, step) - Duration::from_secs((step * (count - 1)).unsigned_abs())
    }
}

impl TrafficReport {
    /// Of one version, or of all.
    pub fn total(&self, version: Option<&Version>) -> TrafficCounts {
        let mut total = TrafficCounts::default();
        let own = self
            .points
            .iter()
            .filter(|it| version.is_none() || it.prompt_version.as_ref() == version);
        own.for_each(|point| total.add(&point.counts));
        total
    }
}

impl TrafficReports {
    pub async fn traffic(&self, by: &Principal, asked: &TrafficQuery) -> Result<TrafficReport> {
        let (key, scope) = (asked.prompt_key.as_ref(), &asked.registry_scope);
        by.authorize(Permission::Read, key, None)?;
        let ((step, _), to) = (asked.period.points(), self.clock.now());
        let from = asked.period.start(to);
        let (left_out, reach) = (&self.settings.open_scopes(), &by.reach(Permission::Read));
        let mut tx = self.database.read().await?;
        if let Some(key) = key {
            store::releases::require(&mut tx, key).await?;
        }
        let points = store::traffic::series(
            &mut tx,
            &TrafficFilter { key, scope, left_out, reach, from },
            step,
        )
        .await?;
        Ok(TrafficReport { from, to, seconds_per_point: step, points })
    }

    /// The worst first. What fails in a scope whose gate is open is no one's emergency.
    pub async fn failing(
        &self,
        by: &Principal,
        key: Option<&PromptKey>,
    ) -> Result<Vec<FailingVersion>> {
        by.authorize(Permission::Read, key, None)?;
        let (left_out, reach) = (&self.settings.open_scopes(), &by.reach(Permission::Read));
        let from = minute_of(self.clock.now() - RECENT);
        let filter = TrafficFilter { key, scope: &Scope::global(), left_out, reach, from };
        let mut tx = self.database.read().await?;
        let totals = store::traffic::totals(&mut tx, &filter, WhichPrompts::WithFailures).await?;
        let mut all: Vec<FailingVersion> = (totals.into_iter())
            .map(|((key, version), counts)| FailingVersion { key, version, counts })
            .filter(|it| it.counts.health() != CallHealth::Sound)
            .collect();
        all.sort_by_cached_key(|it| {
            (it.counts.health(), Reverse(it.counts.failed), it.key.clone(), it.version.clone())
        });
        Ok(all)
    }

    /// Of each version of these prompts that had any.
    pub async fn last_hour(
        &self,
        by: &Principal,
        keys: &[PromptKey],
        scope: &Scope,
    ) -> Result<HashMap<(PromptKey, Version), TrafficCounts>> {
        let (left_out, reach) = (&self.settings.open_scopes(), &by.reach(Permission::Read));
        let from = TrafficPeriod::Hour.start(self.clock.now());
        let filter = TrafficFilter { key: None, scope, left_out, reach, from };
        store::traffic::totals(&mut self.database.read().await?, &filter, WhichPrompts::These(keys))
            .await
    }

    pub async fn forget_old_counts(&self) -> Result<()> {
        let mut tx = self.database.write("usage").await?;
        store::traffic::forget(&mut tx, self.clock.now()).await?;
        tx.commit().await
    }
}
