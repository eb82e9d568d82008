use std::collections::BTreeMap;

use domain::{PromptKey, Scope, Timestamp};
use engine::registry::{Registry, Release, State};

use super::database::Tx;
use super::query::{from_body, parsed, private, row, sql, to_body};
use crate::platform::{Error, Result};

row! {
    struct PromptRow {
        prompt_key: String,
        archived: bool,
        baseline_hash: Option<String>,
        lineages: String,
    }
}

row! {
    struct StoredRelease {
        prompt_key: String,
        scope: String,
        version: String,
        state: String,
        canary: Option<String>,
        shadow: String,
        stops: i64,
        decision: Option<String>,
        updated_at: i64,
    }
}

pub async fn registry(tx: &mut Tx, key: &PromptKey) -> Result<Option<Registry>> {
    let prompts = sql("SELECT * FROM prompts WHERE prompt_key = $1").bind(key).all(tx).await?;
    let releases = sql("SELECT * FROM releases WHERE prompt_key = $1").bind(key).all(tx).await?;
    Ok(assemble(tx, prompts, releases)?.pop())
}

pub async fn require(tx: &mut Tx, key: &PromptKey) -> Result<Registry> {
    registry(tx, key).await?.ok_or_else(|| Error::unknown_key(key))
}

pub async fn changed_since(tx: &mut Tx, revision: i64) -> Result<Vec<Registry>> {
    let prompts = sql("SELECT * FROM prompts WHERE revision > $1").bind(revision).all(tx).await?;
    let query =
        sql("SELECT releases.* FROM releases JOIN prompts USING (prompt_key) WHERE revision > $1");
    let releases = query.bind(revision).all(tx).await?;
    assemble(tx, prompts, releases)
}

fn assemble(
    tx: &Tx,
    prompts: Vec<PromptRow>,
    releases: Vec<StoredRelease>,
) -> Result<Vec<Registry>> {
    let mut by_key: BTreeMap<String, Vec<Release>> = BTreeMap::new();
    for row in releases {
        by_key.entry(row.prompt_key).or_default().push(Release {
            scope: parsed(&row.scope)?,
            version: parsed(&row.version)?,
            state: parsed(&row.state)?,
            canary: row.canary.as_deref().map(|it| tx.body(it)).transpose()?,
            shadow: from_body(&row.shadow)?,
            stops: row.stops.try_into().unwrap_or(u32::MAX),
            decision: row.decision.as_deref().map(|it| tx.body(it)).transpose()?,
            updated_at: Timestamp::from_micros(row.updated_at),
        });
    }
    let registry = |row: PromptRow| {
        Ok(Registry {
            key: parsed(&row.prompt_key)?,
            archived: row.archived,
            baseline: row.baseline_hash.as_deref().map(parsed).transpose()?,
            releases: by_key.remove(&row.prompt_key).unwrap_or_default(),
            lineages: from_body(&row.lineages)?,
        })
    };
    prompts.into_iter().map(registry).collect()
}

/// Writes what differs, and marks the key for every node to load again.
pub async fn save(tx: &mut Tx, before: &Registry, after: &Registry) -> Result<()> {
    let revision = tx.announce().await?;
    sql("INSERT INTO prompts (prompt_key, archived, baseline_hash, lineages, revision) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (prompt_key) DO UPDATE SET archived = $2, baseline_hash = $3, lineages = $4, revision = $5")
        .with((&after.key, after.archived, after.baseline, to_body(&after.lineages)?, revision))
    .execute(tx)
    .await?;

    let mut changed: Vec<&Release> = after
        .releases
        .iter()
        .filter(|&release| before.release(&release.scope, &release.version) != Some(release))
        .collect();
    // The unique index is checked row by row, so the old ACTIVE must leave before the new one comes.
    changed.sort_by_key(|release| release.state == State::Active);
    for release in changed {
        sql("INSERT INTO releases (prompt_key, scope, version, state, canary, stops, decision, updated_at, shadow)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
             ON CONFLICT (prompt_key, scope, version)
             DO UPDATE SET state = $4, canary = $5, stops = $6, decision = $7, updated_at = $8, shadow = $9")
        .with((&after.key, &release.scope, &release.version, release.state.to_string()))
        .with((private(release.canary.as_ref().map(to_body).transpose()?), i64::from(release.stops)))
        .with((private(release.decision.as_ref().map(to_body).transpose()?), release.updated_at))
        .bind(to_body(&release.shadow)?)
        .execute(tx)
        .await?;
    }
    super::rollouts::follow(tx, before, after).await
}

pub async fn add_requested(tx: &mut Tx, scope: &Scope) -> Result<()> {
    let insert = sql("INSERT INTO requested_scopes (scope) VALUES ($1) ON CONFLICT DO NOTHING");
    insert.bind(scope).run(tx).await
}

/// Whether a request or a release has named the scope.
pub async fn is_used(tx: &mut Tx, scope: &Scope) -> Result<bool> {
    let used = sql("SELECT scope FROM requested_scopes WHERE scope = $1
             UNION SELECT scope FROM releases WHERE scope = $1");
    Ok(used.bind(scope).optional::<(String,)>(tx).await?.is_some())
}
