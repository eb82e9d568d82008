//! The snippets that the server knows from bundles, and what uses each.

use domain::access::{Permission, Principal};
use domain::{PromptKey, Scope, ShortHash, Version};
use engine::prompt::SnippetPath;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Authoring;
use crate::platform::Result;
use crate::store;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Snippet {
    /// Below `prompts/`.
    pub path: SnippetPath,
    /// This and the hash are of the last version that was registered with it.
    pub text: String,
    pub hash: ShortHash,
    /// The versions that serve, and each prompt's newest.
    pub used_by: Vec<SnippetUse>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct SnippetUse {
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
    /// Of its own copy.
    pub hash: ShortHash,
    /// Where it is ACTIVE or a CANARY.
    pub live_in: Vec<Scope>,
}

impl Authoring {
    pub async fn snippets(&self, by: &Principal) -> Result<Vec<Snippet>> {
        let snapshot = self.snapshots.fresh_snapshot().await?;
        let (mut tx, mut all) = (self.database.read().await?, Vec::new());
        let uses = store::snippets::uses(&mut tx, &by.reach(Permission::Follow)).await?;
        let if_current = |it: &store::snippets::StoredUse| {
            let deployment =
                snapshot.deployments.get(&it.key).filter(|it| !it.registry.archived)?;
            let releases = deployment.registry.releases.iter();
            let live = releases.filter(|row| row.version == it.version && row.state.serves());
            let live_in: Vec<Scope> = live.map(|row| row.scope.clone()).collect();
            (!live_in.is_empty() || deployment.versions.last() == Some(&it.version)).then(|| {
                SnippetUse {
                    prompt_key: it.key.clone(),
                    prompt_version: it.version.clone(),
                    hash: it.hash,
                    live_in,
                }
            })
        };
        for uses in uses.chunk_by(|a, b| a.path == b.path) {
            let last = &uses[0];
            let registered = store::bundles::one(&mut tx, &last.key, &last.version).await?;
            let bundle = registered.as_ref().and_then(|it| it.bundle());
            let Some(text) = bundle.and_then(|it| it.snippets().get(&last.path)).cloned() else {
                continue;
            };
            let mut used_by: Vec<SnippetUse> = uses.iter().filter_map(if_current).collect();
            used_by.sort_by(|a, b| a.prompt_key.cmp(&b.prompt_key));
            all.push(Snippet { path: last.path.clone(), text, hash: last.hash, used_by });
        }
        Ok(all)
    }
}
