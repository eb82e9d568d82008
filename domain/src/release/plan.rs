use engine::registry::{Assign, Canary, Plan, Share};

use super::{Act, TransitionRequest};
use crate::Digest;
use crate::evaluation::Policy;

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

/// The share and the plan of the canary that a request asks for.
///
/// A guarded canary stays guarded unless the request says otherwise. A move to a later step
/// carries its rollout on, and any other share starts a new one from there.
pub fn plan_canary(
    request: &TransitionRequest,
    running: Option<&Canary>,
    policy: &Policy,
    act: &Act,
) -> Result<(Share, Option<Plan>), PlanError> {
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
    let plan = carried_on.cloned().unwrap_or_else(|| Plan {
        rollout_id: Digest::of(&act.id).short(),
        steps: std::iter::once(share).chain(later).collect(),
        assign,
        max_latency_ms: rules.max_latency_ms.or(policy.max_p95_latency_ms),
        started_by: act.actor.clone(),
        started_at: act.at,
    });
    Ok((share, Some(plan)))
}

/// The guard's name in history. No account can have it, because of the space.
pub const ACTOR: &str = "the guard";
