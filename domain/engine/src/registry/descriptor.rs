use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Release, State};
use crate::bundle::{FORMAT, RENDERER, Registered};
use crate::{Digest, PromptKey, Scope, Version};

/// The governance descriptor: a bundle, where it stands, and on whose word.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Descriptor {
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    /// A key has one template, which bears its name.
    pub template_key: PromptKey,
    pub prompt_version: Version,
    pub contract_version: String,
    pub release_status: State,
    pub owner: String,
    /// The decision that gave the release its state.
    pub release_approval_reference: Option<String>,
    /// The evaluation that the gate reads for this bundle.
    pub evaluation_baseline_reference: Option<String>,
    pub rollback_prompt_version: Option<Version>,
    pub change_summary: String,
    pub supported_model_profiles: Vec<String>,
    /// The renderer, which stands where Contexa names a Java class.
    pub template_class_name: String,
    pub prompt_artifact_hash_sha256: Digest,
}

impl Descriptor {
    pub fn new(
        registered: &Registered,
        release: &Release,
        evaluation: Option<String>,
        rollback_to: Option<Version>,
    ) -> Self {
        let manifest = registered.manifest();
        Self {
            registry_scope: release.scope.clone(),
            prompt_key: manifest.prompt_key.clone(),
            template_key: manifest.prompt_key.clone(),
            prompt_version: manifest.bundle_version.clone(),
            contract_version: format!("promptgate-bundle/{FORMAT}"),
            release_status: release.state,
            owner: manifest.owner.clone().unwrap_or_else(|| manifest.author.clone()),
            release_approval_reference: release
                .decision
                .as_ref()
                .map(|made| made.reference.clone()),
            evaluation_baseline_reference: evaluation,
            rollback_prompt_version: rollback_to,
            change_summary: manifest.change_summary.clone(),
            supported_model_profiles: manifest.declared_model_profiles.clone(),
            template_class_name: format!("promptgate-renderer/{RENDERER}"),
            prompt_artifact_hash_sha256: manifest.bundle_hash,
        }
    }
}
