use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Canary, Share, State};
use crate::{Digest, PromptKey, Scope, Timestamp, Version};

/// The releases of one prompt key, in every scope.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Registry {
    pub key: PromptKey,
    pub archived: bool,
    /// The hash of the key's very first ACTIVE version, the one that needed no evidence.
    pub baseline: Option<Digest>,
    pub releases: Vec<Release>,
    /// For each scope that has an ACTIVE release of its own.
    pub lineages: BTreeMap<Scope, Lineage>,
}

/// One version in one scope.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub scope: Scope,
    pub version: Version,
    pub state: State,
    /// Set exactly while the state is CANARY.
    pub canary: Option<Canary>,
    /// Has its defaults unless the state is SHADOW.
    pub shadow: ShadowLimits,
    /// How often the version was stopped here. A pin made before the latest stop holds no longer.
    pub stops: u32,
    pub decision: Option<Decision>,
    pub updated_at: Timestamp,
}

/// Who gave a release its state, and why.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Decision {
    pub reference: String,
    pub actor: String,
    pub reason: String,
    /// The evaluation that the gate read.
    pub evaluation: Option<String>,
}

/// The versions that have been ACTIVE for a scope, the inherited ones included.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    pub served: BTreeSet<Version>,
    /// Ends in the ACTIVE version. A rollback shortens it, so that a second one goes further
    /// back and never returns to what the first one took out.
    pub line: Vec<Version>,
}

/// The releases that answer a scope's requests.
#[derive(Debug, Clone, Copy)]
pub struct Serving<'a> {
    pub active: Option<&'a Release>,
    pub canary: Option<&'a Release>,
}

impl Release {
    pub fn available(scope: Scope, version: Version, at: Timestamp) -> Self {
        Self {
            scope,
            version,
            state: State::Available,
            canary: None,
            shadow: ShadowLimits::default(),
            stops: 0,
            decision: None,
            updated_at: at,
        }
    }
}

impl Registry {
    pub fn new(key: PromptKey) -> Self {
        Self {
            key,
            archived: false,
            baseline: None,
            releases: Vec::new(),
            lineages: BTreeMap::new(),
        }
    }

    pub fn release(&self, scope: &Scope, version: &Version) -> Option<&Release> {
        self.releases.iter().find(|release| release.scope == *scope && release.version == *version)
    }

    /// A version is AVAILABLE in a scope until its first transition there.
    pub fn state(&self, scope: &Scope, version: &Version) -> State {
        self.release(scope, version).map_or(State::Available, |release| release.state)
    }

    /// The scope's own release in a state that only one version can hold.
    pub fn holder(&self, scope: &Scope, state: State) -> Option<&Release> {
        self.releases.iter().find(|release| release.state == state && release.scope == *scope)
    }

    pub fn scopes(&self) -> BTreeSet<&Scope> {
        self.releases.iter().map(|release| &release.scope).collect()
    }

