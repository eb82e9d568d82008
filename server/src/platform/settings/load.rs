use std::path::Path;

use config::{Config, File, FileFormat};
use domain::{InputError, Limits, Object, Scope};
use engine::input::{from_fields, from_yaml};

use super::environment::key_of_variable;
use super::sections::Span;
use super::{OidcSettings, Settings, contexa};

pub const FILE_NAME: &str = "promptgate.yaml";

/// Below this, a few lines would fill a log.
const SMALLEST_LOGS: u64 = 64 * 1024;
/// Also catches a number that was meant as mebibytes.
const SMALLEST_BUDGET: usize = 16 << 20;

/// Where settings come from, weakest first.
#[derive(Debug, Clone, Default)]
pub struct Sources {
    /// The file's name, for errors, and its text.
    pub file: Option<(String, String)>,
    pub environment: Vec<(String, String)>,
    /// Dotted keys and their values.
    pub flags: Vec<(String, String)>,
}

/// One value that beats the file.
struct Override<'a> {
    /// What a person would call it: the variable's name, or the flag's key.
    origin: &'a str,
    key: String,
    value: &'a str,
}

impl Sources {
    /// Weakest first. A variable that holds a secret is no setting, whatever it is called.
    fn overrides(&self, file: Option<&Settings>) -> Vec<Override<'_>> {
        let variables = self.environment.iter().filter_map(|(name, value)| {
            Some(Override { origin: name, key: key_of_variable(name, value)?, value })
        });
        let flags =
            self.flags.iter().map(|(key, value)| Override { origin: key, key: key.clone(), value });
        let mut all: Vec<Override<'_>> = variables.chain(flags).collect();
        let named = all
            .iter()
            .filter(|set| set.key.ends_with("-env") || set.key.contains("-env."))
            .map(|set| set.value);
        let secrets: Vec<&str> =
            named.chain(file.into_iter().flat_map(Settings::secret_variables)).collect();
        all.retain(|set| !secrets.contains(&set.origin));
        all
    }
}

impl Settings {
    /// Relative paths in the result are resolved against `folder`.
    pub fn load(sources: &Sources, folder: &Path) -> Result<Self, InputError> {
        let (mut layers, mut in_file) = (Config::builder(), None);
        if let Some((name, text)) = &sources.file {
            let located = |error: InputError| error.in_file(name);
            // Read once as settings, while a fault can still be traced to its line.
            in_file = from_yaml::<Option<Self>>(text).map_err(located)?;
            let mut keys = from_yaml::<Option<Object>>(text).map_err(located)?.unwrap_or_default();
            let block = keys.shift_remove("contexa").unwrap_or_default();
            for (key, value) in contexa::translate(&block).map_err(located)? {
                let value: config::Value = from_fields(value)?;
                layers = layers.set_default(key, value).map_err(InputError::new)?;
            }
            // An empty block must not wipe out what the `contexa:` block set below it.
            keys.retain(|_, value| !value.is_null());
            let json = serde_json::Value::Object(keys).to_string();
            layers = layers.add_source(File::from_str(&json, FileFormat::Json));
        }

        let overrides = sources.overrides(in_file.as_ref());
        for Override { origin, key, value } in &overrides {
            layers = layers
                .set_override(key, *value)
                .map_err(|error| InputError::new(format!("{origin}: {error}")))?;
        }
        let merged = layers.build().map_err(InputError::new)?;
        let is_set = |key| merged.get_string(&format!("evidence.retention.{key}")).is_ok();
        let has_one_period = is_set("period") && !is_set("clean-period");
        let mut settings: Self = serde_path_to_error::deserialize(merged).map_err(|error| {
            let path = error.path().to_string();
            let is_at_fault =
                |set: &&Override<'_>| format!("{}.", set.key).starts_with(&format!("{path}."));
            let origin =
                overrides.iter().rfind(is_at_fault).map_or(path.as_str(), |set| set.origin);
            InputError::new(format!("{origin}: {}", error.inner()))
        })?;
        // Most packages are clean, and whoever asks for a year does not expect them gone in a month.
        if has_one_period {
            settings.evidence.retention.clean_period = settings.evidence.retention.period;
        }
        settings.validate()?;
        settings.webhooks.values_mut().for_each(|each| each.read_variables(&sources.environment));
        settings.oidc.iter_mut().for_each(|oidc| oidc.read_variables(&sources.environment));
        Ok(settings.resolved_against(folder))
    }

