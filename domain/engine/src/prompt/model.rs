//! Which model a prompt is for, and how much it may be sent.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantArray;

use crate::InputError;

/// How a caller or a provider words its requests and answers.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[derive(VariantArray, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Protocol {
    #[default]
    OpenAi,
    Anthropic,
    #[serde(rename = "openai-responses")]
    Responses,
}

/// `<provider in the settings>/<model id>`. The id may itself hold slashes.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema, derive_more::Display)]
#[serde(try_from = "String", into = "String")]
#[display("{provider}/{id}")]
pub struct ModelName {
    pub provider: String,
    pub id: String,
}

impl TryFrom<String> for ModelName {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        match text.split_once('/') {
            Some((provider, id)) if !provider.is_empty() && !id.is_empty() => {
                Ok(Self { provider: provider.to_owned(), id: id.to_owned() })
            }
            _ => Err(InputError::new(format!(
                "model {text:?} must be <provider>/<model id>, such as local/smol"
            ))),
        }
    }
}

impl From<ModelName> for String {
    fn from(model: ModelName) -> String {
        model.to_string()
    }
}

/// Every field is optional in the file; the gate asks for them before a release.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Budget {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_input_tokens: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_counting: Option<TokenCounting>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache: Option<CachePolicy>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compaction: Option<Compaction>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TokenCounting {
    /// Four ASCII characters to a token, and one token for any other character.
    #[default]
    Estimate,
    /// One token for each UTF-8 byte, which no byte-level tokenizer exceeds.
    Bytes,
}

impl TokenCounting {
    pub fn count(self, text: &str) -> usize {
        self.count_escaped(text, 0)
    }

    /// Leaves out so many backslashes.
    pub(super) fn count_escaped(self, text: &str, escapes: usize) -> usize {
        match self {
            Self::Bytes => text.len() - escapes,
            Self::Estimate if text.is_ascii() => (text.len() - escapes).div_ceil(4),
            Self::Estimate => {
                let ascii = text.bytes().filter(u8::is_ascii).count();
                (ascii - escapes).div_ceil(4) + (text.chars().count() - ascii)
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CachePolicy {
    /// The system text up to the cache boundary, or up to its first variable, may be cached.
    StaticPrefix,
    #[serde(alias = "none")]
    Off,
}

/// What happens to a request over `max-input-tokens`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Compaction {
    /// It is sent whole, and reported.
    #[default]
    Observe,
    /// Its oldest turns are dropped. If that is not enough it is refused.
    Trim,
    Refuse,
}
