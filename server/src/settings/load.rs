use std::path::Path;

use config::{Config, File, FileFormat};
use domain::input::{from_fields, from_yaml};
use domain::{InputError, Limits, Object};

use super::{Settings, contexa};

pub const FILE_NAME: &str = "promptgate.yaml";

const PREFIX: &str = "PROMPTGATE_";
/// Variables with our prefix that belong to the client, the log or the build.
const NOT_SETTINGS: [&str; 6] = ["URL", "TOKEN", "LOG", "AUTHOR", "NO_RUSTUP", "TEST_POSTGRES"];
/// Below this, a few lines would fill a log.
const SMALLEST_LOGS: u64 = 64 * 1024;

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
    /// Weakest first.
    fn overrides(&self) -> Vec<Override<'_>> {
        let variables = self.environment.iter().filter_map(|(name, value)| {
            Some(Override { origin: name, key: key_of_variable(name)?, value })
        });
        let flags =
            self.flags.iter().map(|(key, value)| Override { origin: key, key: key.clone(), value });
        variables.chain(flags).collect()
    }
}

impl Settings {
    /// Relative paths in the result are resolved against `folder`.
    pub fn load(sources: &Sources, folder: &Path) -> Result<Self, InputError> {
        let mut layers = Config::builder();
        if let Some((name, text)) = &sources.file {
            let located = |error: InputError| error.in_file(name);
            // Read once as settings, while a fault can still be traced to its line.
            from_yaml::<Option<Self>>(text).map_err(located)?;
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

        let overrides = sources.overrides();
        for Override { origin, key, value } in &overrides {
            layers = layers
                .set_override(key, *value)
                .map_err(|error| InputError::new(format!("{origin}: {error}")))?;
        }
        let merged = layers.build().map_err(InputError::new)?;
        let mut settings: Self = serde_path_to_error::deserialize(merged).map_err(|error| {
            let path = error.path().to_string();
            let is_at_fault =
                |set: &&Override<'_>| format!("{}.", set.key).starts_with(&format!("{path}."));
            let origin =
                overrides.iter().rfind(is_at_fault).map_or(path.as_str(), |set| set.origin);
            InputError::new(format!("{origin}: {}", error.inner()))
        })?;
        settings.validate()?;
        settings.webhooks.values_mut().for_each(|each| each.read_variables(&sources.environment));
        Ok(settings.resolved_against(folder))
    }

    fn validate(&self) -> Result<(), InputError> {
        let deepest = Limits::default().json_depth;
        if self.limits.json_depth > deepest {
            return Err(InputError::new(format!("limits.json-depth: at most {deepest}")));
        }
        if self.logs.max_bytes < SMALLEST_LOGS {
            return Err(InputError::new(format!("logs.max-bytes: at least {SMALLEST_LOGS}")));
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
        self.logs.folder = folder.join(&self.logs.folder);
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

/// `PROMPTGATE_SHADOW__SAMPLE_PERCENT` is `shadow.sample-percent`.
fn key_of_variable(name: &str) -> Option<String> {
    let name = name.strip_prefix(PREFIX).filter(|name| !NOT_SETTINGS.contains(name))?;
    Some(name.to_lowercase().replace("__", ".").replace('_', "-"))
}
