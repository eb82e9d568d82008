//! What is typed into the forms of a release's page.

use engine::registry::State;
use serde::Deserialize;

use crate::cards::rollout::GuardMode;

/// The fields of any of the forms, as text, so that a wrong value can be shown again.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct ReleaseForm {
    pub reason: String,
    pub target: Option<State>,
    pub percent: String,
    pub tenants: String,
    pub families: String,
    pub guard: GuardMode,
    pub assign: String,
    pub to: Option<String>,
    pub emergency: bool,
    pub waive: bool,
    pub follow: bool,
    pub archive: Option<bool>,
    pub sample: Option<String>,
    pub cap: String,
}
