use std::sync::Arc;

use axum::http::HeaderMap;
use domain::access::Principal;
use domain::bundle::Bundle;
use domain::runtime::protocol::Protocol;
use domain::runtime::{Context, Deployment, RenderAnswer, RenderRequest, Selected};
use domain::{Object, PromptKey};

use crate::evidence::Need;
use crate::random::request_key;
use crate::telemetry::{Origin, Purpose};
use crate::{Error, Result, Services};

impl Services {
    /// For an application that calls the model itself.
    pub fn render(
        &self,
        by: &Principal,
        request: &RenderRequest,
        headers: &HeaderMap,
    ) -> Result<RenderAnswer> {
        let deployment = self.deployment(by, &request.prompt_key)?;
        let selected = self.select(by, &deployment, request, Purpose::Render)?;
        self.announce(&selected, Purpose::Render, headers);
        if let Some(watch) = self.watch(&deployment, &selected) {
            watch.rendered();
        }
        let shadow =
            self.plan_shadow(&deployment, request, &selected, (Protocol::OpenAi, &Object::new()));
        let capture = self.need(&deployment, request, &selected, shadow.is_some()).is_some();
        shadow.into_iter().for_each(|run| self.start_shadow(run));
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
        let origin = Origin::of(selected.bundle, purpose, &selected.id.nonce);
        let origin = Arc::new(Origin { source: Some(selected.source), traceparent, ..origin });
        self.prompt_assembled(&origin, &selected.prepared);
        origin
    }

    /// Why the request is to be sealed, if it is.
    pub(super) fn need(
        &self,
        deployment: &Deployment,
        request: &RenderRequest,
        selected: &Selected<'_>,
        shadowed: bool,
    ) -> Option<Need> {
        let wanted = self.wants_evidence(
            &deployment.registry,
            selected.bundle.version(),
            &request.event,
            &selected.id.nonce,
        );
        let ruled = selected.prepared.floor.is_some() && self.settings.evidence.capture_enabled;
        wanted.then_some(Need::Evidence).or((shadowed || ruled).then_some(Need::Incidental))
    }

    pub(crate) fn deployment(&self, by: &Principal, key: &PromptKey) -> Result<Arc<Deployment>> {
        // Checked first, so that a token cannot learn which other keys exist.
        by.runtime_scope(key, None)?;
        self.snapshots
            .current()
            .deployments
            .get(key)
            .cloned()
            .ok_or_else(|| Error::unknown_key(key))
    }

    pub(super) fn select<'a>(
        &self,
        by: &Principal,
        deployment: &'a Deployment,
        request: &'a RenderRequest,
        purpose: Purpose,
    ) -> Result<Selected<'a>> {
        let (key, observed) = (&request.prompt_key, matches!(purpose, Purpose::Gateway));
        let now = self.now();
        let context = Context {
            scope: &by.runtime_scope(key, request.registry_scope.as_ref())?,
            selector: self.settings.selector_for(key),
            can_run: &|bundle: &Bundle| !observed || self.providers.can_run(bundle),
            observed,
            signer: &self.signer,
            limits: &self.settings.limits,
            now,
            nonce: &request_key(now),
        };
        let selected = deployment.select(request, &context)?;
        if let Some((version, cause)) = &selected.passed_over
            && self.snapshots.is_new_fallback(key, version)
        {
            let default = selected.bundle.version();
            tracing::warn!(%key, %version, cause, %default, "the chosen version cannot answer, so the default does");
        }
        Ok(selected)
    }
}
