use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    AssemblySettings, Budget, ClientSettings, Dictionary, Family, MinimumActions, ModelName, Pass,
    ReasonCodes, Schema, Syntax, Tool,
};
use crate::input::null_as_default;
use crate::{FileName, Object};

/// The YAML at the top of a prompt file. A misspelt key is an error, not a silent default.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct FrontMatter {
    pub description: Option<String>,
    pub owner: Option<String>,
    pub model: Option<ModelName>,
    /// The models that answer, in turn, while that one is down.
    #[serde(deserialize_with = "null_as_default")]
    pub fallback: Vec<ModelName>,
    /// The variable that gets the caller's last user message.
    pub last_message: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub parameters: Object,
    pub budget: Option<Budget>,
    pub syntax: Option<Syntax>,
    pub node: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub assembly: AssemblySettings,
    #[serde(deserialize_with = "null_as_default")]
    pub callers: Callers,
    pub output_schema: Option<InlineOrFile<Schema>>,
    pub tools: Option<InlineOrFile<Vec<Tool>>>,
    /// The field of a JSON answer by which two versions are compared.
    pub decision: Option<String>,
    /// Draws the user message, in place of a USER section.
    pub dictionary: Option<InlineOrFile<Dictionary>>,
    pub reason_codes: Option<InlineOrFile<ReasonCodes>>,
    pub minimum_actions: Option<InlineOrFile<MinimumActions>>,
    /// The name in the settings of the service that knows the application's own records.
    pub verifier: Option<String>,
    pub retrieval: Option<Object>,
    pub langfuse: Option<ClientSettings>,
    pub golden: Option<InlineOrFile<Vec<GoldenInput>>>,
    pub vocabulary: Option<String>,
    #[serde(deserialize_with = "null_as_default")]
    pub compatible_vocabularies: Vec<String>,
    pub rollback_targets: Option<Vec<String>>,
    #[serde(deserialize_with = "null_as_default")]
    pub model_profiles: Vec<String>,
    /// What an evaluation must cover, besides what the policy requires.
    pub scenario_families: Option<Vec<Family>>,
}

impl FrontMatter {
    /// The files that must be read before this prompt can be frozen.
    pub fn named_files(&self) -> impl Iterator<Item = &FileName> {
        [
            self.output_schema.as_ref().and_then(InlineOrFile::file),
            self.tools.as_ref().and_then(InlineOrFile::file),
            self.dictionary.as_ref().and_then(InlineOrFile::file),
            self.reason_codes.as_ref().and_then(InlineOrFile::file),
            self.minimum_actions.as_ref().and_then(InlineOrFile::file),
            self.golden.as_ref().and_then(InlineOrFile::file),
        ]
        .into_iter()
        .flatten()
    }
}

/// What an application may add to a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Callers {
    pub overrides: bool,
    pub tools: bool,
}

impl Default for Callers {
    fn default() -> Self {
        Self { overrides: true, tools: true }
    }
}

/// An input whose render is frozen with the bundle, so that a changed renderer shows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct GoldenInput {
    #[serde(default)]
    pub variables: Object,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub pass: Option<Pass>,
}

/// A value written in place, or the name of the file that holds it.
#[derive(Debug, Clone)]
pub enum InlineOrFile<T> {
    Inline(T),
    File(FileName),
}

impl<T> InlineOrFile<T> {
    pub fn file(&self) -> Option<&FileName> {
        match self {
            Self::Inline(_) => None,
            Self::File(name) => Some(name),
        }
    }
}

// Written out because `#[serde(untagged)]` would replace the cause and its line by "no variant matched".
impl<'de, T: Deserialize<'de>> Deserialize<'de> for InlineOrFile<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ByShape<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for ByShape<T> {
            type Value = InlineOrFile<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a file name, a list or a mapping")
            }

            fn visit_str<E: de::Error>(self, name: &str) -> Result<Self::Value, E> {
                name.parse().map(InlineOrFile::File).map_err(E::custom)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
                T::deserialize(SeqAccessDeserializer::new(items)).map(InlineOrFile::Inline)
            }

            fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<Self::Value, A::Error> {
                T::deserialize(MapAccessDeserializer::new(entries)).map(InlineOrFile::Inline)
            }
        }

        deserializer.deserialize_any(ByShape(PhantomData))
    }
}
