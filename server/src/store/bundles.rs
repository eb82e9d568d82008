use std::collections::HashMap;

use domain::{Digest, InputError, PromptKey, Version};
use engine::bundle::{Manifest, Registered, Upload};
use indexmap::IndexMap;

use super::database::Tx;
use super::query::{parsed, sql, to_private_body};
use crate::platform::Result;

type BundleRow = (String, String, String);

/// Every version of a key, in order of registration, each verified as it is read.
pub async fn all(tx: &mut Tx, key: &PromptKey) -> Result<IndexMap<Version, Registered>> {
    let query =
        sql("SELECT version, bundle_hash, body FROM bundles WHERE prompt_key = $1 ORDER BY number");
    let rows: Vec<BundleRow> = query.bind(key).all(tx).await?;
    Ok(rows.iter().filter_map(|row| verified(tx, key, row)).collect())
}

pub async fn one(tx: &mut Tx, key: &PromptKey, version: &Version) -> Result<Option<Registered>> {
    let query = sql(
        "SELECT version, bundle_hash, body FROM bundles WHERE prompt_key = $1 AND version = $2",
    );
    let row: Option<BundleRow> = query.with((key, version)).optional(tx).await?;
    Ok(row.and_then(|row| verified(tx, key, &row)).map(|(_, registered)| registered))
}

/// The versions of each key that changed after a revision, in order of registration.
pub async fn versions_since(
    tx: &mut Tx,
    revision: i64,
) -> Result<HashMap<PromptKey, Vec<Version>>> {
    let query = sql("SELECT prompt_key, version FROM bundles JOIN prompts USING (prompt_key)
         WHERE revision > $1 ORDER BY number");
    let mut by_key: HashMap<PromptKey, Vec<Version>> = HashMap::new();
    for (key, version) in query.bind(revision).all::<(String, String)>(tx).await? {
        by_key.entry(parsed(&key)?).or_default().push(parsed(&version)?);
    }
    Ok(by_key)
}

/// The hash under which a name was first registered.
pub async fn hash(tx: &mut Tx, key: &PromptKey, version: &Version) -> Result<Option<Digest>> {
    let query = sql("SELECT bundle_hash FROM bundles WHERE prompt_key = $1 AND version = $2");
    let hashes = query.with((key, version)).column::<String>(tx).await?;
    hashes.first().map(|hash| parsed(hash)).transpose()
}

/// A row that cannot be read at all is left out, so that the key's other versions still work.
fn verified(
    tx: &Tx,
    key: &PromptKey,
    (version, hash, body): &BundleRow,
) -> Option<(Version, Registered)> {
    let read = || -> Result<(Version, Digest, Upload)> {
        Ok((parsed(version)?, parsed(hash)?, tx.body(body)?))
    };
    let (version, hash, upload) = read()
        .inspect_err(|_| tracing::error!(%key, version, "a stored bundle is unreadable"))
        .ok()?;
    let manifest = &upload.manifest;
    let registered = if (&manifest.prompt_key, &manifest.bundle_version, manifest.bundle_hash)
        == (key, &version, hash)
    {
        upload.verify_stored()
    } else {
        // Under the row's own name, or the gate would judge a move by another version's state.
        let manifest = Manifest {
            prompt_key: key.clone(),
            bundle_version: version.clone(),
            bundle_hash: hash,
            ..upload.manifest
        };
        Registered::Damaged(
            Box::new(manifest),
            InputError::new("another bundle is stored under its name"),
        )
    };
    Some((version, registered))
}

/// Adds a version, or gives content to one of the same hash that lacks it.
pub async fn put(tx: &mut Tx, upload: &Upload) -> Result<()> {
    let manifest = &upload.manifest;
    sql("INSERT INTO bundles (prompt_key, version, number, bundle_hash, body)
         VALUES ($1, $2, (SELECT COALESCE(MAX(number), 0) + 1 FROM bundles WHERE prompt_key = $1), $3, $4)
         ON CONFLICT (prompt_key, version) DO UPDATE SET body = $4 WHERE bundles.bundle_hash = $3")
        .with((&manifest.prompt_key, &manifest.bundle_version, manifest.bundle_hash))
        .bind(to_private_body(upload)?)
    .run(tx).await
}
