//! How a request counts for the guard of a canary.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{IntoStaticStr, VariantArray};

use crate::input::from_embedded_json;
use crate::prompt::Schema;
use crate::protocol::{Answer, Finish};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(IntoStaticStr, VariantArray, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Cause {
    ProviderError,
    RenderFailure,
    OutputContract,
    Latency,
    Reported,
    LowScore,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Counted {
    /// A request that was drawn by itself, and so is a new sample.
    Draw,
    /// A request of someone who sticks to an arm, and who may have come before.
    Visit,
    /// A request that a pin holds in the arm of an earlier one.
    FollowUp,
    /// Comes on top of one of the others.
    Failure(Cause),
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
}
