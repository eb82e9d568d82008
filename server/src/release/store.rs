use std::collections::BTreeMap;

use domain::release::{Registry, Release, State};
use domain::{PromptKey, Timestamp};
use sqlx::FromRow;

use crate::Result;
use crate::store::{Tx, from_body, parsed, sql, to_body};

#[derive(FromRow)]
struct PromptRow {
    prompt_key: String,
    archived: bool,
    baseline_hash: Option<String>,
    lineages: String,
}

#[derive(FromRow)]
struct ReleaseRow {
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

pub async fn registry(tx: &mut Tx, key: &PromptKey) -> Result<Option<Registry>> {
    let prompts = sql("SELECT * FROM prompts WHERE prompt_key = $1").bind(key).all(tx).await?;
    let releases = sql("SELECT * FROM releases WHERE prompt_key = $1").bind(key).all(tx).await?;
    Ok(assemble(prompts, releases)?.pop())
}

pub async fn changed_since(tx: &mut Tx, revision: i64) -> Result<Vec<Registry>> {
    let prompts = sql("SELECT * FROM prompts WHERE revision > $1").bind(revision).all(tx).await?;
    let query =
        sql("SELECT releases.* FROM releases JOIN prompts USING (prompt_key) WHERE revision > $1");
    assemble(prompts, query.bind(revision).all(tx).await?)
}

fn assemble(prompts: Vec<PromptRow>, releases: Vec<ReleaseRow>) -> Result<Vec<Registry>> {
    let mut by_key: BTreeMap<String, Vec<Release>> = BTreeMap::new();
    for row in releases {
        by_key.entry(row.prompt_key).or_default().push(Release {
            scope: parsed(&row.scope)?,
            version: parsed(&row.version)?,
            state: parsed(&row.state)?,
            canary: row.canary.as_deref().map(from_body).transpose()?,
            shadow: from_body(&row.shadow)?,
            stops: row.stops.try_into().unwrap_or(u32::MAX),
            decision: row.decision.as_deref().map(from_body).transpose()?,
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
    .bind(&after.key)
    .bind(after.archived)
    .bind(after.baseline)
    .bind(to_body(&after.lineages)?)
    .bind(revision)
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
        .bind(&after.key)
        .bind(&release.scope)
        .bind(&release.version)
        .bind(release.state.to_string())
        .bind(release.canary.as_ref().map(to_body).transpose()?)
        .bind(i64::from(release.stops))
        .bind(release.decision.as_ref().map(to_body).transpose()?)
        .bind(release.updated_at)
        .bind(to_body(&release.shadow)?)
        .execute(tx)
        .await?;
    }
    crate::rollout::store::follow(tx, after).await
}
