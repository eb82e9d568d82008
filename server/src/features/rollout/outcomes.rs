//! An application's word on how an answer turned out.

use std::time::Duration;

use domain::access::Principal;
use domain::rollout::Observation;
use engine::select::{Cause, Counted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Rollouts;
use crate::gateway::{REPORTING_PERIOD, reportable};
use crate::platform::Result;
use crate::store;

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
        let mut counted = false;
        if let Some(failure) = Observation::of(&id, Counted::Failure(Cause::Reported))
            && let Some(mut rollout) =
                store::rollouts::get(&mut tx, &failure.rollout.to_string()).await?
        {
            store::rollouts::count(&mut tx, &mut rollout, &[failure]).await?;
            counted = rollout.ending.is_none();
        }
        let expired = self.clock.now() - REPORTING_PERIOD - CLOCK_SLACK;
        store::rollouts::forget_reports(&mut tx, &id.prompt_key, expired).await?;
        tx.commit().await?;
        Ok(OutcomeReceipt { counted, duplicate: false })
    }
}
