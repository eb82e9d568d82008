//! The questions that can be asked of the registry.

use std::ops::Bound::{Excluded, Unbounded};

use domain::input::{blank_as_none, null_as_default};
use domain::release::{self, BoardRow, Dossier, Entry, LiveAt, ReleaseDetail, ReleaseRow};
use domain::{PromptKey, Scope, Timestamp, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{history, rollbacks, store};
use crate::settings::SelectorKind;
use crate::{Error, Result, Services};

const DEFAULT_PAGE: usize = 50;
const LARGEST_PAGE: usize = 200;

/// What is left out means all.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BoardQuery {
    #[serde(deserialize_with = "blank_as_none")]
    pub registry_scope: Option<Scope>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    /// The `next` of the page before. A page holds the rows of 50 prompts.
    #[serde(deserialize_with = "blank_as_none")]
    pub after: Option<PromptKey>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Releases {
    pub releases: Vec<ReleaseRow>,
    /// Left out on the last page, which then has just the fields that Contexa gives.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next: Option<PromptKey>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Board {
    pub bundles: Vec<BoardRow>,
    /// None on the last page.
    pub next: Option<PromptKey>,
    /// True under `selector: configuration`, where the settings decide what serves.
    pub gate_bypassed: bool,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct VersionQuery {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    pub prompt_version: Version,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct HistoryQuery {
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_key: Option<PromptKey>,
    #[serde(deserialize_with = "blank_as_none")]
    pub registry_scope: Option<Scope>,
    #[serde(deserialize_with = "blank_as_none")]
    pub prompt_version: Option<Version>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub size: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct HistoryPage {
    pub entries: Vec<Entry>,
    /// None on the last page.
    pub next: Option<i64>,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LiveQuery {
    #[serde(default, deserialize_with = "null_as_default")]
    pub registry_scope: Scope,
    pub prompt_key: PromptKey,
    /// None means now.
    #[serde(default, deserialize_with = "blank_as_none")]
    pub at: Option<Timestamp>,
}

impl Services {
    pub async fn prompt_keys(&self) -> Result<Vec<PromptKey>> {
        Ok(self.fresh_snapshot().await?.deployments.keys().cloned().collect())
    }

    /// The one key that was asked for, or those after a key and where the next page starts.
    pub(crate) async fn page_of_keys(
        &self,
        only: Option<&PromptKey>,
        after: Option<&PromptKey>,
    ) -> Result<(Vec<PromptKey>, Option<PromptKey>)> {
        if let Some(key) = only {
            return Ok((vec![key.clone()], None));
        }
        let snapshot = self.fresh_snapshot().await?;
        let later = snapshot.deployments.range((after.map_or(Unbounded, Excluded), Unbounded));
        let mut keys: Vec<_> = later.take(DEFAULT_PAGE + 1).map(|(key, _)| key.clone()).collect();
        let next = (keys.len() > DEFAULT_PAGE).then(|| keys[DEFAULT_PAGE - 1].clone());
        keys.truncate(DEFAULT_PAGE);
        Ok((keys, next))
    }

    pub async fn board(&self, asked: &BoardQuery) -> Result<Board> {
        let (bundles, next) = self.rows_of_each_key(asked, Dossier::board).await?;
        Ok(Board {
            bundles,
            next,
            gate_bypassed: self.settings.selector == SelectorKind::Configuration,
        })
    }

    pub async fn releases(&self, asked: &BoardQuery) -> Result<Releases> {
        let (releases, next) = self.rows_of_each_key(asked, Dossier::release_rows).await?;
        Ok(Releases { releases, next })
    }

    async fn rows_of_each_key<T>(
        &self,
        asked: &BoardQuery,
        rows: fn(&Dossier, Option<&Scope>) -> Vec<T>,
    ) -> Result<(Vec<T>, Option<PromptKey>)> {
        let (keys, next) =
            self.page_of_keys(asked.prompt_key.as_ref(), asked.after.as_ref()).await?;
        let mut tx = self.database.read().await?;
        let mut all = Vec::new();
        for key in keys {
            all.extend(rows(&self.dossier(&mut tx, &key).await?, asked.registry_scope.as_ref()));
        }
        Ok((all, next))
    }

    pub async fn release_detail(&self, asked: &VersionQuery) -> Result<ReleaseDetail> {
        let mut tx = self.database.read().await?;
        let dossier = self.dossier(&mut tx, &asked.prompt_key).await?;
        let rollbacks =
            rollbacks::latest(&mut tx, &asked.prompt_key, &asked.registry_scope).await?;
        Ok(dossier.detail(&asked.registry_scope, &asked.prompt_version, rollbacks)?)
    }

    pub async fn history(&self, asked: &HistoryQuery) -> Result<HistoryPage> {
        let size = asked.size.unwrap_or(DEFAULT_PAGE).clamp(1, LARGEST_PAGE);
        let mut tx = self.database.read().await?;
        let mut rows = history::page(&mut tx, asked, size + 1).await?;
        if let Some(key) = asked.prompt_key.as_ref().filter(|_| rows.is_empty()) {
            store::registry(&mut tx, key).await?.ok_or_else(|| Error::unknown_key(key))?;
        }
        let next = (rows.len() > size).then(|| rows[size - 1].0);
        rows.truncate(size);
        Ok(HistoryPage { entries: rows.into_iter().map(|(_, entry)| entry).collect(), next })
    }

    pub async fn live_at(&self, asked: &LiveQuery) -> Result<LiveAt> {
        let key = &asked.prompt_key;
        let entries = history::of_key(&mut self.database.read().await?, key).await?;
        if entries.is_empty() {
            return Err(Error::unknown_key(key));
        }
        Ok(release::live_at(
            key,
            &entries,
            &asked.registry_scope,
            asked.at.unwrap_or_else(|| self.now()),
        ))
    }
}
