//! Which requests are sealed, and a package on its way there.

use std::collections::HashMap;
use std::sync::Arc;

use axum::http::StatusCode;
use domain::evidence::{Package, Replayed, SealedRequest, Stage};
use domain::{PromptKey, Scope, Timestamp, Version};
use engine::bundle::{Bundle, Registered};
use engine::prepare::{Event, PromptInput};
use engine::registry::{Descriptor, Registry, Release};
use parking_lot::Mutex;

use super::Sealer;
use super::queue::Room;
use crate::platform::settings::OnFailure;
use crate::platform::{Error, Reservation, Result};

const SAMPLE_SALT: &str = "capture";

/// Why a package is sealed, which decides what it means if that fails.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SealReason {
    /// The window or the sample took it, so `evidence.on-failure` applies.
    Evidence,
    /// Only a shadow or a minimum action asks for it, and neither may fail a live answer.
    Incidental,
    /// Only monitors may want it. The answer does not wait: they seal it if they score it.
    Scored,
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
        let mut windows = self.0.lock();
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
    /// The sealer writes it into the package, off the request's thread.
    pub(super) input: PromptInput,
    pub(super) input_bytes: usize,
    need: SealReason,
    /// Its request's part of the memory budget, of which the package takes its own into the queue.
    pub memory: Option<Reservation>,
}

impl Capture {
    pub fn new(
        registry: &Registry,
        bundle: &Arc<Bundle>,
        subject: SealedRequest,
        stage: Stage,
        input: &PromptInput,
        need: SealReason,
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
        let live = registry.serving(scope).active.map(|active| &active.version);
        let live = live.filter(|&live| live != version);
        let way_back = live.or_else(|| registry.previous_active(scope)).cloned();
        let descriptor =
            Descriptor::new(&Registered::Runnable(bundle.clone()), &release, evaluation, way_back);

        let mut package = Package::begin(subject, stage, descriptor);
        package.model = bundle.model().model.as_ref().map(ToString::to_string);
        let (input, input_bytes) = (input.clone(), input.built_bytes());
        Self { package, bundle: bundle.clone(), input, input_bytes, need, memory: None }
    }

    pub fn is_left_to_monitors(&self) -> bool {
        self.need == SealReason::Scored
    }

    /// For a further answer to a request, whose one plain shadow id is taken or may be.
    pub fn asked_again(mut self, replay_id: &str, at: Timestamp) -> Self {
        self.package.replayed = Some(Replayed { replay_id: replay_id.to_owned(), at });
        self.package.package_id = self.package.own_id();
        self
    }
}

impl Sealer {
    /// All requests in the window after a start or a change, and then a stable sample and what is held.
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
                    .includes(SAMPLE_SALT, event.correlation().unwrap_or(nonce))
                || self.snapshots.current().held.covers(&registry.key, event))
    }

    /// Room for the package of a call that is about to be made. None if it is to go without.
    pub(crate) async fn room_for(&self, capture: &Capture) -> Result<Option<Room>> {
        let room = self.sealing.room(capture).await;
        if room.is_none() {
            // A shadow is called only for its package.
            if self.is_required(capture) || capture.package.stage == Stage::Shadow {
                return Err(not_sealed());
            }
            self.note_gap(&capture.place(), &capture.package.package_id);
        }
        Ok(room)
    }

    fn is_required(&self, capture: &Capture) -> bool {
        capture.need == SealReason::Evidence
            && self.settings.evidence.on_failure == OnFailure::Refuse
    }

    /// For a finished package that holds no room yet. Returns whether it was committed.
    pub(crate) async fn seal_finished(self: &Arc<Self>, capture: Capture) -> bool {
        let Some(room) = self.sealing.room(&capture).await else {
            self.note_gap(&capture.place(), &capture.package.package_id);
            return false;
        };
        self.seal_now(room, capture).await
    }

    /// Returns the package's id only once it is committed.
    pub(crate) async fn seal(
        self: &Arc<Self>,
        room: Room,
        capture: Capture,
    ) -> Result<Option<String>> {
        let required = self.is_required(&capture);
        let id = capture.package.package_id.clone();
        // While the store is failing, an answer that may go without its package does not wait.
        // A shadow has no caller to hold up, and is counted by what becomes of its package.
        if !required && capture.package.stage == Stage::Decision && self.sealing.is_failing() {
            self.seal_later(room, capture);
            return Ok(None);
        }
        match self.seal_now(room, capture).await {
            true => Ok(Some(id)),
            false if required => Err(not_sealed()),
            false => Ok(None),
        }
    }
}

pub(crate) fn not_sealed() -> Error {
    let message = "the evidence could not be stored";
    Error::new(StatusCode::SERVICE_UNAVAILABLE, "EVIDENCE_UNAVAILABLE", message)
}
