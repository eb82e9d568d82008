use std::collections::HashMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::{Element, ElementId, ElementState, FORMAT};
use crate::input::null_as_default;
use crate::{Digest, InputError, PromptKey, Version};

/// Stands in `rollbackTargets` for any version that has served.
pub(crate) const ANY_VERSION: &str = "*";

/// What a bundle is, in Contexa's manifest format. Unknown fields are ignored.
///
/// Only the elements are hashed. Call [`Manifest::verify`] on one that was read from anywhere.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Manifest {
    /// Missing from manifests that Contexa wrote, which are format 1.
    #[serde(default = "first_format")]
    pub format_version: u32,
    pub prompt_key: PromptKey,
    pub bundle_version: Version,
    pub bundle_hash: Digest,
    pub elements: Vec<Element>,
    pub golden_inputs: Option<GoldenInputs>,
    pub parent_version: Option<Version>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub change_summary: String,
    #[serde(default, deserialize_with = "null_as_default")]
    pub problem_ids: Vec<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub author: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub owner: Option<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub frozen_on: String,
    pub vocabulary_version: Option<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub compatible_vocabulary_versions: Vec<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub rollback_targets: Vec<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub declared_model_profiles: Vec<String>,
    #[serde(default, deserialize_with = "null_as_default")]
    pub evaluation_scenario_families: Vec<String>,
}

fn first_format() -> u32 {
    1
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct GoldenInputs {
    pub resource: String,
    pub sha256: String,
    pub case_count: usize,
    pub excluded_cases: IndexMap<String, String>,
    pub render_profiles: Vec<String>,
}

impl Manifest {
    /// Checks that every element is listed once, and that the marker and bundle hashes follow.
    pub fn verify(&self) -> Result<(), InputError> {
        if self.format_version > FORMAT {
            let found = self.format_version;
            return Err(InputError::new(format!("format {found} needs a newer promptgate")));
        }
        for id in ElementId::VARIANTS {
            let count = self.elements.iter().filter(|element| element.id == *id).count();
            if count != 1 {
                return Err(InputError::new(format!(
                    "element {id} is listed {count} times, not once"
                )));
            }
        }
        for &Element { id, state, hash, .. } in &self.elements {
            let marker = Element::marker(id, state).hash;
            if state != ElementState::Present && hash != marker {
                let message =
                    format!("element {id} is {state}, so its hash must be {marker}, not {hash}");
                return Err(InputError::new(message));
            }
        }
        match (self.bundle_hash, bundle_hash(&self.elements)) {
            (stated, computed) if stated == computed => Ok(()),
            (stated, computed) => Err(InputError::new(format!(
                "bundleHash is {stated}, but the elements hash to {computed}"
            ))),
        }
    }

    pub fn element(&self, id: ElementId) -> Option<&Element> {
        self.elements.iter().find(|element| element.id == id)
    }

    /// Checks that this is the same bundle as an earlier one of its name.
    pub fn agrees_with(&self, earlier: Digest) -> Result<(), InputError> {
        if self.bundle_hash == earlier {
            return Ok(());
        }
        Err(InputError::new(format!(
            "{} {} already has the hash {}, not {}; a version never changes, so choose a new name",
            self.prompt_key,
            self.bundle_version,
            earlier.short(),
            self.bundle_hash.short()
        )))
    }

    pub fn may_roll_back_to(&self, target: &Version) -> bool {
        self.rollback_targets.iter().any(|named| named == ANY_VERSION || named == target.as_str())
    }

    /// Whether this bundle can read data that `source` stamped with its vocabulary.
    pub fn understands(&self, source: &Self) -> bool {
        source.vocabulary_version.as_ref().is_none_or(|stamp| {
            self.vocabulary_version.as_ref() == Some(stamp)
                || self.compatible_vocabulary_versions.contains(stamp)
        })
    }

    /// Where a workspace keeps the manifest.
    pub fn path(&self) -> String {
        format!("prompt-bundles/manifests/{}/{}.json", self.prompt_key, self.bundle_version)
    }

    /// Where a workspace keeps the content.
    pub fn content_path(&self) -> String {
        format!("prompt-bundles/content/{}/{}", self.prompt_key, self.bundle_version)
    }
}

pub(crate) fn bundle_hash(elements: &[Element]) -> Digest {
    let mut elements: Vec<&Element> = elements.iter().collect();
    elements.sort_by_key(|element| element.id);
    let lines: Vec<String> = elements.iter().map(|e| format!("{}:{}\n", e.id, e.hash)).collect();
    Digest::of(lines.concat())
}

/// Sorts by key, then oldest first. A date has no time of day, so within one a version
/// follows its parent, and a `vN` the lower numbers.
pub fn sort_by_descent<T>(items: &mut [T], manifest: impl Fn(&T) -> &Manifest) {
    let parents: HashMap<(PromptKey, Version), Version> = items
        .iter()
        .map(&manifest)
        .filter_map(|m| {
            Some(((m.prompt_key.clone(), m.bundle_version.clone()), m.parent_version.clone()?))
        })
        .collect();
    items.sort_by_cached_key(|item| {
        let Manifest { prompt_key: key, bundle_version: version, frozen_on, .. } = manifest(item);
        let ancestors =
            std::iter::successors(Some(version), |&v| parents.get(&(key.clone(), v.clone())));
        // The bound ends a cycle, which an edited manifest could make.
        let line = (0u64..).zip(ancestors.take(parents.len() + 1));
        let place = line.map(|(steps, it)| steps + u64::from(it.number().unwrap_or(1))).max();
        (key.clone(), frozen_on.clone(), place, version.clone())
    });
}
