use engine::registry::{Assign, Canary, Plan, Share};

use super::{Act, TransitionRequest};
use crate::Digest;
use crate::evaluation::Policy;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum PlanError {
    #[error(
        "a guard grows a canary from a share above 0% and below 100%, not from {0}; \
         choose another share, or hold this one"
    )]
    OneArm(Share),
    #[error("assignment per request or per session goes with a guard")]
    Unguarded,
    #[error("`hold` keeps the share and the watch, so it does not go with `guard`")]
    HeldAndGuarded,
}

/// The share and the plan of the canary that a request asks for.
///
/// Every canary is watched unless the request says otherwise, and one that grows goes on growing.
/// A move to a later step carries its rollout on. Any other share starts a new one from there,
/// and so does the end of a pause, or the same counts would pause it again.
pub fn plan_canary(
    request: &TransitionRequest,
    running: Option<&Canary>,
    policy: &Policy,
    act: &Act,
) -> Result<(Share, Option<Plan>), PlanError> {
    let (rules, plan) = (&policy.guard, running.and_then(|canary| canary.guard.as_ref()));
    let grows = match (request.guard, request.hold) {
        (Some(_), true) => return Err(PlanError::HeldAndGuarded),
        (Some(false), _) if request.assign.is_some_and(|it| it != Assign::PerRequester) => {
            return Err(PlanError::Unguarded);
        }
        (Some(false), _) => return Ok((request.canary_percent.unwrap_or(Share::ALL), None)),
        (Some(true), _) => true,
        (None, hold) => !hold && running.is_some_and(Canary::grows),
    };
    let present = running.map(|canary| canary.percent);
    let share = request.canary_percent.or(match grows {
        true => present.filter(|share| share.splits()).or(rules.steps.first().copied()),
        false if request.hold || running.is_some_and(|canary| canary.paused) => {
            present.or(rules.steps.first().copied())
        }
        false => None,
    });
    let share = share.unwrap_or(Share::ALL);
    if grows && !share.splits() {
        return Err(PlanError::OneArm(share));
    }
    // Whoever only names a share expects each user to stay on one side of it.
    let usual = if grows { rules.assign } else { Assign::PerRequester };
    let alike = plan.filter(|plan| plan.holds != grows);
    let assign = request.assign.or(alike.map(|plan| plan.assign)).unwrap_or(usual);
    let carried_on = alike.filter(|plan| {
        plan.assign == assign
            && plan.steps.contains(&share)
            && running.is_some_and(|canary| canary.percent <= share && !canary.paused)
    });
    let later = rules.steps.iter().copied().filter(|&step| grows && step > share && step.splits());
    let plan = carried_on.cloned().unwrap_or_else(|| Plan {
        rollout_id: Digest::of(&act.id).short(),
        steps: std::iter::once(share).chain(later).collect(),
        assign,
        max_latency_ms: rules.max_latency_ms.or(policy.max_p95_latency_ms),
        started_by: act.actor.clone(),
        started_at: act.at,
        holds: !grows,
        waived_monitors: Vec::new(),
    });
    Ok((share, Some(plan)))
}

/// The guard's name in history. No account can have it, because of the space.
pub const ACTOR: &str = "the guard";
