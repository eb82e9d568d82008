use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Prepared;
use crate::bundle::Bundle;
use crate::prompt::{Floor, Loss, Message};
use crate::{Digest, Object, PromptKey, ShortHash, Version};

/// A prepared request, in the form that an application hands to its own model client.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Preview {
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    pub bundle_hash: Digest,
    pub provider: Option<String>,
    /// The provider's own id for the model.
    pub model: Option<String>,
    /// With the schema and tools, as a chat completion takes them.
    pub parameters: Object,
    pub messages: Vec<Message>,
    pub retrieval: Option<Object>,
    /// For the application to hold its answer against, since it calls the model itself.
    pub minimum_action: Option<Floor>,
    pub assembled_hash: ShortHash,
    pub fragments: Vec<String>,
    pub losses: Vec<Loss>,
    pub input_tokens: usize,
    pub over_budget: bool,
    /// The system text is longer than the bundle's `warn-system-chars`.
    pub budget_warning: bool,
    pub unused_variables: Vec<String>,
}

impl Preview {
    pub fn new(bundle: &Bundle, prepared: &Prepared<'_>) -> Self {
        let model = bundle.model().model.as_ref();
        let event = prepared.assembled().event();
        Self {
            prompt_key: bundle.key().clone(),
            prompt_version: bundle.version().clone(),
            bundle_hash: bundle.hash(),
            provider: model.map(|model| model.provider.clone()),
            model: model.map(|model| model.id.clone()),
            parameters: bundle.openai_parameters(),
            messages: prepared.messages(),
            minimum_action: prepared.floor.clone(),
            retrieval: bundle.retrieval().cloned(),
            assembled_hash: event.assembled_hash,
            fragments: event.fragments_used.clone(),
            losses: prepared.losses(),
            input_tokens: prepared.input_tokens,
            over_budget: prepared.over_budget,
            budget_warning: prepared.assembled().budget_warning(),
            unused_variables: prepared.unused_variables.clone(),
        }
    }
}
