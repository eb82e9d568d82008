use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Assign;
use crate::evaluation::Policy;
use crate::release::{Act, Canary, Share, TransitionRequest};
use crate::{Digest, ShortHash, Timestamp};

/// The part of the policy that is fixed when a rollout starts, because its counts rest on it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Plan {
    pub rollout_id: ShortHash,
    pub steps: Vec<Share>,
    pub assign: Assign,
    pub max_latency_ms: Option<u64>,
    pub started_by: String,
    pub started_at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error(
        "a guard compares two versions, so its share must be above 0% and below 100%, not {0}; \
         choose another share, or turn the guard off"
    )]
    OneArm(Share),
    #[error("assignment per request goes with a guard")]
    Unguarded,
}

impl Plan {
    /// The share and the plan of the canary that a request asks for.
    ///
    /// A guarded canary stays guarded unless the request says otherwise. A move to a later step
    /// carries its rollout on, and any other share starts a new one from there.
    pub fn for_request(
        request: &TransitionRequest,
        running: Option<&Canary>,
        policy: &Policy,
        act: &Act,
    ) -> Result<(Share, Option<Self>), PlanError> {
        let (rules, plan) = (&policy.guard, running.and_then(|canary| canary.guard.as_ref()));
        if !request.guard.unwrap_or(plan.is_some()) {
            return match request.assign {
                Some(Assign::PerRequest) => Err(PlanError::Unguarded),
                _ => Ok((request.canary_percent.unwrap_or(Share::ALL), None)),
            };
        }
        let present = running.map(|canary| canary.percent).filter(|share| share.splits());
        let share = request.canary_percent.or(present).or(rules.steps.first().copied());
        let share = share.unwrap_or(Share::NONE);
        if !share.splits() {
            return Err(PlanError::OneArm(share));
        }
        let assign = request.assign.or(plan.map(|plan| plan.assign)).unwrap_or(rules.assign);
        let carried_on = plan.filter(|plan| {
            plan.assign == assign && plan.steps.contains(&share) && present <= Some(share)
        });
        let later = rules.steps.iter().copied().filter(|&step| step > share && step.splits());
        let plan = carried_on.cloned().unwrap_or_else(|| Self {
            rollout_id: Digest::of(&act.id).short(),
            steps: std::iter::once(share).chain(later).collect(),
            assign,
            max_latency_ms: rules.max_latency_ms.or(policy.max_p95_latency_ms),
            started_by: act.actor.clone(),
            started_at: act.at,
        });
        Ok((share, Some(plan)))
    }

    /// `5%, 25%, 50%`.
    pub fn listed_steps(&self) -> String {
        self.steps.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    }
}
