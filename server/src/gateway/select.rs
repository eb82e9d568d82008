use std::collections::HashSet;
use std::sync::Arc;

use axum::http::HeaderMap;
use domain::access::Principal;
use domain::usage::Purpose;
use domain::{PromptKey, Version};
use engine::bundle::Bundle;
use engine::prepare::RenderRequest;

use engine::select::{Context, Deployment, RenderAnswer, Selected, Signer};
use parking_lot::Mutex;

use super::call::{ModelCalls, Served};
use super::shadow::{CopiedRequest, Shadows};
use crate::platform::{Clock, Result, Settings, request_key};
use crate::shared::telemetry::{Origin, Telemetry};
use crate::shared::{Observations, Providers, RequestedScopes, SealReason, Sealer, Snapshots};

pub struct Gateway {
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
    pub(crate) signer: Arc<Signer>,
    pub(crate) providers: Arc<Providers>,
    pub(crate) snapshots: Arc<Snapshots>,
    pub(crate) scopes: Arc<RequestedScopes>,
    pub(crate) observations: Arc<Observations>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) sealer: Arc<Sealer>,
    pub(crate) calls: Arc<ModelCalls>,
    pub(crate) shadows: Arc<Shadows>,
    /// So that each is logged once.
    pub(crate) reported_fallbacks: Mutex<HashSet<(PromptKey, Version)>>,
}

impl Gateway {
    /// For an application that calls the model itself.
    pub fn render(
        &self,
        by: &Principal,
        request: &RenderRequest,
        headers: &HeaderMap,
    ) -> Result<RenderAnswer> {
        let deployment = self.snapshots.deployment(by, &request.prompt_key)?;
        let selected = self.select(by, &deployment, request, Purpose::Render)?;
        self.announce(&selected, Purpose::Render, headers);
        self.observations.watch(&deployment, &selected).rendered();

        let copy = self.shadows.copy(&deployment, request, &selected);
        let need = self.need(&deployment, request, &selected, copy.as_deref());
        // Monitors ask both versions themselves, since what is reported may depend on how it went.
        let capture = need.is_some_and(|need| need != SealReason::Scored);
        copy.into_iter().for_each(|copy| self.shadows.start(copy, Served::default()));
        Ok(RenderAnswer { capture, ..selected.into() })
    }

    /// Tells telemetry of the assembly, and returns what the call's events will name.
    pub(super) fn announce(
        &self,
        selected: &Selected<'_>,
        purpose: Purpose,
        headers: &HeaderMap,
    ) -> Arc<Origin> {
        let traceparent =
            headers.get("traceparent").and_then(|value| value.to_str().ok()).map(str::to_owned);
        let purpose =
            if self.settings.is_open(&selected.id.scope) { Purpose::OpenScope } else { purpose };
        let origin = Origin::of(selected.bundle, purpose, &selected.id.nonce);
        let scope = Some(selected.id.scope.clone());
        let origin =
            Arc::new(Origin { source: Some(selected.source), scope, traceparent, ..origin });
        self.telemetry.prompt_assembled(&origin, &selected.prepared);
        origin
    }

    /// Why the request is to be sealed, if it is.
    pub(super) fn need(
        &self,
        deployment: &Deployment,
        request: &RenderRequest,
        selected: &Selected<'_>,
        copy: Option<&CopiedRequest>,
    ) -> Option<SealReason> {
        let (registry, version) = (&deployment.registry, selected.bundle.version());
        let (event, nonce) = (&request.event, &selected.id.nonce);
        let wanted = self.sealer.wants_evidence(registry, version, event, nonce);
        let is_scored = copy.map(|copy| copy.monitoring.is_some());
        let reasons = [
            (wanted, SealReason::Evidence),
            (selected.prepared.floor.is_some() || is_scored == Some(false), SealReason::Incidental),
            (is_scored == Some(true), SealReason::Scored),
        ];
        let first = reasons.into_iter().find_map(|(applies, reason)| applies.then_some(reason));
        first.filter(|_| self.settings.evidence.capture_enabled)
    }

    pub(super) fn select<'a>(
        &self,
        by: &Principal,
        deployment: &'a Deployment,
        request: &'a RenderRequest,
        purpose: Purpose,
    ) -> Result<Selected<'a>> {
        let (key, observed) = (&request.prompt_key, matches!(purpose, Purpose::Gateway));
        let now = self.clock.now();
        let scope = &by.runtime_scope(key, request.registry_scope.as_ref())?;
        let context = Context {
            scope,
            is_open: self.settings.is_open(scope),
            selector: self.settings.selector_for(key),
            can_run: &|bundle: &Bundle| !observed || self.providers.can_run(bundle),
            observed,
            signer: &self.signer,
            limits: &self.settings.limits,
            now,
            nonce: &request_key(now),
        };
        self.settings.require_scope(context.scope)?;
        self.scopes.note(context.scope);
        let selected = deployment.select(request, &context)?;
        if let Some((version, cause)) = &selected.passed_over
            && self.reported_fallbacks.lock().insert((key.clone(), version.clone()))
        {
            let default = selected.bundle.version();
            tracing::warn!(%key, %version, cause, %default, "the chosen version cannot answer, so the default does");
        }
        Ok(selected)
    }
}
