//! What the guard does about a standing.

use std::time::Duration;

use super::{Alarm, Blocked, Guard, Need, Rollout, Standing};
use crate::Timestamp;
use crate::release::{Reason, RollbackRequest, State, TransitionRequest};

/// How long the guard waits before it repeats a move that was refused.
const PAUSE: Duration = Duration::from_secs(30);

#[derive(Debug, Clone)]
pub enum Move {
    /// An emergency stop, so that a person reviews it.
    Stop(Alarm, RollbackRequest),
    /// To the next step, or to ACTIVE.
    Forward(TransitionRequest),
    Ask(Need, String),
}

impl Rollout {
    pub fn next_move(&self, rules: &Guard, now: Timestamp) -> Option<Move> {
        if self.ending.is_some() {
            return None;
        }
        let standing = self.standing(rules, now);
        if let Some(need) = self.need(standing).filter(|need| !self.asked.contains(need)) {
            return Some(Move::Ask(need, self.explain(standing, rules)));
        }
        let (target, share) = match standing {
            Standing::Stop(_) => (State::Deprecated, None),
            Standing::Advance(share) => (State::Canary, Some(share)),
            Standing::Promote => (State::Active, None),
            Standing::Hold(_) | Standing::Overdue(_) | Standing::Ready => return None,
        };
        let pausing = |last: &Blocked| last.target == target && now < last.tried_at + PAUSE;
        if self.blocked.as_ref().is_some_and(pausing) {
            return None;
        }
        let (key, version) = (self.prompt_key.clone(), self.prompt_version.clone());
        let registry_scope = self.registry_scope.clone();
        let reason = Reason::try_from(self.grounds(standing, rules)).unwrap_or_default();
        Some(match standing {
            Standing::Stop(alarm) => {
                let stop = RollbackRequest {
                    registry_scope,
                    prompt_key: key,
                    from_version: Some(version),
                    to_version: None,
                    reason,
                    emergency: true,
                };
                Move::Stop(alarm, stop)
            }
            _ => Move::Forward(TransitionRequest {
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