    /// A scope follows the global one until it has an ACTIVE release of its own. That includes
    /// the global canary, unless the scope runs its own or has taken that version out.
    pub fn serving(&self, scope: &Scope) -> Serving<'_> {
        let own_canary = self.holder(scope, State::Canary);
        if let Some(active) = self.holder(scope, State::Active) {
            return Serving { active: Some(active), canary: own_canary };
        }
        let global = Scope::global();
        let active = self.holder(&global, State::Active);
        let inherited_canary = || {
            self.holder(&global, State::Canary)
                .filter(|canary| !self.has_taken_out(scope, &canary.version))
        };
        let canary = own_canary.or_else(inherited_canary);
        Serving { active, canary: canary.filter(|c| active.is_none_or(|a| a.version != c.version)) }
    }

    /// The release as which a version answers a scope's requests, if it does.
    pub fn serving_as(&self, scope: &Scope, version: &Version) -> Option<&Release> {
        let Serving { active, canary } = self.serving(scope);
        active.into_iter().chain(canary).find(|release| release.version == *version)
    }

    pub fn has_taken_out(&self, scope: &Scope, version: &Version) -> bool {
        matches!(self.state(scope, version), State::Deprecated | State::Retired)
    }

    /// The scopes that would inherit a version which they have stopped or retired.
    pub fn followers_against(&self, version: &Version) -> Vec<Scope> {
        let live = self.holder(&Scope::global(), State::Active).map(|live| &live.version);
        let objects = |scope: &&Scope| {
            self.holder(scope, State::Active).is_none()
                && self.has_taken_out(scope, version)
                && live.is_some_and(|live| self.state(scope, live) != State::Retired)
        };
        self.scopes().into_iter().filter(objects).cloned().collect()
    }

    /// The ACTIVE releases of the scopes that no move in the global one reaches.
    pub fn apart(&self) -> impl Iterator<Item = &Release> {
        self.releases.iter().filter(|it| it.state == State::Active && !it.scope.is_global())
    }

    pub fn lineage(&self, scope: &Scope) -> Option<&Lineage> {
        self.lineages.get(scope).or_else(|| self.lineages.get(&Scope::global()))
    }

    pub fn has_served(&self, scope: &Scope, version: &Version) -> bool {
        self.lineage(scope).is_some_and(|lineage| lineage.served.contains(version))
    }

    /// The version that was ACTIVE before the present one.
    pub fn previous_active(&self, scope: &Scope) -> Option<&Version> {
        self.lineage(scope)?.line.iter().rev().nth(1)
    }

    /// Changes whenever the version is stopped for this scope.
    pub fn stops(&self, scope: &Scope, version: &Version) -> u32 {
        let here = |release: &&Release| {
            release.version == *version && (release.scope == *scope || release.scope.is_global())
        };
        self.releases.iter().filter(here).map(|release| release.stops).sum()
    }

    pub fn release_mut(&mut self, scope: &Scope, version: &Version, at: Timestamp) -> &mut Release {
        let found = self.releases.iter().position(|r| r.scope == *scope && r.version == *version);
        let index = found.unwrap_or_else(|| {
            self.releases.push(Release::available(scope.clone(), version.clone(), at));
            self.releases.len() - 1
        });
        &mut self.releases[index]
    }

    /// Notes that `version` is now the scope's ACTIVE one.
    pub fn extend_lineage(&mut self, scope: &Scope, version: &Version, rolling_back: bool) {
        let mut lineage = self.lineage(scope).cloned().unwrap_or_default();
        match lineage.line.iter().position(|earlier| earlier == version) {
            Some(index) if rolling_back => lineage.line.truncate(index),
            Some(index) => drop(lineage.line.remove(index)),
            // The version taken out stays only if there would be no other way back.
            None if rolling_back && lineage.line.len() > 1 => drop(lineage.line.pop()),
            None => {}
        }
        lineage.line.push(version.clone());
        lineage.served.insert(version.clone());
        self.lineages.insert(scope.clone(), lineage);
    }
}

/// A release's own limits. What is None is left to the settings.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ShadowLimits {
    pub sample_percent: Option<Share>,
    pub daily_call_cap: Option<u32>,
}

impl Registry {
    /// The scope's own shadow or, while it follows the global scope, that one's.
    pub fn shadow(&self, scope: &Scope) -> Option<&Release> {
        let inherited = || {
            let follows = self.holder(scope, State::Active).is_none();
            let global = self.holder(&Scope::global(), State::Shadow);
            global.filter(|shadow| follows && !self.has_taken_out(scope, &shadow.version))
        };
        self.holder(scope, State::Shadow).or_else(inherited)
    }
}

impl std::fmt::Display for ShadowLimits {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let share =
            self.sample_percent.map_or("the default share".to_owned(), |share| share.to_string());
        let cap = self
            .daily_call_cap
            .map_or("the default cap".to_owned(), |cap| format!("{cap} calls a day"));
        write!(f, "{share}, up to {cap}")
    }
}
