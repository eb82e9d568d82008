//! Bundles on their way to a registry, and as the registry holds them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Bundle, BundleFiles, Manifest};
use crate::InputError;

/// A bundle that has not been verified yet. Without content it is only a record.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Upload {
    pub manifest: Manifest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<BundleFiles>,
}

impl Upload {
    pub fn verify(&self) -> Result<Registered, InputError> {
        let manifest = self.manifest.clone();
        match &self.content {
            Some(content) => Ok(Registered::Runnable(Arc::new(Bundle::open(manifest, content)?))),
            None => {
                manifest.verify().map_err(|error| error.in_file(manifest.path()))?;
                Ok(Registered::Record(Box::new(manifest)))
            }
        }
    }

    /// For stored bundles: damage to one must not hide the others, nor stop a rollback from it.
    pub fn verify_stored(self) -> Registered {
        self.verify().unwrap_or_else(|fault| Registered::Damaged(Box::new(self.manifest), fault))
    }
}

/// A version that a registry or workspace knows.
#[derive(Debug, Clone)]
pub enum Registered {
    Runnable(Arc<Bundle>),
    /// A manifest with no content: history that can be listed and compared, but not run.
    Record(Box<Manifest>),
    /// Stored, but no longer verifying.
    Damaged(Box<Manifest>, InputError),
}

impl Registered {
    pub fn manifest(&self) -> &Manifest {
        match self {
            Self::Runnable(bundle) => bundle.manifest(),
            Self::Record(manifest) | Self::Damaged(manifest, _) => manifest,
        }
    }

    pub fn bundle(&self) -> Option<&Arc<Bundle>> {
        match self {
            Self::Runnable(bundle) => Some(bundle),
            Self::Record(_) | Self::Damaged(..) => None,
        }
    }

    /// The bundle, or why there is none and what to do about it.
    pub fn runnable(&self) -> Result<&Arc<Bundle>, String> {
        let version = &self.manifest().bundle_version;
        match self {
            Self::Runnable(bundle) => Ok(bundle),
            Self::Record(_) => {
                Err(format!("{version} is a manifest with no content. Push its content."))
            }
            Self::Damaged(_, fault) => {
                Err(format!("{version} no longer verifies ({fault}). Push it again."))
            }
        }
    }

    pub fn to_upload(&self) -> Upload {
        Upload {
            manifest: self.manifest().clone(),
            content: self.bundle().map(|b| b.content().clone()),
        }
    }
}
