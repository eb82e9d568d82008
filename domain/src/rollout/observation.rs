//! What the request path tells a guard.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::input::from_embedded_json;
use crate::prompt::Schema;
use crate::release::Share;
use crate::runtime::protocol::{Answer, Finish};
use crate::runtime::{Assignment, RequestId};
use crate::{Digest, ShortHash, Timestamp};

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    IntoStaticStr,
    VariantArray,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Cause {
    ProviderError,
    RenderFailure,
    OutputContract,
    Latency,
    Reported,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Seen {
    /// A request that was drawn by itself, and so is a new sample.
    Draw,
    /// A request of someone who sticks to an arm, and who may have come before.
    Visit,
    /// A request that a pin holds in the arm of an earlier one.
    FollowUp,
    /// Comes on top of one of the others.
    Failure(Cause),
}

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
    pub seen: Seen,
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
    pub fn of(id: &RequestId, seen: Seen) -> Option<Self> {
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

impl Cause {
    pub fn all() -> impl ExactSizeIterator<Item = Self> {
        Self::VARIANTS.iter().copied()
    }

    /// A turn in which the model calls tools is not yet its answer.
    pub fn of_answer(answer: &Answer, schema: Option<&Schema>) -> Option<Self> {
        let is_empty = answer.text.trim().is_empty() && answer.tool_calls.is_empty();
        if is_empty || answer.finish == Some(Finish::ContentFilter) {
            return Some(Self::OutputContract);
        }
        let schema = schema.filter(|_| answer.tool_calls.is_empty())?;
        let fits = from_embedded_json(&answer.text).is_ok_and(|v| schema.violation(&v).is_none());
        (!fits).then_some(Self::OutputContract)
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::ProviderError => "provider errors",
            Self::RenderFailure => "render failures",
            Self::OutputContract => "answers that break the output contract",
            Self::Latency => "answers over the latency limit",
            Self::Reported => "reported failures",
        }
    }
}
