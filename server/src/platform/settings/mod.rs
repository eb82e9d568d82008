//! `promptgate.yaml`, then `PROMPTGATE_*` variables, then flags. Every key has a default.

mod contexa;
mod effective;
mod environment;
mod hashes_only;
mod load;
mod oidc;
mod provider;
mod scopes;
mod sections;
mod warnings;
mod webhook;

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use domain::usage::Prices;
use domain::{Limits, PromptKey, Scope, Version};
use engine::input::null_as_default;
use engine::prompt::{Enforcement, RuleDefaults, Syntax};
use engine::select::Selector;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use url::Url;

pub use effective::Setting;
pub(crate) use effective::without_secrets;
pub use load::{FILE_NAME, Sources};
pub use oidc::OidcSettings;
pub use provider::ProviderSettings;
pub use scopes::{GateMode, ScopeSettings};
use sections::section;
pub use sections::*;
pub use webhook::WebhookSettings;

section!(Settings {
    /// The address and port to listen on.
    listen: SocketAddr = (Ipv4Addr::LOCALHOST, 8080).into(),
    /// Where people reach the console through a proxy. With `https`, its cookie needs TLS.
    public_url: Option<Url> = None,
    /// A prefix for every route, link and cookie.
    base_path: BasePath = BasePath::default(),
    /// `sqlite://PATH` or `postgres://...`. It is created (SQLite) and migrated at the start.
    database: String = "sqlite://data/promptgate.db".to_owned(),
    /// The keys that sign and encrypt. Made at the first start; without it, the database cannot be read.
    key_file: PathBuf = "data/signing.key".into(),
    #[serde(deserialize_with = "null_as_default")]
    snapshot: SnapshotSettings = SnapshotSettings::default(),
    /// Single sign-on.
    oidc: Option<OidcSettings> = None,
    /// By name. With any set, no other but `PLATFORM_GLOBAL` can be used.
    #[serde(deserialize_with = "null_as_default")]
    scopes: BTreeMap<Scope, Option<ScopeSettings>> = BTreeMap::new(),
    /// By the name that a prompt's `model` starts with.
    #[serde(deserialize_with = "null_as_default")]
    providers: BTreeMap<String, ProviderSettings> = BTreeMap::new(),
    /// By `<provider>/<model id>`.
    #[serde(deserialize_with = "null_as_default")]
    prices: Prices = Prices::default(),
    /// For a prompt that names none.
    syntax: Syntax = Syntax::default(),
    /// More folders of skills: the last and strongest tier.
    skill_folders: Vec<PathBuf> = Vec::new(),
    /// `configuration` serves what `active` names, and bypasses the gate.
    selector: SelectorKind = SelectorKind::default(),
    /// For that selector: a version, or a mapping from prompt keys to versions.
    active: Option<ActiveVersions> = None,
    #[serde(deserialize_with = "null_as_default")]
    evaluation: EvaluationSettings = EvaluationSettings::default(),
    #[serde(deserialize_with = "null_as_default")]
    limits: Limits = Limits::default(),
    #[serde(deserialize_with = "null_as_default")]
    logs: LogSettings = LogSettings::default(),
    #[serde(deserialize_with = "null_as_default")]
    otlp: OtlpSettings = OtlpSettings::default(),
    #[serde(deserialize_with = "null_as_default")]
    shadow: ShadowSettings = ShadowSettings::default(),
    #[serde(deserialize_with = "null_as_default")]
    evidence: EvidenceSettings = EvidenceSettings::default(),
    #[serde(deserialize_with = "null_as_default")]
    inspection: InspectionSettings = InspectionSettings::default(),
    /// By the name in a prompt's `verifier`.
    #[serde(deserialize_with = "null_as_default")]
    verifiers: BTreeMap<String, VerifierSettings> = BTreeMap::new(),
    /// By a name of your choice.
    #[serde(deserialize_with = "null_as_default")]
    webhooks: BTreeMap<String, WebhookSettings> = BTreeMap::new(),
    #[serde(deserialize_with = "null_as_default")]
    minimum_action: RuleDefaults = RuleDefaults::default(),
    /// With `ENFORCE`, `freeze` gives `compaction: trim` to a budget that names none.
    budget_enforcement: Enforcement = Enforcement::default(),
    /// Translated into the keys above when the file is loaded.
    #[serde(skip_serializing)]
    #[schemars(skip)]
    contexa: Option<serde::de::IgnoredAny> = None,
});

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

    /// SQLite's file is no further away than a snapshot's would be.
    pub(crate) fn keeps_snapshot(&self) -> bool {
        !self.database.starts_with("sqlite:") && !self.snapshot.max_age.0.is_zero()
    }

    /// What a freeze takes from the settings. A workspace adds its skills and axes.
    pub fn library(&self) -> engine::freeze::Library {
        engine::freeze::Library {
            syntax: self.syntax,
            limits: self.limits,
            minimum_action: self.minimum_action.clone(),
            budget_enforcement: self.budget_enforcement,
            providers: (self.providers.iter())
                .map(|(name, provider)| (name.clone(), provider.kind))
                .collect(),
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
