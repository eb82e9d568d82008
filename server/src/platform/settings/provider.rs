//! One entry of `providers`.

use std::collections::BTreeMap;
use std::path::PathBuf;

use axum::http::{HeaderName, HeaderValue};
use engine::protocol::{LimitField, Protocol};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::Span;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct ProviderSettings {
    /// `openai` is any server with chat completions.
    pub kind: Protocol,
    /// Unset, the vendor's own. Redirects are not followed.
    pub base_url: Option<Url>,
    /// The variable that holds the API key. If it is not set, the provider is left out.
    pub api_key_env: Option<String>,
    /// A file that holds the key. It is read for each call, so another program can renew it.
    pub api_key_file: Option<PathBuf>,
    /// Further headers of each call.
    #[serde(default)]
    pub headers: BTreeMap<String, String>,
    /// Further headers, each with the variable that holds its value.
    #[serde(default)]
    pub headers_env: BTreeMap<String, String>,
    /// Added to the address of each call.
    #[serde(default)]
    pub query: BTreeMap<String, String>,
    /// The providers that are asked for the same model, in turn, while this one is down.
    #[serde(default)]
    pub failover: Vec<String>,
    /// For how long after an outage or a rate limit it is asked last.
    #[serde(default = "Span::seconds::<30>")]
    pub cool_down: Span,
    /// For a whole answer. For a stream, the longest silence.
    #[serde(default = "Span::seconds::<120>")]
    pub timeout: Span,
    /// For making a connection.
    #[serde(default = "Span::seconds::<10>")]
    pub connect_timeout: Span,
    /// Shown in the console and beside every evaluation.
    pub label: Option<String>,
    /// The name under which an `openai` provider gets the output limit. Unset, it goes by the address.
    pub max_tokens_field: Option<LimitField>,
    /// Whether an `openai` provider is asked for a stream's token counts. A few refuse that.
    #[serde(default = "yes")]
    pub stream_usage: bool,
}

fn yes() -> bool {
    true
}

impl ProviderSettings {
    /// The key at fault, and why.
    pub(super) fn fault(&self, own_name: &str, all: &BTreeMap<String, Self>) -> Option<String> {
        let is_other = |name: &&String| *name != own_name && all.contains_key(*name);
        let mut names = self.headers.keys().chain(self.headers_env.keys());
        if let Some(name) = self.failover.iter().find(|name| !is_other(name)) {
            Some(format!("failover: {name:?} is no other provider"))
        } else if let Some(name) = names.find(|name| HeaderName::try_from(*name).is_err()) {
            Some(format!("headers: {name:?} is no header's name"))
        } else if self.headers.values().any(|value| HeaderValue::try_from(value).is_err()) {
            Some("headers: a value must be one line of text".to_owned())
        } else {
            let has_two_keys = self.api_key_env.is_some() && self.api_key_file.is_some();
            has_two_keys.then(|| "api-key-file: give this or `api-key-env`, not both".to_owned())
        }
    }
    /// OpenAI's reasoning models refuse the old name, and some other servers ignore the new one.
    /// Any other address may lead to either kind, so there the limit keeps the name that it has.
    pub fn limit_field(&self) -> Option<LimitField> {
        const NEW: [&str; 3] =
            ["api.openai.com", "openai.azure.com", "cognitiveservices.azure.com"];
        const OLD: [&str; 4] = ["ollama.com", "deepseek.com", "z.ai", "mistral.ai"];
        const OLLAMA_PORT: u16 = 11434;
        let url = self.base_url.as_ref();
        let host = format!(".{}", url.and_then(Url::host_str).unwrap_or(NEW[0]));
        let is_at = |domain: &&str| host.ends_with(&format!(".{domain}"));
        let is_old = OLD.iter().any(is_at) || url.and_then(Url::port) == Some(OLLAMA_PORT);
        let new = NEW.iter().any(is_at).then_some(LimitField::MaxCompletionTokens);
        let field = self.max_tokens_field.or(new).or(is_old.then_some(LimitField::MaxTokens));
        field.filter(|_| self.kind == Protocol::OpenAi)
    }
}
