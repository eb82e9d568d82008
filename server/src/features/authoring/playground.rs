//! Chooses what to try. A playground call moves no traffic and is not sealed.

use std::sync::Arc;

use domain::access::Principal;
use domain::{PromptKey, Scope, Version};
use engine::bundle::Bundle;
use engine::input::{blank_as_none, null_as_default};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Authoring;
use crate::platform::{Error, Result};
use crate::store;

/// A draft, or else a version, or else what is live in the scope.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub prompt_key: PromptKey,
    #[serde(
        default,
        deserialize_with = "null_as_default",
        skip_serializing_if = "Scope::is_global"
    )]
    pub registry_scope: Scope,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub draft_id: Option<String>,
    #[serde(default, deserialize_with = "blank_as_none")]
    pub prompt_version: Option<Version>,
}

impl Candidate {
    pub fn live(&self) -> Self {
        Self { draft_id: None, prompt_version: None, ..self.clone() }
    }
}

impl Authoring {
    pub async fn candidate(&self, by: &Principal, asked: &Candidate) -> Result<Arc<Bundle>> {
        let key = &asked.prompt_key;
        by.require_sight(key)?;
        match (&asked.draft_id, &asked.prompt_version) {
            (Some(id), _) => match self.draft(by, id).await? {
                draft if draft.prompt_key == *key => self.bundle_of(by, &draft).await.map(Arc::new),
                _ => Err(Error::invalid(format!("draftId: this is no draft of {key}"))),
            },
            (None, Some(version)) => self.prompts.runnable_bundle(key, version).await,
            (None, None) => {
                let registry =
                    store::releases::registry(&mut self.database.read().await?, key).await?;
                let live =
                    registry.as_ref().and_then(|it| it.serving(&asked.registry_scope).active);
                let none = || Error::not_found("NO_ACTIVE_RELEASE", "no version is live yet");
                self.prompts.runnable_bundle(key, &live.ok_or_else(none)?.version).await
            }
        }
    }
}
