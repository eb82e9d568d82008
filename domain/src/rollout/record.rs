//! All that is known of one rollout. Which step it is at, and whether it still runs, follows the
//! registry, so the two cannot disagree.

use std::collections::BTreeMap;

use engine::registry::{Plan, Registry, Release, Share, State};
use engine::select::{Cause, Counted};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Alarm, Mark, Observation, Series, Stretch, Traffic};
use crate::quality::PairSummary;
use crate::{PromptKey, Scope, Timestamp, Version};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rollout {
    pub prompt_key: PromptKey,
    pub registry_scope: Scope,
    pub prompt_version: Version,
    pub plan: Plan,
    /// One for each step of the plan.
    pub steps: Vec<Step>,
    pub current_step: usize,
    pub series: Series,
    pub archived: bool,
    #[serde(default)]
    pub paused: bool,
    /// Since the canary last did well.
    #[serde(default)]
    pub stretch: Stretch,
    /// One for each monitor: as they stand, or stood at the end.
    #[serde(default)]
    pub pairs: Vec<PairSummary>,
    /// Once raised, it stays.
    pub alarm: Option<Alarm>,
    pub blocked: Option<Blocked>,
    /// What a person has been asked in this step, so that each is asked once.
    pub asked: Vec<NeedsPerson>,
    pub ending: Option<Ending>,
    /// Failures that were reported after the end.
    pub late_reports: u64,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub share: Share,
    pub began_at: Option<Timestamp>,
    pub canary: Arm,
    pub live: Arm,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Arm {
    pub traffic: Traffic,
    /// Requesters or, where each is drawn by itself, requests.
    pub samples: u64,
    pub failed_samples: u64,
    /// The samples that failed for each cause.
    pub causes: BTreeMap<Cause, u64>,
}

/// The guard's last move was not applied.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Blocked {
    pub target: State,
    pub tried_at: Timestamp,
    /// Each a code, a space and its explanation.
    pub reasons: Vec<String>,
}

/// Why a rollout needs a person.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum NeedsPerson {
    Overdue,
    Inconclusive,
    Paused,
    Ready,
    Blocked,
    CannotStop,
}

/// The move that ended a rollout.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ending {
    pub at: Timestamp,
    pub state: State,
    pub actor: String,
    pub reason: String,
}

impl Arm {
    /// The samples that failed for one cause, or for any.
    pub fn failures(&self, cause: Option<Cause>) -> u64 {
        cause.map_or(self.failed_samples, |cause| self.causes.get(&cause).copied().unwrap_or(0))
    }
}

impl Rollout {
    pub fn new(key: PromptKey, scope: Scope, version: Version, plan: Plan) -> Self {
        let step = |(index, &share): (usize, &Share)| Step {
            share,
            began_at: (index == 0).then_some(plan.started_at),
            canary: Arm::default(),
            live: Arm::default(),
        };
        Self {
            prompt_key: key,
            registry_scope: scope,
            prompt_version: version,
            steps: plan.steps.iter().enumerate().map(step).collect(),
            current_step: 0,
            series: Series::new(plan.started_at),
            plan,
            archived: false,
            paused: false,
            stretch: Stretch::default(),
            pairs: Vec::new(),
            alarm: None,
            blocked: None,
            asked: Vec::new(),
            ending: None,
            late_reports: 0,
        }
    }

    /// The registry's watched canaries, as rollouts with nothing counted.
    pub fn all_in(registry: &Registry) -> impl Iterator<Item = Self> {
        registry.releases.iter().filter_map(|release| {
            let plan = release.canary.as_ref()?.guard.clone()?;
            let (scope, version) = (release.scope.clone(), release.version.clone());
            Some(Self::new(registry.key.clone(), scope, version, plan))
        })
    }

    pub fn step(&self) -> &Step {
        &self.steps[self.current_step]
    }

    /// Catches up with a move, by the guard or by a person.
    pub fn follow(&mut self, registry: &Registry) {
        let release = registry.release(&self.registry_scope, &self.prompt_version);
        let Some(Release { canary, state, decision, updated_at, .. }) =
            release.filter(|_| self.ending.is_none())
        else {
            return;
        };
        self.archived = registry.archived;
        let planned = canary.as_ref().and_then(|canary| Some((canary, canary.guard.as_ref()?)));
        match planned.filter(|(_, plan)| plan.rollout_id == self.plan.rollout_id) {
            Some((canary, plan)) => {
                (self.plan, self.paused) = (plan.clone(), canary.paused);
                self.enter(canary.percent, *updated_at);
            }
            None => {
                let (actor, reason) =
                    decision.clone().map(|d| (d.actor, d.reason)).unwrap_or_default();
                self.ending = Some(Ending { at: *updated_at, state: *state, actor, reason });
                self.blocked = None;
            }
        }
    }

    /// Makes the step with this share the current one.
    pub fn enter(&mut self, share: Share, at: Timestamp) {
        let found = self.steps.iter().position(|step| step.share == share);
        if let Some(index) = found.filter(|&index| index != self.current_step) {
            self.current_step = index;
            self.steps[index].began_at = Some(at);
            self.blocked = None;
            self.asked.clear();
        }
    }

    /// `is_first` is asked about each of the observation's marks, whatever it answers.
    ///
    /// A requester's failures all fall in one arm, so they are not independent. Only the first
    /// of each cause is evidence.
    pub fn count(&mut self, observation: &Observation, mut is_first: impl FnMut(Mark) -> bool) {
        let Observation { share, canary, unit, request, seen, .. } = *observation;
        if self.ending.is_some() {
            self.late_reports += u64::from(seen == Counted::Failure(Cause::Reported));
            return;
        }
        let Some(step) = self.steps.iter().position(|step| step.share == share) else { return };
        let arm = if canary { &mut self.steps[step].canary } else { &mut self.steps[step].live };
        let mut once = |mark| u64::from(is_first(mark));
        let mut traffic = Traffic { requests: 1, failed: 0 };
        match seen {
            Counted::Draw => arm.samples += 1,
            Counted::Visit => arm.samples += once(Mark::Sampled { step, unit }),
            Counted::FollowUp => {}
            Counted::Failure(cause) => {
                traffic = Traffic { requests: 0, failed: once(Mark::FailedRequest(request)) };
                arm.failed_samples += once(Mark::Failed { step, unit, cause: None });
                *arm.causes.entry(cause).or_default() +=
                    once(Mark::Failed { step, unit, cause: Some(cause) });
            }
        }
        arm.traffic.add(traffic);
        if !self.paused {
            self.stretch.count(observation, traffic);
        }
        self.series.count(observation, traffic);
    }
}
