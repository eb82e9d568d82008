//! The versions that the editor and the playground offer.

use domain::PromptKey;
use engine::bundle::Manifest;
use server::Result;

use crate::page::Page;

/// Newest first. A draft may be of a prompt that has none yet.
pub async fn versions_of(page: &Page, key: &PromptKey) -> Result<Vec<Manifest>> {
    let prompt = page.node.authoring.prompt(page.viewer()?, key).await;
    Ok(prompt.map(|it| it.versions).unwrap_or_default())
}
