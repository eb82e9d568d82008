//! The model providers that the settings name. No bundle or request can supply an address.

mod client;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use engine::bundle::Bundle;

use crate::platform::{Error, Result, Settings};

pub(crate) use client::Provider;

pub(crate) struct Providers(BTreeMap<String, Arc<Provider>>);

impl Providers {
    /// A provider that cannot be used is left out with a warning, so that the others still serve.
    pub fn new(settings: &Settings) -> Self {
        let mut providers = BTreeMap::new();
        for (name, provider) in &settings.providers {
            match Provider::new(name, provider, &settings.limits) {
                Ok(provider) => drop(providers.insert(name.clone(), Arc::new(provider))),
                Err(why) => tracing::warn!("the provider `{name}` is unusable: {why:#}"),
            }
        }
        Self(providers)
    }

    pub fn names(&self) -> BTreeSet<String> {
        self.0.keys().cloned().collect()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<Provider>> {
        self.0.get(name)
    }

    pub fn can_run(&self, bundle: &Bundle) -> bool {
        bundle.provider().is_some_and(|name| self.0.contains_key(name))
    }

    pub fn of(&self, bundle: &Bundle) -> Result<&Arc<Provider>> {
        bundle.provider().and_then(|name| self.0.get(name)).ok_or_else(|| {
            let why = match bundle.provider() {
                Some(name) => format!("the provider `{name}` is not configured; add it under `providers` in the settings"),
                None => format!("{} {} names no model", bundle.key(), bundle.version()),
            };
            Error::unprocessable("MODEL_COMPATIBILITY_MISSING", why)
        })
    }

    /// The bundle's model, with its provider's label if that has one.
    pub fn describe(&self, bundle: &Bundle) -> Result<String> {
        let label = self.of(bundle)?.label.iter().map(|label| format!(" ({label})"));
        Ok(bundle.model().model.iter().map(ToString::to_string).chain(label).collect())
    }
}
