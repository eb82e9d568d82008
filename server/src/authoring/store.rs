use domain::PromptKey;

use super::Draft;
use crate::store::{Tx, sql, to_body};
use crate::{Error, Result};

pub(super) async fn get(tx: &mut Tx, id: &str) -> Result<Draft> {
    let found = sql("SELECT body FROM drafts WHERE draft_id = $1").bind(id).body(tx).await?;
    let gone = "there is no such draft; it may have been saved as a version, or discarded";
    found.ok_or_else(|| Error::not_found("UNKNOWN_DRAFT", gone))
}

pub(super) async fn latest(tx: &mut Tx, key: Option<&PromptKey>) -> Result<Vec<Draft>> {
    let query = sql("SELECT body FROM drafts WHERE TRUE").and("prompt_key =", key);
    query.then(" ORDER BY updated_at DESC, draft_id LIMIT 100").bodies(tx).await
}

pub(super) async fn put(tx: &mut Tx, draft: &Draft) -> Result<()> {
    let upsert =
        sql("INSERT INTO drafts (draft_id, prompt_key, updated_at, body) VALUES ($1, $2, $3, $4)
         ON CONFLICT (draft_id) DO UPDATE SET updated_at = $3, body = $4");
    let upsert =
        upsert.bind(draft.draft_id.as_str()).bind(&draft.prompt_key).bind(draft.updated_at);
    upsert.bind(to_body(draft)?).execute(tx).await.map(drop)
}

/// Only at that revision.
pub(super) async fn remove(tx: &mut Tx, draft: &Draft) -> Result<()> {
    let delete = sql("DELETE FROM drafts WHERE draft_id = $1 AND body = $2");
    delete.bind(draft.draft_id.as_str()).bind(to_body(draft)?).execute(tx).await.map(drop)
}
