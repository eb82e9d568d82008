use domain::access::Reach;
use domain::{PromptKey, Timestamp, Version};
use engine::authoring::DraftText;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::{sql, to_private_body};
use crate::platform::{Error, Result};

pub(crate) async fn get(tx: &mut Tx, id: &str) -> Result<Draft> {
    let found = sql("SELECT body FROM drafts WHERE draft_id = $1").bind(id).body(tx).await?;
    let gone = "there is no such draft; it may have been saved as a version, or discarded";
    found.ok_or_else(|| Error::not_found("UNKNOWN_DRAFT", gone))
}

pub(crate) async fn latest(
    tx: &mut Tx,
    key: Option<&PromptKey>,
    reach: &Reach,
) -> Result<Vec<Draft>> {
    let query = sql("SELECT body FROM drafts WHERE TRUE").and("prompt_key =", key);
    query.within(reach).then(" ORDER BY updated_at DESC, draft_id LIMIT 100").bodies(tx).await
}

pub(crate) async fn put(tx: &mut Tx, draft: &Draft) -> Result<()> {
    let upsert =
        sql("INSERT INTO drafts (draft_id, prompt_key, updated_at, body) VALUES ($1, $2, $3, $4)
         ON CONFLICT (draft_id) DO UPDATE SET updated_at = $3, body = $4");
    let upsert = upsert.with((draft.draft_id.as_str(), &draft.prompt_key, draft.updated_at));
    upsert.bind(to_private_body(draft)?).run(tx).await
}

/// Only at that revision.
pub(crate) async fn remove(tx: &mut Tx, draft: &Draft) -> Result<()> {
    let stored = sql("SELECT body FROM drafts WHERE draft_id = $1").bind(draft.draft_id.as_str());
    if stored.body::<Draft>(tx).await?.is_some_and(|it| it.last.revision == draft.last.revision) {
        sql("DELETE FROM drafts WHERE draft_id = $1").bind(draft.draft_id.as_str()).run(tx).await?;
    }
    Ok(())
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Draft {
    pub format: u32,
    pub draft_id: String,
    pub prompt_key: PromptKey,
    /// The version that it started from, whose skills and axes it keeps.
    pub parent: Option<Version>,
    pub updated_by: String,
    pub updated_at: Timestamp,
    #[serde(flatten)]
    pub last: DraftEdit,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct DraftEdit {
    /// The one that was read. A saved draft has the next.
    pub revision: u64,
    /// Names one open editor, whose saves may follow each other without a read in between.
    #[serde(default)]
    pub writer: String,
    #[serde(rename = "manuscript")]
    pub text: DraftText,
    /// Variables for the preview, as YAML or JSON.
    #[serde(default)]
    pub sample: String,
}
