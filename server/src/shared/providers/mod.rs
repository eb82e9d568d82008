//! The model providers that the settings name. No bundle or request can supply an address.

mod client;
mod credentials;
mod route;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use engine::bundle::Bundle;
use engine::prompt::ModelName;

use crate::platform::{Error, Result, Settings};

pub(crate) use client::Provider;
pub(crate) use route::Route;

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
        self.serving(model_of(bundle)?)
    }

    fn serving(&self, ModelName { provider: name, .. }: &ModelName) -> Result<&Arc<Provider>> {
        self.0.get(name).ok_or_else(|| {
            missing(format!(
                "the provider `{name}` is not configured; add it under `providers` in the settings"
            ))
        })
    }

    /// Each model at its provider and then at that one's failovers. The first must be configured.
    pub fn routes(&self, first: &ModelName, fallbacks: &[ModelName]) -> Result<Vec<Route>> {
        self.serving(first)?;
        let mut routes: Vec<Route> = Vec::new();
        for name in std::iter::once(first).chain(fallbacks) {
            let own = self.0.get(&name.provider);
            let others =
                own.into_iter().flat_map(|it| &it.failover).filter_map(|it| self.0.get(it));
            for provider in own.into_iter().chain(others) {
                let is_known =
                    |it: &Route| Arc::ptr_eq(&it.provider, provider) && it.model == name.id;
                if !routes.iter().any(is_known) {
                    let (provider, model) = (provider.clone(), name.id.clone());
                    let (is_standby, is_fallback) = (!routes.is_empty(), name != first);
                    routes.push(Route { provider, model, is_standby, is_fallback });
                }
            }
        }
        Ok(routes)
    }

    /// The bundle's model, with its provider's label if that has one.
    pub fn describe(&self, bundle: &Bundle) -> Result<String> {
        let label = self.of(bundle)?.label.iter().map(|label| format!(" ({label})"));
        Ok(bundle.model().model.iter().map(ToString::to_string).chain(label).collect())
    }
}

pub(crate) fn model_of(bundle: &Bundle) -> Result<&ModelName> {
    let unnamed = || missing(format!("{} {} names no model", bundle.key(), bundle.version()));
    bundle.model().model.as_ref().ok_or_else(unnamed)
}

fn missing(why: String) -> Error {
    Error::unprocessable("MODEL_COMPATIBILITY_MISSING", why)
}
