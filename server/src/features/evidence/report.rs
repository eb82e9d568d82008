//! Evidence from an application that called the model itself.

use domain::access::Principal;
use domain::evidence::{Provenance, SealedRequest, Stage};
use engine::input::from_json;
use engine::prepare::RenderRequest;
use engine::protocol::Usage;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::SealedEvidence;
use crate::gateway::reportable;
use crate::platform::{Error, Result};
use crate::shared::{Capture, SealReason, not_sealed};
use crate::store;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct EvidenceReport {
    request_id: String,
    request: RenderRequest,
    /// Kept as the very bytes that came.
    messages: Box<RawValue>,
    answer: Value,
    usage: Option<Value>,
    latency_ms: Option<u64>,
}

impl SealedEvidence {
    /// Returns the package's id, which is the same however often the request is reported.
    pub(crate) async fn report_evidence(
        &self,
        by: &Principal,
        report: EvidenceReport,
    ) -> Result<String> {
        let id = reportable(&self.signer, self.clock.now(), by, &report.request_id)?;
        // Otherwise a report could get in first, and take the place of what was observed.
        if id.observed {
            return Err(Error::unprocessable(
                "INVALID_REQUEST_ID",
                "requestId: this call went through the gateway, which seals its own evidence",
            ));
        }
        if !self.signer.issued_for(&id, &report.request) {
            let message = "request: this is not the render request that got this requestId";
            return Err(Error::unprocessable("REQUEST_MISMATCH", message));
        }
        if from_json::<Vec<domain::Object>>(report.messages.get()).is_err() {
            let message = "messages: expected the list of messages that was sent";
            return Err(Error::unprocessable("INVALID_INPUT", message));
        }
        let counts =
            "usage: expected inputTokens and outputTokens, or the provider's own usage object";
        let uncounted = || Error::unprocessable("INVALID_INPUT", counts);
        let usage = report.usage.map(|given| Usage::reported(&given).ok_or_else(uncounted));
        let usage = usage.transpose()?;
        if !self.settings.evidence.capture_enabled {
            let message = "this server stores no evidence (evidence.capture-enabled)";
            return Err(Error::unprocessable("CAPTURE_DISABLED", message));
        }

        let deployment = self.snapshots.deployment(by, &id.prompt_key)?;
        let bundle = match deployment.bundles.get(&id.version) {
            Some(compiled) => compiled.clone(),
            None => self.prompts.runnable_bundle(&id.prompt_key, &id.version).await?,
        };
        let RenderRequest { event, input, .. } = report.request;
        let subject = SealedRequest::of(&id, report.request_id, event);
        let (registry, need) = (&deployment.registry, SealReason::Evidence);
        let mut capture =
            Capture::new(registry, &bundle, subject.clone(), Stage::Decision, &input, need);
        let package = &mut capture.package;
        package.provenance = Provenance::Reported;
        (package.outcome.usage, package.outcome.latency_ms) = (usage, report.latency_ms);
        let content = package.content_mut();
        content.request = format!(r#"{{"messages":{}}}"#, report.messages);
        content.answer =
            report.answer.as_str().map_or_else(|| report.answer.to_string(), str::to_owned);
        content.answer_text.clone_from(&content.answer);

        let (text, package_id) = (content.answer.clone(), package.package_id.clone());
        let is_first = self.snapshots.monitoring(&id.prompt_key).is_some()
            && !store::log::has_package(&mut self.database.read().await?, &package_id).await?;
        if !self.sealer.seal_finished(capture).await {
            return Err(not_sealed());
        }
        if is_first {
            self.shadows.score_reported((deployment, bundle), (&id, subject), input, text);
        }
        Ok(package_id)
    }
}
