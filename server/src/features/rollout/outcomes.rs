//! An application's word on how an answer turned out.

use std::time::Duration;

use domain::access::Principal;
use domain::quality::Sum;
use engine::select::{Cause, RequestId};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rollouts;
use crate::gateway::{REPORTING_PERIOD, reportable};
use crate::platform::Result;
use crate::store::{self, WatchedSeries};

/// Later reports come in batches, which would look like a sudden fall of the live version.
const AT_ONCE: Duration = Duration::from_secs(10);
/// So that a node whose clock is behind still finds a report that it would accept again.
const CLOCK_SLACK: Duration = Duration::from_hours(24);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct OutcomeReport {
    request_id: String,
    ok: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct OutcomeReceipt {
    /// Whether it counts against an arm of a running rollout.
    counted: bool,
    /// This request's failure was reported before.
    duplicate: bool,
}

impl Rollouts {
    pub(crate) async fn report_outcome(
        &self,
        by: &Principal,
        outcome: &OutcomeReport,
    ) -> Result<OutcomeReceipt> {
        let id = reportable(&self.signer, self.clock.now(), by, &outcome.request_id)?;
        // A request is a success until it fails, so an application need only report failures.
        if outcome.ok {
            return Ok(OutcomeReceipt::default());
        }
        let mut tx = self.database.write_key(&id.prompt_key).await?;
        if !store::rollouts::add_report(&mut tx, &id).await? {
            return Ok(OutcomeReceipt { counted: false, duplicate: true });
        }
        let counted = store::rollouts::count_failure(&mut tx, &id, Cause::Reported).await?;
        let expired = self.clock.now() - REPORTING_PERIOD - CLOCK_SLACK;
        store::rollouts::forget_reports(&mut tx, &id.prompt_key, expired).await?;
        tx.commit().await?;
        self.add_to_past(&id);
        Ok(OutcomeReceipt { counted, duplicate: false })
    }

    fn add_to_past(&self, id: &RequestId) {
        let snapshot = self.snapshots.current();
        let serving = snapshot
            .deployments
            .get(&id.prompt_key)
            .and_then(|it| self.observations.scope_of_past(&it.registry, &id.scope, &id.version));
        if let Some(scope) = serving.filter(|_| self.clock.now() <= id.issued_at() + AT_ONCE) {
            let release = (id.prompt_key.clone(), scope, id.version.clone());
            self.observations
                .add_to_past(WatchedSeries { release, score: None }, Sum { count: 0, bad: 1.0 });
        }
    }
}
