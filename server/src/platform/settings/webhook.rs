use domain::webhook::{Format, WebhookKind};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

use super::sections::Span;

/// An address that is told of events.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct WebhookSettings {
    /// Where events are posted.
    pub url: Option<Url>,
    /// The variable that holds the address, for one that is itself a secret, as a chat's is.
    pub url_env: Option<String>,
    /// The variable that holds the signing secret.
    pub secret_env: Option<String>,
    /// The shape of the body.
    #[serde(default)]
    pub format: Format,
    /// Unset, every event.
    pub events: Option<Vec<WebhookKind>>,
    /// For one attempt.
    #[serde(default = "Span::seconds::<15>")]
    pub timeout: Span,
    #[serde(skip)]
    pub(crate) variables: Variables,
}

/// What the named variables held when the settings were loaded.
#[derive(Clone, Default, derive_more::Debug)]
#[debug("(hidden)")]
pub(crate) struct Variables {
    pub url: Option<String>,
    pub secret: Option<String>,
}

impl WebhookSettings {
    /// One that is not set is no error yet: only `serve` needs it.
    pub(super) fn read_variables(&mut self, environment: &[(String, String)]) {
        let read = |wanted: &Option<String>| {
            let found = environment.iter().find(|(name, _)| Some(name) == wanted.as_ref());
            found.map(|(_, value)| value.trim().to_owned())
        };
        self.variables = Variables { url: read(&self.url_env), secret: read(&self.secret_env) };
    }
}
