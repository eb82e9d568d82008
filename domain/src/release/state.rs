use std::collections::BTreeSet;

use engine::bundle::Registered;
use engine::registry::{Canary, Decision, Registry, ShadowLimits, State};
use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Action, Entry, Proposal, TrafficRecord};
use crate::evaluation::Measurements;
use crate::{InputError, PromptKey, Scope, Timestamp, Version};

/// Everything that a decision about one prompt key may rest on.
#[derive(Debug, Clone)]
pub struct PromptState {
    pub registry: Registry,
    /// In order of registration.
    pub bundles: IndexMap<Version, Registered>,
    pub measurements: Measurements,
    pub traffic: TrafficRecord,
    /// The providers that the settings name.
    pub providers: BTreeSet<String>,
    /// Where the settings let any runnable version go live at once.
    pub open_scopes: Vec<Scope>,
    /// All that ever needed a second admin, oldest first.
    pub proposals: Vec<Proposal>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{key} has no version {version}; freeze and push it first")]
pub struct UnknownVersion {
    pub key: PromptKey,
    pub version: Version,
}

/// Who acts, and when.
#[derive(Debug, Clone)]
pub struct Act {
    pub actor: String,
    pub at: Timestamp,
    /// Random and never used before. It names the act, and salts a canary that the act starts.
    pub id: String,
}

/// Why someone acted, in their own words.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Reason(String);

impl Reason {
    pub const MAX_CHARS: usize = 2000;

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Reason {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        // A browser sends each line break as two characters but counts it as one.
        let text = engine::text::unify_newlines(text.trim());
        match text.chars().count() {
            0..=Self::MAX_CHARS => Ok(Self(text.into_owned())),
            chars => Err(InputError::new(format!(
                "{chars} characters are over the limit of {}",
                Self::MAX_CHARS
            ))),
        }
    }
}

impl std::str::FromStr for Reason {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, InputError> {
        text.to_owned().try_into()
    }
}

/// What a command decided. All of it must be stored together.
#[derive(Debug, Clone)]
pub struct StateChange<T> {
    pub answer: T,
    pub registry: Registry,
    pub entries: Vec<Entry>,
    /// Those that are new or changed.
    pub proposals: Vec<Proposal>,
}

impl PromptState {
    pub fn key(&self) -> &PromptKey {
        &self.registry.key
    }

    pub fn version(&self, version: &Version) -> Result<&Registered, UnknownVersion> {
        let unknown = || UnknownVersion { key: self.key().clone(), version: version.clone() };
        self.bundles.get(version).ok_or_else(unknown)
    }

    /// Ends a whole key, or brings it back with its releases as they were.
    pub fn set_archived(&self, archived: bool, reason: &Reason, act: &Act) -> StateChange<()> {
        let action = if archived { Action::Archive } else { Action::Restore };
        let changes = archived != self.registry.archived;
        let entry = changes.then(|| Entry::new(self.key(), action, act, reason.as_str()));
        StateChange {
            answer: (),
            registry: Registry { archived, ..self.registry.clone() },
            entries: entry.into_iter().collect(),
            proposals: Vec::new(),
        }
    }
}

/// Collects the state changes of one act in one scope, with a history entry for each.
pub(super) struct ChangeSet<'a> {
    prompt: &'a PromptState,
    scope: &'a Scope,
    /// What the entries of this act have in common.
    template: Entry,
    pub registry: Registry,
    pub entries: Vec<Entry>,
}

impl<'a> ChangeSet<'a> {
    pub fn new(prompt: &'a PromptState, scope: &'a Scope, template: Entry) -> Self {
        let template = Entry { registry_scope: Some(scope.clone()), ..template };
        Self { prompt, scope, template, registry: prompt.registry.clone(), entries: Vec::new() }
    }

    /// The act goes on in another scope.
    pub fn enter(&mut self, scope: &'a Scope) {
        self.scope = scope;
        self.template.registry_scope = Some(scope.clone());
    }

    /// The entries from here on rest on this evaluation.
    pub fn cite(&mut self, evaluation: Option<String>) {
        self.template.evaluation = evaluation;
    }

    /// Records a move without making it.
    pub fn note(&mut self, version: Option<&Version>, target: State) -> &mut Entry {
        let registered = version.and_then(|version| self.prompt.bundles.get(version));
        self.entries.push_mut(Entry {
            prompt_version: version.cloned(),
            bundle_hash: registered.map(|registered| registered.manifest().bundle_hash),
            previous_release_status: version
                .map(|version| self.registry.state(self.scope, version)),
            target_release_status: Some(target),
            ..self.template.clone()
        })
    }

    pub fn set(&mut self, version: &Version, state: State, canary: Option<Canary>) -> &mut Entry {
        self.note(Some(version), state);
        let Entry { reference, actor, reason, recorded_at, evaluation, .. } = self.template.clone();
        let release = self.registry.release_mut(self.scope, version, recorded_at);
        release.state = state;
        release.canary.clone_from(&canary);
        release.decision = Some(Decision { reference, actor, reason, evaluation });
        release.shadow = ShadowLimits::default();
        release.updated_at = recorded_at;

        let last = self.entries.len() - 1;
        self.entries[last].canary = canary;
        &mut self.entries[last]
    }

    /// Ends the hold of every pin on the version.
    pub fn end_pins(&mut self, version: &Version) {
        self.registry.release_mut(self.scope, version, self.template.recorded_at).stops += 1;
    }

    pub fn finish<T>(self, answer: T) -> StateChange<T> {
        let overtaken = self.prompt.proposals.iter().filter(|it| it.is_overtaken(&self.registry));
        let proposals = overtaken.map(Proposal::lapsed).collect();
        StateChange { answer, registry: self.registry, entries: self.entries, proposals }
    }
}