    fn secret_variables(&self) -> impl Iterator<Item = &str> {
        let keys = self.providers.values().map(|provider| &provider.api_key_env);
        let tokens = self.verifiers.values().map(|verifier| &verifier.api_key_env);
        let hooks = self.webhooks.values().flat_map(|hook| [&hook.url_env, &hook.secret_env]);
        let headers = self.providers.values().flat_map(|provider| provider.headers_env.values());
        let oidc = self.oidc.iter().map(|oidc| &oidc.client_secret_env);
        keys.chain(oidc).chain(tokens).chain(hooks).flatten().chain(headers).map(String::as_str)
    }

    fn validate(&self) -> Result<(), InputError> {
        let deepest = Limits::default().json_depth;
        if self.limits.json_depth > deepest {
            return Err(InputError::new(format!("limits.json-depth: at most {deepest}")));
        }
        if self.limits.memory_bytes < SMALLEST_BUDGET {
            return Err(InputError::new(format!(
                "limits.memory-bytes: at least {SMALLEST_BUDGET}, which is 16 MiB"
            )));
        }
        if self.logs.max_bytes < SMALLEST_LOGS {
            return Err(InputError::new(format!("logs.max-bytes: at least {SMALLEST_LOGS}")));
        }
        if self.is_open(&Scope::global()) {
            return Err(InputError::new(
                "scopes: every other scope follows PLATFORM_GLOBAL, so its gate cannot be open",
            ));
        }
        self.oidc.iter().try_for_each(OidcSettings::validate)?;
        for scope in
            self.oidc.iter().flat_map(|it| it.roles.grants.values()).flat_map(|it| &it.scopes)
        {
            self.require_scope(scope)
                .map_err(|error| InputError::new(format!("oidc.roles.grants: {error}")))?;
        }
        let retention = &self.evidence.retention;
        for (key, kept) in [("period", retention.period), ("clean-period", retention.clean_period)]
        {
            if retention.enabled && kept.0 < Span::days(1).0 {
                return Err(InputError::new(format!(
                    "evidence.retention.{key}: at least a day; `3m` is three minutes, and `P3M` three months"
                )));
            }
        }
        for (name, provider) in &self.providers {
            if let Some(fault) = provider.fault(name, &self.providers) {
                return Err(InputError::new(format!("providers.{name}.{fault}")));
            }
        }
        let providers = self.providers.iter();
        let addresses =
            providers.map(|(name, each)| (format!("providers.{name}.base-url"), &each.base_url));
        for (key, url) in addresses.chain([("otlp.endpoint".to_owned(), &self.otlp.endpoint)]) {
            if url.as_ref().is_some_and(|url| !matches!(url.scheme(), "http" | "https")) {
                return Err(InputError::new(format!("{key}: must start with http:// or https://")));
            }
        }
        Ok(())
    }

    fn resolved_against(mut self, folder: &Path) -> Self {
        self.key_file = folder.join(&self.key_file);
        self.snapshot.file = self.snapshot.file.map(|file| folder.join(file));
        self.logs.folder = folder.join(&self.logs.folder);
        for file in self.providers.values_mut().filter_map(|it| it.api_key_file.as_mut()) {
            *file = folder.join(&file);
        }
        let file = self
            .database
            .strip_prefix("sqlite:")
            .map(|rest| rest.strip_prefix("//").unwrap_or(rest));
        if let Some(file) = file.filter(|file| Path::new(file).is_relative()) {
            // The folder becomes part of a URL, in which these two have a meaning.
            let folder = folder.display().to_string().replace('%', "%25").replace('?', "%3F");
            self.database = format!("sqlite://{}", Path::new(&folder).join(file).display());
        }
        self
    }
}
