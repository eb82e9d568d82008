//! `promptgate.yaml`, then `PROMPTGATE_*` variables, then flags. Every key has a default.

mod contexa;
mod effective;
mod load;
mod sections;
mod warnings;
mod webhook;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use domain::input::null_as_default;
use domain::prompt::{Enforcement, RuleDefaults, Syntax};
use domain::runtime::Selector;
use domain::usage::Prices;
use domain::{Limits, PromptKey, Version};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub use effective::Setting;
pub(crate) use effective::without_secrets;
pub use load::{FILE_NAME, Sources};
pub use sections::*;
pub use webhook::WebhookSettings;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Settings {
    /// The address and port to listen on.
    pub listen: SocketAddr,
    /// Where people reach the console through a proxy. With `https`, its cookie needs TLS.
    pub public_url: Option<Url>,
    /// A prefix for every route, link and cookie.
    pub base_path: BasePath,
    /// `sqlite://PATH` or `postgres://...`. It is created (SQLite) and migrated at the start.
    pub database: String,
    /// Signs the log, pins and request ids. Made at the first start; back it up with the database.
    pub key_file: PathBuf,
    /// By the name that a prompt's `model` starts with.
    #[serde(deserialize_with = "null_as_default")]
    pub providers: BTreeMap<String, ProviderSettings>,
    /// By `<provider>/<model id>`.
    #[serde(deserialize_with = "null_as_default")]
    pub prices: Prices,
    /// For a prompt that names none.
    pub syntax: Syntax,
    /// More folders of skills: the last and strongest tier.
    pub skill_folders: Vec<PathBuf>,
    /// `configuration` serves what `active` names, and bypasses the gate.
    pub selector: SelectorKind,
    /// For that selector: a version, or a mapping from prompt keys to versions.
    pub active: Option<ActiveVersions>,
    #[serde(deserialize_with = "null_as_default")]
    pub evaluation: EvaluationSettings,
    #[serde(deserialize_with = "null_as_default")]
    pub limits: Limits,
    #[serde(deserialize_with = "null_as_default")]
    pub logs: LogSettings,
    #[serde(deserialize_with = "null_as_default")]
    pub otlp: OtlpSettings,
    #[serde(deserialize_with = "null_as_default")]
    pub shadow: ShadowSettings,
    #[serde(deserialize_with = "null_as_default")]
    pub evidence: EvidenceSettings,
    #[serde(deserialize_with = "null_as_default")]
    pub inspection: InspectionSettings,
    /// By the name in a prompt's `verifier`.
    #[serde(deserialize_with = "null_as_default")]
    pub verifiers: BTreeMap<String, VerifierSettings>,
    /// By a name of your choice.
    #[serde(deserialize_with = "null_as_default")]
    pub webhooks: BTreeMap<String, WebhookSettings>,
    #[serde(deserialize_with = "null_as_default")]
    pub minimum_action: RuleDefaults,
    /// With `ENFORCE`, `freeze` gives `compaction: trim` to a budget that names none.
    pub budget_enforcement: Enforcement,
    /// Translated into the keys above when the file is loaded.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    contexa: Option<serde::de::IgnoredAny>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            listen: (Ipv4Addr::LOCALHOST, 8080).into(),
            public_url: None,
            base_path: BasePath::default(),
            database: "sqlite://data/promptgate.db".to_owned(),
            key_file: "data/signing.key".into(),
            providers: BTreeMap::new(),
            prices: Prices::default(),
            syntax: Syntax::default(),
            skill_folders: Vec::new(),
            selector: SelectorKind::default(),
            active: None,
            evaluation: EvaluationSettings::default(),
            limits: Limits::default(),
            logs: LogSettings::default(),
            otlp: OtlpSettings::default(),
            shadow: ShadowSettings::default(),
            evidence: EvidenceSettings::default(),
            inspection: InspectionSettings::default(),
            verifiers: BTreeMap::new(),
            webhooks: BTreeMap::new(),
            minimum_action: RuleDefaults::default(),
            budget_enforcement: Enforcement::default(),
            contexa: None,
        }
    }
}

impl Settings {
    pub fn selector_for(&self, key: &PromptKey) -> Selector<'_> {
        match (self.selector, &self.active) {
            (SelectorKind::Registry, _) => Selector::Registry,
            (SelectorKind::Configuration, active) => {
                Selector::Configuration(active.as_ref().and_then(|a| a.of(key)))
            }
        }
    }

    /// The version that the settings name in place of the registry.
    pub fn configured_version(&self, key: &PromptKey) -> Option<&Version> {
        match self.selector_for(key) {
            Selector::Configuration(version) => version,
            Selector::Registry => None,
        }
    }

    /// What a freeze takes from the settings. A workspace adds its skills and axes.
    pub fn library(&self) -> domain::bundle::Library {
        domain::bundle::Library {
            syntax: self.syntax,
            limits: self.limits,
            minimum_action: self.minimum_action.clone(),
            budget_enforcement: self.budget_enforcement,
            ..Default::default()
        }
    }

    /// The console's address, with no slash at its end.
    pub fn console_url(&self, bound_to: SocketAddr) -> String {
        let origin = match &self.public_url {
            Some(url) => url.origin().ascii_serialization(),
            None if bound_to.ip().is_unspecified() => {
                format!("http://localhost:{}", bound_to.port())
            }
            None => format!("http://{bound_to}"),
        };
        origin + self.base_path.as_str()
    }
}
