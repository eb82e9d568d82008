//! The questions that can be asked of the registry.

use domain::access::{Permission, Principal, Reach};
use domain::inspection::Verdict;
use domain::release::{
    self, BoardRow, Entry, LiveAt, PromptState, ReleaseDetail, ReleaseRow, VersionQuery,
};
use domain::{PromptKey, Scope, Timestamp};
use engine::input::null_as_default;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Releases;
use crate::platform::settings::SelectorKind;
use crate::platform::{Error, Result};
use crate::store::{self, HistoryQuery, Tx, history};

/// What is left out means all.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct BoardQuery {
    pub registry_scope: Option<Scope>,
    pub prompt_key: Option<PromptKey>,
    /// The `next` of the page before. A page holds the rows of 50 prompts.
    pub after: Option<PromptKey>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReleasePage {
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
    pub at: Option<Timestamp>,
}

impl Releases {
    pub async fn board(&self, by: &Principal, asked: &BoardQuery) -> Result<Board> {
        let (keys, next) = self.page_of(by, asked).await?;
        let bundles = self.board_rows(by, &keys, asked.registry_scope.as_ref()).await?;
        let gate_bypassed = self.settings.selector == SelectorKind::Configuration;
        Ok(Board { bundles, next, gate_bypassed })
    }

    /// In the order of the keys.
    pub async fn board_rows(
        &self,
        by: &Principal,
        keys: &[PromptKey],
        scope: Option<&Scope>,
    ) -> Result<Vec<BoardRow>> {
        keys.iter().try_for_each(|key| by.require_sight(key))?;
        let mut tx = self.database.read().await?;
        let mut rows = self.rows_of_each(&mut tx, keys, |prompt| prompt.board(scope)).await?;
        let only = keys.first().filter(|_| keys.len() == 1);
        let faulty =
            store::overview::faulty(&mut tx, self.clock.now(), only, &Reach::Everything).await?;
        for found in faulty.iter().filter(|it| it.verdict == Verdict::Fail) {
            let is_own = |row: &&mut BoardRow| {
                row.prompt_key == found.key && row.bundle_version == found.version
            };
            rows.iter_mut()
                .filter(is_own)
                .for_each(|row| row.heed_failed_inspections(found.packages));
        }
        for (_, shipment) in store::shipments::running(&mut tx).await? {
            rows.iter_mut().for_each(|row| row.heed_shipment(&shipment.request));
        }
        Ok(rows)
    }

    pub async fn releases(&self, by: &Principal, asked: &BoardQuery) -> Result<ReleasePage> {
        let (keys, next) = self.page_of(by, asked).await?;
        let rows = |prompt: &PromptState| prompt.release_rows(asked.registry_scope.as_ref());
        let releases = self.rows_of_each(&mut self.database.read().await?, &keys, rows).await?;
        Ok(ReleasePage { releases, next })
    }

    async fn page_of(
        &self,
        by: &Principal,
        asked: &BoardQuery,
    ) -> Result<(Vec<PromptKey>, Option<PromptKey>)> {
        self.snapshots.page_of_keys(by, asked.prompt_key.as_ref(), asked.after.as_ref()).await
    }

    async fn rows_of_each<T>(
        &self,
        tx: &mut Tx,
        keys: &[PromptKey],
        rows: impl Fn(&PromptState) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for key in keys {
            all.extend(rows(&self.prompts.load(tx, key).await?));
        }
        Ok(all)
    }

    pub async fn release_detail(
        &self,
        by: &Principal,
        asked: &VersionQuery,
    ) -> Result<ReleaseDetail> {
        by.require_sight(&asked.prompt_key)?;
        self.settings.require_scope(&asked.registry_scope)?;
        let mut tx = self.database.read().await?;
        let prompt = self.prompts.load(&mut tx, &asked.prompt_key).await?;
        let rollbacks =
            store::rollbacks::latest(&mut tx, &asked.prompt_key, &asked.registry_scope).await?;
        Ok(prompt.detail(&asked.registry_scope, &asked.prompt_version, rollbacks)?)
    }

    pub async fn history(&self, by: &Principal, asked: &HistoryQuery) -> Result<HistoryPage> {
        by.authorize(Permission::Read, asked.prompt_key.as_ref(), None)?;
        let mut tx = self.database.read().await?;
        let (entries, next) = history::page(&mut tx, asked, &by.reach(Permission::Read)).await?;
        if let Some(key) = asked.prompt_key.as_ref().filter(|_| entries.is_empty()) {
            store::releases::require(&mut tx, key).await?;
        }
        Ok(HistoryPage { entries, next })
    }

    pub async fn live_at(&self, by: &Principal, asked: &LiveQuery) -> Result<LiveAt> {
        let key = &asked.prompt_key;
        by.require_sight(key)?;
        let entries = history::of_key(&mut self.database.read().await?, key).await?;
        if entries.is_empty() {
            return Err(Error::unknown_key(key));
        }
        let at = asked.at.unwrap_or_else(|| self.clock.now());
        Ok(release::live_at(key, &entries, &asked.registry_scope, at))
    }
}
