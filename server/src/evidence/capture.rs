//! Which requests are sealed, and a package on its way there.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use axum::http::StatusCode;
use domain::bundle::{Bundle, Descriptor, Registered};
use domain::evidence::{Package, Stage, Subject};
use domain::input::built_bytes;
use domain::release::{Registry, Release};
use domain::runtime::{Event, PromptInput};
use domain::{PromptKey, Scope, Timestamp, Version};

use crate::settings::OnFailure;
use crate::{Error, Result, Services};

const SAMPLE_SALT: &str = "capture";

/// Why a package is sealed, which decides what it means if that fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// The window or the sample took it, so `evidence.on-failure` applies.
    Evidence,
    /// Only a shadow or a minimum action asks for it, and neither may fail a live answer.
    Incidental,
}

/// For each version, when it last changed and how many requests this node has had for it since.
#[derive(Default)]
pub(crate) struct Windows(Mutex<HashMap<(PromptKey, Version), Window>>);

type Window = (Option<Timestamp>, u64);

impl Windows {
    /// Counts a request, and returns how many came before it.
    fn count(&self, registry: &Registry, version: &Version) -> u64 {
        let serving = registry
            .releases
            .iter()
            .filter(|release| release.version == *version && release.state.serves());
        let changed_at = serving.map(|release| release.updated_at).max();
        let mut windows = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (since, seen) = windows.entry((registry.key.clone(), version.clone())).or_default();
        if changed_at > *since {
            (*since, *seen) = (changed_at, 0);
        }
        *seen += 1;
        *seen - 1
    }
}

pub(crate) struct Capture {
    pub package: Package,
    pub(super) bundle: Arc<Bundle>,
    pub(super) input_bytes: usize,
    need: Need,
}

impl Capture {
    pub fn new(
        registry: &Registry,
        bundle: &Arc<Bundle>,
        subject: Subject,
        stage: Stage,
        input: &PromptInput,
        need: Need,
    ) -> Self {
        let (scope, version) = (&subject.registry_scope, bundle.version());
        let release = [scope, &Scope::global()]
            .into_iter()
            .find_map(|scope| registry.release(scope, version))
            .cloned();
        let release = release.unwrap_or_else(|| {
            Release::available(scope.clone(), version.clone(), subject.captured_at)
        });
        let evaluation = release.decision.as_ref().and_then(|decision| decision.evaluation.clone());
        let live = registry
            .serving(scope)
            .active
            .map(|active| &active.version)
            .filter(|&live| live != version);
        let way_back = live.or_else(|| registry.previous_active(scope)).cloned();
        let descriptor =
            Descriptor::new(&Registered::Runnable(bundle.clone()), &release, evaluation, way_back);

        let mut package = Package::begin(subject, stage, descriptor, input);
        package.model = bundle.model().model.as_ref().map(ToString::to_string);
        let input_bytes = built_bytes(&package.content_mut().input);
        Self { package, bundle: bundle.clone(), input_bytes, need }
    }
}

impl Services {
    /// All requests in the window after a start or a change, and then a stable sample.
    pub(crate) fn wants_evidence(
        &self,
        registry: &Registry,
        version: &Version,
        event: &Event,
        nonce: &str,
    ) -> bool {
        let settings = &self.settings.evidence;
        settings.capture_enabled
            && (self.windows.count(registry, version) < settings.full_capture_after_change
                || settings
                    .sample_percent
                    .includes(SAMPLE_SALT, event.correlation().unwrap_or(nonce)))
    }

    /// Returns the package's id only once it is committed.
    pub(crate) async fn seal(&self, capture: Capture) -> Result<Option<String>> {
        let required = capture.need == Need::Evidence
            && self.settings.evidence.on_failure == OnFailure::Refuse;
        let id = capture.package.package_id.clone();
        // While the store is failing, an answer that may go without its package does not wait.
        // A shadow has no caller to hold up, and is counted by what becomes of its package.
        if !required && capture.package.stage == Stage::Decision && self.sealer.is_failing() {
            self.seal_later(capture);
            return Ok(None);
        }
        match self.seal_now(capture).await {
            true => Ok(Some(id)),
            false if required => Err(not_sealed()),
            false => Ok(None),
        }
    }
}

pub(crate) fn not_sealed() -> Error {
    Error::new(
        StatusCode::SERVICE_UNAVAILABLE,
        "EVIDENCE_UNAVAILABLE",
        "the evidence could not be stored",
    )
}
