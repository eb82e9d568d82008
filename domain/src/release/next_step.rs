//! The way to production, one step at a time: what `ship` does, and what the console offers.

use engine::registry::{Share, State};

use super::BlockerCode::*;
use super::gate::Gate;
use super::{Blocker, GateCheck, PromptState, UnknownVersion};
use crate::language::{Phrase, phrase};
use crate::quality::PairSummary;
use crate::{Scope, Version};

#[derive(Debug, Clone, PartialEq)]
pub enum NextStep {
    Evaluate,
    Move(State),
    /// With the monitor that is not satisfied.
    AwaitPairs(Box<PairSummary>),
    /// With the request's key in the queue.
    AwaitApproval(String),
    Blocked(Vec<Blocker>),
    /// It is live.
    Nothing,
}

impl PromptState {
    /// `share` is that of the canary to come.
    pub fn next_step(
        &self,
        scope: &Scope,
        version: &Version,
        share: Share,
    ) -> Result<NextStep, UnknownVersion> {
        let mut gate = Gate::new(self, scope, self.version(version)?);
        let current = gate.current;
        if current == State::Active || self.is_inherited(scope, version) {
            return Ok(NextStep::Nothing);
        }
        if let Some(asked) = self.moves_awaited(scope, version).pop() {
            return Ok(NextStep::AwaitApproval(asked.execution_key));
        }
        let target = match current {
            _ if gate.targets().contains(&State::Active) => State::Active,
            State::Available => State::Shadow,
            _ => State::Canary,
        };
        let mut checks = gate.checks(target, share);
        if target == State::Shadow {
            // Only one version can shadow, so one that could not go on must not take that place.
            gate.current = State::Shadow;
            let later = gate.checks(State::Canary, share).into_iter();
            let later: Vec<_> = later.filter(|check| !checks.contains(check)).collect();
            checks.extend(later);
        }
        let mut blockers: Vec<Blocker> = checks.iter().filter_map(GateCheck::blocker).collect();
        if target == State::Shadow || current == State::Shadow {
            blockers.retain(|blocker| blocker.code != TrafficEvidenceMissing);
        }

        if gate.evidence.is_none() && self.measurements.suite_hash.is_some() && !blockers.is_empty()
        {
            // An evaluation costs calls, so what only a new version can clear comes first.
            let measured = [EvaluationNotForBundleHash, EmpiricalEvalMissing, TevvGateNotReady];
            let count = blockers.len();
            blockers.retain(|blocker| !measured.contains(&blocker.code));
            let is_wanted = blockers.len() < count;
            if is_wanted && blockers.iter().all(|blocker| blocker.code == StageOccupied) {
                return Ok(NextStep::Evaluate);
            }
        }
        let is_open = |it: &PairSummary| {
            it.count < it.min_pairs || it.fault.is_some() || it.evidence >= PairSummary::SUSPICIOUS
        };
        let awaited = self.pairs(scope, version).into_iter().find(is_open);
        Ok(match awaited.filter(|_| (current, target) == (State::Shadow, State::Canary)) {
            _ if !blockers.is_empty() => NextStep::Blocked(blockers),
            Some(pairs) => NextStep::AwaitPairs(Box::new(pairs)),
            None => NextStep::Move(target),
        })
    }

    fn is_inherited(&self, scope: &Scope, version: &Version) -> bool {
        self.registry.serving(scope).active.is_some_and(|live| live.version == *version)
    }
}

impl NextStep {
    /// In a few words, for a table.
    pub fn describe(&self) -> Phrase {
        match self {
            Self::Evaluate => phrase!("needs-an-evaluation"),
            Self::Move(target) => phrase!("ready-for-target", target),
            Self::AwaitPairs(pairs) => {
                let PairSummary { name, count, min_pairs, .. } = &**pairs;
                match &pairs.fault {
                    Some(why) => phrase!("waits-for-which-gives-no", name, why),
                    None if count < min_pairs => {
                        phrase!("waits-for-pairs-has-of", name, count, min_pairs)
                    }
                    None => phrase!("waits-for-more-pairs-those", name),
                }
            }
            Self::AwaitApproval(_) => phrase!("waits-for-approval"),
            Self::Blocked(blockers) if matches!(&blockers[..], [it] if it.code == StageOccupied) => {
                phrase!("another-version-is-in-its")
            }
            Self::Blocked(blockers) => {
                let first = blockers.iter().take(1).map(|blocker| blocker.code.requirement());
                let requirement = Phrase::list(first, "");
                match blockers.len().saturating_sub(1) {
                    0 => phrase!("not-met-requirement", requirement),
                    more => phrase!("not-met-and-more", requirement, more),
                }
            }
            Self::Nothing => Phrase::default(),
        }
    }
}
