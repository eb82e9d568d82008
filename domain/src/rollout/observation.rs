//! What the request path tells a guard.

use std::fmt;

use engine::registry::Share;
use engine::select::{Assignment, Cause, Counted, RequestId};

use crate::{Digest, ShortHash, Timestamp};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Observation {
    pub rollout: ShortHash,
    /// As it was at the draw. It names the step, however late the observation comes.
    pub share: Share,
    pub canary: bool,
    /// The requester or the request that was drawn.
    pub unit: ShortHash,
    pub request: ShortHash,
    /// When the request came.
    pub at: Timestamp,
    pub seen: Counted,
}

/// Something that a rollout counts only once. Its text is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Mark {
    Sampled { step: usize, unit: ShortHash },
    Failed { step: usize, unit: ShortHash, cause: Option<Cause> },
    FailedRequest(ShortHash),
}

impl Observation {
    /// None unless a guard watches the request.
    pub fn of(id: &RequestId, seen: Counted) -> Option<Self> {
        let &Assignment { rollout, share, canary, unit } = id.assignment.as_ref()?;
        let (unit, request) = (unit?, Digest::of(&id.nonce).short());
        Some(Self { rollout, share, canary, unit, request, at: id.issued_at(), seen })
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sampled { step, unit } => write!(f, "{step}:{unit}"),
            Self::Failed { step, unit, cause } => {
                write!(f, "{step}:{unit}:{}", cause.map_or("ANY", <&str>::from))
            }
            Self::FailedRequest(request) => write!(f, "request:{request}"),
        }
    }
}
