//! What the guard does about its verdict.

use std::time::Duration;

use engine::registry::State;

use super::{Blocked, GuardVerdict, NeedsPerson, Rollout};
use crate::Timestamp;
use crate::evaluation::Guard;
use crate::release::{Reason, RollbackRequest, TransitionRequest};

/// How long the guard waits before it repeats a move that was refused.
const RETRY_AFTER: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub enum GuardMove {
    /// An emergency stop, so that a person reviews it.
    Stop(GuardVerdict, RollbackRequest),
    /// With its grounds.
    Pause(String),
    /// To the next step, or to ACTIVE.
    Forward(TransitionRequest),
    Ask(NeedsPerson, String),
}

impl Rollout {
    pub fn next_move(&self, rules: &Guard, now: Timestamp) -> Option<GuardMove> {
        if self.ending.is_some() {
            return None;
        }
        let verdict = self.verdict(rules, now);
        if let Some(need) = self.need(verdict).filter(|need| !self.asked.contains(need)) {
            return Some(GuardMove::Ask(need, self.explain(verdict, rules).into()));
        }
        let (target, share) = match verdict {
            GuardVerdict::Stop(_) | GuardVerdict::Worse(_) => (State::Deprecated, None),
            GuardVerdict::Pause(_) => {
                return Some(GuardMove::Pause(self.grounds(verdict, rules).into()));
            }
            GuardVerdict::Advance(share) => (State::Canary, Some(share)),
            GuardVerdict::Promote => (State::Active, None),
            GuardVerdict::Hold(_) | GuardVerdict::Overdue(_) | GuardVerdict::Ready => return None,
        };
        let is_too_soon =
            |last: &Blocked| last.target == target && now < last.tried_at + RETRY_AFTER;
        if self.blocked.as_ref().is_some_and(is_too_soon) {
            return None;
        }
        let (key, version) = (self.prompt_key.clone(), self.prompt_version.clone());
        let registry_scope = self.registry_scope.clone();
        let reason = self.grounds(verdict, rules).parse::<Reason>().unwrap_or_default();
        Some(match target {
            State::Deprecated => {
                let stop = RollbackRequest {
                    registry_scope,
                    prompt_key: key,
                    from_version: Some(version),
                    to_version: None,
                    reason,
                    emergency: true,
                };
                GuardMove::Stop(verdict, stop)
            }
            _ => GuardMove::Forward(TransitionRequest {
                registry_scope,
                rationale: reason,
                canary_percent: share,
                ..TransitionRequest::new(key, version, target)
            }),
        })
    }

    /// Notes a refused move. False if it has the codes of the last refusal, which then stands:
    /// retries must not fill the history, nor ask again for an approval that was rejected.
    pub fn block(&mut self, target: State, reasons: Vec<String>, tried_at: Timestamp) -> bool {
        let same =
            |last: &Blocked| last.target == target && codes(&last.reasons).eq(codes(&reasons));
        let last = self.blocked.take().filter(same);
        let is_new = last.is_none();
        let reasons = last.map_or(reasons, |last| last.reasons);
        self.blocked = Some(Blocked { target, tried_at, reasons });
        is_new
    }
}

fn codes(reasons: &[String]) -> impl Iterator<Item = &str> {
    reasons.iter().filter_map(|reason| reason.split(' ').next())
}
