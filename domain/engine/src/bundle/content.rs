//! The files that a manifest hashes: one JSON file for each PRESENT element.
//!
//! A field added later must be left out when it has its default, or freezing an unchanged prompt
//! would give a new hash. Unknown fields are refused: an older release must not half-run a bundle.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use super::element::content_hash;
use super::{ElementId, ElementState, Manifest};
use crate::input::from_json;
use crate::prompt::{
    AssemblySettings, Budget, Callers, ClientSettings, ModelName, ReasonCodes, Schema, Skill,
    SnippetPath, Syntax, Tool,
};
use crate::text::unify_newlines;
use crate::{Digest, InputError, Object};

/// The version of the manifest and content formats.
pub const FORMAT: u32 = 1;
/// Changes whenever the same content and input would give other bytes.
pub const RENDERER: u32 = 1;

pub(crate) const GOLDEN_FILE: &str = "golden.jsonl";

/// A bundle's files by name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[schemars(rename = "BundleContent")]
pub struct BundleFiles(pub BTreeMap<String, String>);

impl BundleFiles {
    /// Every name that a content file can have.
    pub fn file_names() -> impl Iterator<Item = &'static str> {
        ElementId::VARIANTS.iter().map(|id| id.file()).chain([GOLDEN_FILE])
    }

    pub fn get(&self, file: &str) -> Option<&str> {
        self.0.get(file).map(String::as_str)
    }

    pub(crate) fn put(&mut self, id: ElementId, part: &impl Serialize) -> Result<(), InputError> {
        let json = serde_json::to_string_pretty(part).map_err(InputError::new)?;
        self.0.insert(id.file().to_owned(), json + "\n");
        Ok(())
    }

    /// Checks the files against the manifest, and keeps only those that a hash covers.
    pub(super) fn verified(&self, manifest: &Manifest) -> Result<Self, InputError> {
        let mut covered = Self::default();
        let mut cover = |file: &str, expected: Digest| {
            let fault = |message: String| {
                InputError::new(message).in_file(format!("{}/{file}", manifest.content_path()))
            };
            let text = self.get(file).ok_or_else(|| fault("the file is missing".into()))?;
            let actual = content_hash(text);
            if actual != expected {
                return Err(fault(format!(
                    "the content hashes to {actual}, but was frozen as {expected}"
                )));
            }
            covered.0.insert(file.to_owned(), unify_newlines(text).into_owned());
            Ok(())
        };
        for element in manifest.elements.iter().filter(|e| e.state == ElementState::Present) {
            cover(element.id.file(), element.hash)?;
        }
        if let Some(digest) =
            self.part::<UserPart>(manifest, ElementId::B3)?.and_then(|user| user.golden)
        {
            cover(GOLDEN_FILE, digest)?;
        }
        Ok(covered)
    }

    /// An element's content, if the manifest says that it has any.
    pub(super) fn part<T: DeserializeOwned>(
        &self,
        manifest: &Manifest,
        id: ElementId,
    ) -> Result<Option<T>, InputError> {
        let present = manifest.element(id).is_some_and(|e| e.state == ElementState::Present);
        let text = self.get(id.file()).filter(|_| present);
        let path = || format!("{}/{}", manifest.content_path(), id.file());
        text.map(from_json).transpose().map_err(|error| error.in_file(path()))
    }
}

/// Text stored line by line, so that a review of two bundles reads like a review of the prompt.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Lines(Vec<String>);

impl Lines {
    pub fn new(text: &str) -> Self {
        Self(text.split('\n').map(str::to_owned).collect())
    }

    pub fn text(&self) -> String {
        self.0.join("\n")
    }
}

/// B1.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct SystemPart {
    pub format: u32,
    pub renderer: u32,
    pub syntax: Syntax,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub node: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub system: Option<Lines>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skills: Vec<Skill>,
    /// Those that any section includes.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub snippets: BTreeMap<SnippetPath, Lines>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub axes: Option<Object>,
    pub assembly: AssemblySettings,
    pub callers: Callers,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub langfuse: Option<ClientSettings>,
}

/// B3.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct UserPart {
    pub sections: IndexMap<String, Lines>,
    #[serde(default, rename = "last-message", skip_serializing_if = "Option::is_none")]
    pub last_message: Option<String>,
    /// The hash of the golden file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub golden: Option<Digest>,
}

/// B4.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct OutputPart {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub schema: Option<Schema>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub decision: Option<String>,
}

/// B8: the model, its parameters and the budget.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ModelSpec {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<ModelName>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub fallback: Vec<ModelName>,
    #[serde(skip_serializing_if = "Object::is_empty")]
    pub parameters: Object,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub budget: Option<Budget>,
}

/// B6.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct ChecksPart {
    pub reason_codes: ReasonCodes,
}

/// B9.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VerifierPart {
    pub name: String,
}

/// B10.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct VocabularyPart {
    pub version: String,
}
