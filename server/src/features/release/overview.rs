//! What a prompt's page is about: the live version, and those on their way to take its place.

use std::sync::Arc;

use domain::access::Principal;
use domain::release::{NextStep, ReleaseDetail};
use domain::{PromptKey, Scope, Version};
use engine::bundle::Bundle;
use engine::registry::{Release, State};

use super::Releases;
use crate::platform::Result;

pub struct PromptOverview {
    pub archived: bool,
    /// It may be inherited from the global scope.
    pub live: Option<(Release, Option<Arc<Bundle>>)>,
    /// The version that an emergency stop would take out, if there is a way back from it.
    pub stoppable: Option<Version>,
    /// The canary, the shadow, and the newest version if it is newer than all that serve.
    pub candidates: Vec<(ReleaseDetail, NextStep)>,
    /// Newest first.
    pub versions: Vec<Version>,
    pub scopes: Vec<Scope>,
}

impl Releases {
    pub async fn overview(
        &self,
        by: &Principal,
        key: &PromptKey,
        scope: &Scope,
    ) -> Result<PromptOverview> {
        by.require_sight(key)?;
        self.settings.require_scope(scope)?;
        let prompt = self.prompts.load(&mut self.database.read().await?, key).await?;
        let registry = &prompt.registry;
        let live = registry.serving(scope).active;
        let staged = [State::Canary, State::Shadow].map(|state| registry.holder(scope, state));
        let is_waiting = |it: &&Version| {
            registry.state(scope, it) == State::Available
                && registry.serving_as(scope, it).is_none()
        };
        let newest = prompt.bundles.keys().last().filter(is_waiting);
        let mut candidates = Vec::new();
        for version in staged.into_iter().flatten().map(|it| &it.version).chain(newest) {
            let step = prompt.next_step(scope, version, prompt.first_share())?;
            candidates.push((prompt.detail(scope, version, Vec::new())?, step));
        }

        let bundle = |it: &Release| prompt.bundles.get(&it.version)?.bundle().cloned();
        Ok(PromptOverview {
            archived: registry.archived,
            live: live.map(|release| (release.clone(), bundle(release))),
            stoppable: prompt.stoppable(scope).cloned(),
            candidates,
            versions: prompt.bundles.keys().rev().cloned().collect(),
            scopes: registry.scopes().into_iter().cloned().collect(),
        })
    }
}
