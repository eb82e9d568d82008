use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, VariantArray};

use crate::Digest;
use crate::text::unify_newlines;

/// The eleven parts of a bundle, in the order in which they are hashed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[derive(Display, VariantArray, Serialize, Deserialize, JsonSchema)]
pub enum ElementId {
    B1,
    B2,
    B3,
    B4,
    B5,
    B6,
    B7,
    B8,
    B9,
    B10,
    B11,
}

impl ElementId {
    pub fn title(self) -> &'static str {
        self.names().0
    }

    /// The content file whose hash is this element's, when it is PRESENT.
    pub fn file(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::B1 => ("system text and assembly", "B1-system.json"),
            Self::B2 => ("dictionary", "B2-dictionary.json"),
            Self::B3 => ("user layout and golden renders", "B3-user.json"),
            Self::B4 => ("output schema and tools", "B4-output.json"),
            Self::B5 => ("minimum-action rules", "B5-minimum-actions.json"),
            Self::B6 => ("response checks", "B6-checks.json"),
            Self::B7 => ("retrieval settings", "B7-retrieval.json"),
            Self::B8 => ("model, parameters and budget", "B8-model.json"),
            Self::B9 => ("source verifier", "B9-verifier.json"),
            Self::B10 => ("vocabulary", "B10-vocabulary.json"),
            Self::B11 => ("second pass", "B11-second-pass.json"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum ElementState {
    /// Has content, which is what is hashed.
    Present,
    /// The prompt has no such part.
    Absent,
    /// The part exists outside the bundle, under no version.
    Unversioned,
    /// The part is hashed inside another element.
    Included,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Element {
    pub id: ElementId,
    pub state: ElementState,
    pub hash: Digest,
    #[serde(default, deserialize_with = "crate::input::null_as_default")]
    pub detail: String,
}

impl Element {
    pub(crate) fn present(id: ElementId, content: &str) -> Self {
        Self {
            id,
            state: ElementState::Present,
            hash: content_hash(content),
            detail: id.title().into(),
        }
    }

    pub(crate) fn marker(id: ElementId, state: ElementState) -> Self {
        Self { id, state, hash: Digest::of(format!("{state}:{id}")), detail: id.title().into() }
    }
}

pub(super) fn content_hash(content: &str) -> Digest {
    Digest::of(unify_newlines(content).as_bytes())
}
