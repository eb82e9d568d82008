use std::sync::Arc;

use domain::PromptKey;
use domain::access::Principal;
use domain::bundle::Bundle;
use domain::runtime::{Context, Deployment, RenderAnswer, RenderRequest, Selected};

use super::call::origin_of;
use crate::telemetry::Purpose;
use crate::{Error, Result, Services, random_secret};

impl Services {
    /// For an application that calls the model itself.
    pub fn render(&self, by: &Principal, request: &RenderRequest) -> Result<RenderAnswer> {
        let deployment = self.deployment(by, &request.prompt_key)?;
        let selected = self.select(by, &deployment, request, &|_| true)?;
        self.prompt_assembled(&origin_of(&selected, Purpose::Render, None), &selected.prepared);
        Ok(selected.into())
    }

    pub(super) fn deployment(&self, by: &Principal, key: &PromptKey) -> Result<Arc<Deployment>> {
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
        can_run: &(dyn Fn(&Bundle) -> bool + Sync),
    ) -> Result<Selected<'a>> {
        let key = &request.prompt_key;
        let context = Context {
            scope: &by.runtime_scope(key, request.registry_scope.as_ref())?,
            selector: self.settings.selector_for(key),
            can_run,
            signer: &self.signer,
            limits: &self.settings.limits,
            now: self.now(),
            nonce: &random_secret::<12>(),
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
