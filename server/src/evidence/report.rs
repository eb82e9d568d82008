//! Evidence from an application that called the model itself.

use std::time::Duration;

use domain::access::Principal;
use domain::evidence::{Provenance, Stage, Subject};
use domain::input::from_json;
use domain::runtime::{RenderRequest, RequestId, Usage};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::capture::not_sealed;
use super::{Capture, Need};
use crate::{Error, Result, Services};

pub(crate) const REPORTING_PERIOD: Duration = Duration::from_hours(7 * 24);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub(crate) struct Report {
    request_id: String,
    request: RenderRequest,
    /// Kept as the very bytes that came.
    messages: Box<RawValue>,
    answer: Value,
    usage: Option<Value>,
    latency_ms: Option<u64>,
}

impl Services {
    /// What a request id says, if this caller may still report on it.
    pub(crate) fn reportable(&self, by: &Principal, request_id: &str) -> Result<RequestId> {
        let forged = || {
            Error::unprocessable("INVALID_REQUEST_ID", "requestId: this server did not issue it")
        };
        let id = self.signer.open_request(request_id).ok_or_else(forged)?;
        by.runtime_scope(&id.prompt_key, Some(&id.scope))?;
        if id.issued_at() + REPORTING_PERIOD < self.now() {
            return Err(Error::unprocessable(
                "REQUEST_ID_EXPIRED",
                "requestId: reports are taken for 7 days",
            ));
        }
        Ok(id)
    }

    /// Returns the package's id, which is the same however often the request is reported.
    pub(crate) async fn report_evidence(&self, by: &Principal, report: Report) -> Result<String> {
        let id = self.reportable(by, &report.request_id)?;
        // Otherwise a report could get in first, and take the place of what was observed.
        if id.observed {
            return Err(Error::unprocessable(
                "INVALID_REQUEST_ID",
                "requestId: this call went through the gateway, which seals its own evidence",
            ));
        }
        if !self.signer.issued_for(&id, &report.request) {
            return Err(Error::unprocessable(
                "REQUEST_MISMATCH",
                "request: this is not the render request that got this requestId",
            ));
        }
        if from_json::<Vec<domain::Object>>(report.messages.get()).is_err() {
            return Err(Error::unprocessable(
                "INVALID_INPUT",
                "messages: expected the list of messages that was sent",
            ));
        }
        let uncounted = || {
            Error::unprocessable(
                "INVALID_INPUT",
                "usage: expected inputTokens and outputTokens, or the provider's own usage object",
            )
        };
        let usage = report.usage.map(|given| Usage::reported(&given).ok_or_else(uncounted));
        let usage = usage.transpose()?;
        if !self.settings.evidence.capture_enabled {
            return Err(Error::unprocessable(
                "CAPTURE_DISABLED",
                "this server stores no evidence (evidence.capture-enabled)",
            ));
        }

        let deployment = self.deployment(by, &id.prompt_key)?;
        let bundle = match deployment.bundles.get(&id.version) {
            Some(compiled) => compiled.clone(),
            None => {
                let stored = self.bundle(&id.prompt_key, &id.version).await?;
                stored
                    .runnable()
                    .map_err(|why| Error::unprocessable("BUNDLE_NOT_RUNNABLE", why))?
                    .clone()
            }
        };
        let RenderRequest { event, input, .. } = report.request;
        let subject = Subject::of(&id, report.request_id, event);
        let mut capture = Capture::new(
            &deployment.registry,
            &bundle,
            subject,
            Stage::Decision,
            &input,
            Need::Evidence,
        );
        let package = &mut capture.package;
        package.provenance = Provenance::Reported;
        (package.outcome.usage, package.outcome.latency_ms) = (usage, report.latency_ms);
        let content = package.content_mut();
        content.request = format!(r#"{{"messages":{}}}"#, report.messages);
        content.answer =
            report.answer.as_str().map_or_else(|| report.answer.to_string(), str::to_owned);
        content.answer_text.clone_from(&content.answer);

        let package_id = package.package_id.clone();
        if self.seal_now(capture).await { Ok(package_id) } else { Err(not_sealed()) }
    }
}
