//! The headers by which a provider knows us, and keeping their secrets out of what it answers.

use std::path::PathBuf;

use anyhow::Context as _;
use axum::http::{HeaderMap, HeaderName, HeaderValue};
use parking_lot::RwLock;

use crate::platform::settings::ProviderSettings;

pub(super) struct ProviderKeys {
    key_header: (&'static str, &'static str),
    key_file: Option<PathBuf>,
    /// Those from variables.
    secrets: Vec<String>,
    /// What the file held when it was last read.
    latest_key: RwLock<String>,
}

impl ProviderKeys {
    /// With the headers that never change.
    pub fn new(settings: &ProviderSettings) -> anyhow::Result<(Self, HeaderMap)> {
        let (spec, mut headers, mut secrets) = (settings.kind.spec(), HeaderMap::new(), Vec::new());
        let fixed = [("content-type", "application/json")].iter().chain(spec.headers).copied();
        let own = settings.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()));
        for (name, value) in fixed.chain(own) {
            headers.insert(HeaderName::try_from(name)?, value.try_into()?);
        }
        let key = settings.api_key_env.iter().map(|variable| (spec.key_header, variable));
        let others = settings.headers_env.iter().map(|(name, it)| ((name.as_str(), ""), it));
        for ((name, prefix), variable) in key.chain(others) {
            let value =
                std::env::var(variable).ok().with_context(|| format!("{variable} is not set"))?;
            headers.insert(HeaderName::try_from(name)?, sensitive(prefix, value.trim())?);
            // Of `Bearer KEY`, an error would quote only the key.
            secrets.extend(value.trim().rsplit(' ').next().map(str::to_owned));
        }
        let (key_header, key_file) = (spec.key_header, settings.api_key_file.clone());
        Ok((Self { key_header, key_file, secrets, latest_key: RwLock::default() }, headers))
    }

    pub async fn add_fresh_key(&self, headers: &mut HeaderMap) -> anyhow::Result<()> {
        let Some(file) = &self.key_file else { return Ok(()) };
        let (key, (name, prefix)) = (tokio::fs::read_to_string(file).await?, self.key_header);
        headers.insert(name, sensitive(prefix, key.trim())?);
        key.trim().clone_into(&mut self.latest_key.write());
        Ok(())
    }

    /// An error may quote a key, and a caller must not learn it that way.
    pub fn hide(&self, text: String, is_error: bool) -> String {
        let latest = self.latest_key.read();
        // A short one may be a dummy, and a word of an answer.
        let shortest = if is_error { 1 } else { 16 };
        let hide = |text: String, key: &str| {
            if text.contains(key) { text.replace(key, "[hidden]") } else { text }
        };
        let keys = self.secrets.iter().chain([&*latest]).filter(|key| key.len() >= shortest);
        keys.fold(text, |text, key| hide(hide(text, key), &key.replace('/', "\\/")))
    }
}

fn sensitive(prefix: &str, secret: &str) -> anyhow::Result<HeaderValue> {
    let mut value = HeaderValue::try_from(format!("{prefix}{secret}"))?;
    value.set_sensitive(true);
    Ok(value)
}
