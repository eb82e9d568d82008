//! The settings as a node runs with them, fit to be shown.

use std::collections::HashMap;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use url::{Position, Url};

use super::Settings;
use crate::platform::error::{Error, Result};

const HIDDEN: &str = "(hidden)";

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Setting {
    /// Dotted, such as `evidence.retention.period`.
    pub key: String,
    pub value: Value,
    pub is_default: bool,
}

impl Settings {
    /// Every key. Secrets are found by their shape, so a new setting's address is covered too.
    pub fn effective(&self) -> Result<Vec<Setting>> {
        let defaults: HashMap<String, Value> = Self::default().leaves()?.into_iter().collect();
        let setting = |(key, value): (String, Value)| Setting {
            is_default: *defaults.get(&key).unwrap_or(&Value::Null) == value,
            value: shown(&key, value),
            key,
        };
        Ok(self.leaves()?.into_iter().map(setting).collect())
    }

    fn leaves(&self) -> Result<Vec<(String, Value)>> {
        Ok(leaves("", serde_json::to_value(self).map_err(Error::internal)?))
    }
}

/// Each value with its dotted key.
pub(super) fn leaves(key: &str, value: Value) -> Vec<(String, Value)> {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            let dot = if key.is_empty() { "" } else { "." };
            let below = |(name, value)| leaves(&format!("{key}{dot}{name}"), value);
            fields.into_iter().flat_map(below).collect()
        }
        value => vec![(key.to_owned(), value)],
    }
}

fn shown(key: &str, value: Value) -> Value {
    let is_in_name = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    match value {
        Value::Array(items) => items.into_iter().map(|item| shown(key, item)).collect(),
        // Whoever knows a chat's address can write to it.
        Value::String(text) if key.starts_with("webhooks.") && key.ends_with(".url") => {
            let origin = Url::parse(&text).map(|url| url.origin().ascii_serialization());
            format!("{}/{HIDDEN}", origin.unwrap_or_default()).into()
        }
        Value::String(_) if key.contains(".headers.") || key.contains(".query.") => HIDDEN.into(),
        // People paste the key itself where its variable's name belongs.
        Value::String(text)
            if (key.ends_with("-env") || key.contains("-env."))
                && !text.chars().all(is_in_name) =>
        {
            HIDDEN.into()
        }
        Value::String(text) if key == "database" || text.contains("://") => {
            without_secrets(&text).into()
        }
        other => other,
    }
}

/// An address with no user, password, query or fragment. One that cannot be read is hidden whole.
pub(crate) fn without_secrets(address: &str) -> String {
    // A path, which a URL would show percent-encoded.
    if address.starts_with("sqlite:") {
        let hide = |(path, _)| format!("{path}?{HIDDEN}");
        return address.split_once('?').map_or_else(|| address.to_owned(), hide);
    }
    let Some(url) = Url::parse(address).ok().filter(Url::has_authority) else {
        return HIDDEN.to_owned();
    };
    let has_user = !url.username().is_empty() || url.password().is_some();
    let has_query = url.query().or(url.fragment()).is_some();
    let user = if has_user { format!("{HIDDEN}@") } else { String::new() };
    let query = if has_query { format!("?{HIDDEN}") } else { String::new() };
    format!("{}://{user}{}{query}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}
