use std::collections::BTreeMap;

use engine::prompt::ModelName;
use engine::protocol::Usage;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::InputError;

/// In billionths of a dollar, so that a sum does not depend on the order of its parts.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cost(u64);

impl Cost {
    pub fn dollars(self) -> f64 {
        self.0 as f64 / 1e9
    }

    pub fn from_billionths(billionths: u64) -> Self {
        Self(billionths)
    }

    pub fn billionths(self) -> u64 {
        self.0
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

/// Dollars for a million tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "f64")]
struct TokenRate(f64);

impl TryFrom<f64> for TokenRate {
    type Error = &'static str;

    fn try_from(dollars: f64) -> Result<Self, Self::Error> {
        let is_sound = dollars.is_finite() && dollars >= 0.0;
        is_sound.then_some(Self(dollars)).ok_or("expected dollars for a million tokens, 0 or more")
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Price {
    /// Dollars for a million input tokens.
    input: TokenRate,
    /// The same for output tokens.
    output: TokenRate,
    /// For tokens read from the cache. Unset, they cost `input`.
    cache_read: Option<TokenRate>,
    /// For tokens written to the cache. Unset, they cost `input`.
    cache_write: Option<TokenRate>,
}

impl Price {
    /// Cached tokens are part of the input, so they are taken out of it and not charged twice.
    pub fn of(&self, usage: &Usage) -> Cost {
        let read = usage.cache_read_tokens.min(usage.input_tokens);
        let written = usage.cache_write_tokens.min(usage.input_tokens - read);
        let parts = [
            (usage.input_tokens - read - written, self.input),
            (read, self.cache_read.unwrap_or(self.input)),
            (written, self.cache_write.unwrap_or(self.input)),
            (usage.output_tokens, self.output),
        ];
        let millionths: f64 = parts.iter().map(|(tokens, rate)| *tokens as f64 * rate.0).sum();
        Cost((millionths * 1e3).round() as u64)
    }
}

/// Written by `<provider>/<model id>`, as a prompt names its model.
#[derive(Debug, Clone, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "BTreeMap<String, Price>")]
pub struct Prices(BTreeMap<String, BTreeMap<String, Price>>);

impl Prices {
    pub fn providers(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn get(&self, provider: &str, model: &str) -> Option<&Price> {
        in_any_case(in_any_case(&self.0, provider)?, model)
    }
}

/// A slip of case would leave calls without a cost, and nothing could add it later.
fn in_any_case<'a, T>(table: &'a BTreeMap<String, T>, name: &str) -> Option<&'a T> {
    let loosely = || table.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
    table.get(name).or_else(|| loosely().map(|(_, found)| found))
}

impl Serialize for Prices {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().flat_map(|(provider, models)| {
            models.iter().map(move |(id, price)| (format!("{provider}/{id}"), price))
        }))
    }
}

impl TryFrom<BTreeMap<String, Price>> for Prices {
    type Error = InputError;

    fn try_from(table: BTreeMap<String, Price>) -> Result<Self, InputError> {
        let mut prices = Self::default();
        for (name, price) in table {
            let ModelName { provider, id } = name.try_into()?;
            prices.0.entry(provider).or_default().insert(id, price);
        }
        Ok(prices)
    }
}
