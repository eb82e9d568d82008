//! An application's word on how an answer turned out.

use std::time::Duration;

use domain::access::Principal;
use domain::rollout::{Cause, Observation, Seen};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store;
use crate::evidence::REPORTING_PERIOD;
use crate::{Result, Services};

/// So that a node whose clock is behind still finds a report that it would accept again.
const CLOCK_SLACK: Duration = Duration::from_hours(24);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
#[schemars(rename = "OutcomeReport")]
pub(crate) struct Outcome {
    request_id: String,
    ok: bool,
}

#[derive(Default, Serialize, JsonSchema)]
pub(crate) struct Taken {
    /// Whether it counts against an arm of a running rollout.
    counted: bool,
    /// This request's failure was reported before.
    duplicate: bool,
}

impl Services {
    pub(super) async fn report_outcome(&self, by: &Principal, outcome: &Outcome) -> Result<Taken> {
        let id = self.reportable(by, &outcome.request_id)?;
        // A request is a success until it fails, so an application need only report failures.
        if outcome.ok {
            return Ok(Taken::default());
        }
        let mut tx = self.database.write_key(&id.prompt_key).await?;
        if !store::add_report(&mut tx, &id).await? {
            return Ok(Taken { counted: false, duplicate: true });
        }
        let mut counted = false;
        if let Some(failure) = Observation::of(&id, Seen::Failure(Cause::Reported))
            && let Some(mut rollout) = store::get(&mut tx, &failure.rollout.to_string()).await?
        {
            store::count(&mut tx, &mut rollout, &[failure]).await?;
            counted = rollout.ending.is_none();
        }
        let expired = self.now() - REPORTING_PERIOD - CLOCK_SLACK;
        store::forget_reports(&mut tx, &id.prompt_key, expired).await?;
        tx.commit().await?;
        Ok(Taken { counted, duplicate: false })
    }
}
