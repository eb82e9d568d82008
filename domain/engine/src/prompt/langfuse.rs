//! How a prompt presents itself to Langfuse's clients.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::Object;
use crate::input::null_as_default;

/// The front matter's `langfuse`: what only those clients see.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ClientSettings {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<LangfuseKind>,
    #[serde(deserialize_with = "null_as_default", skip_serializing_if = "Object::is_empty")]
    pub config: Object,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(rename = "LangfuseType")]
pub enum LangfuseKind {
    Text,
    Chat,
}

/// A message has no `type`: the JavaScript client drops one whose type it does not expect.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a placeholder, or a message whose content is text")]
#[schemars(rename = "LangfuseMessage")]
pub enum LangfuseItem {
    Message { role: String, content: String },
    Placeholder(Placeholder),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "lowercase")]
#[schemars(rename = "LangfusePlaceholder")]
pub enum Placeholder {
    Placeholder { name: String },
}
