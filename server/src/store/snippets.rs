//! Which versions hold which snippets. The text is in their bundles.

use domain::access::Reach;
use domain::{PromptKey, ShortHash, Version};
use engine::bundle::Bundle;
use engine::prompt::{Pin, SnippetPath};

use super::database::Tx;
use super::query::{parsed, sql};
use crate::platform::Result;

pub struct StoredUse {
    pub path: SnippetPath,
    pub key: PromptKey,
    pub version: Version,
    pub hash: ShortHash,
}

/// Hold the lock of pushes.
pub async fn note_uses(tx: &mut Tx, bundle: &Bundle) -> Result<()> {
    for (path, text) in bundle.snippets() {
        sql("INSERT INTO snippet_uses (path, prompt_key, version, hash, number)
             SELECT $1, $2, $3, $4, COUNT(*) FROM snippet_uses WHERE path = $1 ON CONFLICT DO NOTHING")
        .with((path.as_str(), bundle.key(), bundle.version(), Pin::hash_file(text)))
        .run(tx)
        .await?;
    }
    Ok(())
}

/// By path, and then the last that was registered first.
pub async fn uses(tx: &mut Tx, reach: &Reach) -> Result<Vec<StoredUse>> {
    let query = sql("SELECT path, prompt_key, version, hash FROM snippet_uses WHERE TRUE");
    let rows = query.within(reach).then(" ORDER BY path, number DESC").all(tx).await?;
    let read = |(path, key, version, hash): (String, String, String, String)| {
        Ok(StoredUse {
            path: parsed(&path)?,
            key: parsed(&key)?,
            version: parsed(&version)?,
            hash: parsed(&hash)?,
        })
    };
    rows.into_iter().map(read).collect()
}
