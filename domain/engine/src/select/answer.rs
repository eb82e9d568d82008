//! The render route's answer.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Selected, Source};
use crate::prepare::Preview;

/// The answer of the render route. What only a server can say is null in a local render.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct RenderAnswer {
    pub request_id: Option<String>,
    pub source: Option<Source>,
    pub pin: Option<String>,
    #[serde(flatten)]
    pub preview: Preview,
    /// Whether the application should report what it sent.
    pub capture: bool,
}

impl From<Preview> for RenderAnswer {
    fn from(preview: Preview) -> Self {
        Self { request_id: None, source: None, pin: None, preview, capture: false }
    }
}

impl From<Selected<'_>> for RenderAnswer {
    fn from(selected: Selected<'_>) -> Self {
        Self {
            request_id: Some(selected.request_id),
            source: Some(selected.source),
            pin: Some(selected.pin),
            ..Preview::new(selected.bundle, &selected.prepared).into()
        }
    }
}
