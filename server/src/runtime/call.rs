//! One call to a provider, from the prepared request to its report to telemetry.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use domain::Object;
use domain::bundle::Bundle;
use domain::runtime::protocol::{Answer, Protocol, Upstream};
use domain::runtime::{Completion, PromptInput, Selected, prepare};
use serde_json::Value;

use crate::provider::Provider;
use crate::telemetry::{ModelCall, Origin, Purpose};
use crate::{Error, Result, Services};

/// Reports itself when it is dropped, so a call that its caller abandons is counted too.
pub(super) struct Call {
    services: Services,
    pub provider: Arc<Provider>,
    /// The exact bytes that the provider gets.
    pub request: Bytes,
    pub report: ModelCall,
    started: Instant,
}

/// A provider's whole answer, whatever its status.
pub(super) struct Whole {
    pub status: StatusCode,
    pub body: String,
    /// None unless the status is a success and the body holds an answer.
    pub answer: Option<Answer>,
}

pub(super) fn origin_of(
    selected: &Selected<'_>,
    purpose: Purpose,
    traceparent: Option<String>,
) -> Arc<Origin> {
    let origin = origin(selected.bundle, purpose, &selected.nonce);
    Arc::new(Origin { source: Some(selected.source), traceparent, ..origin })
}

fn origin(bundle: &Bundle, purpose: Purpose, run_id: &str) -> Origin {
    Origin {
        purpose,
        run_id: run_id.to_owned(),
        prompt_key: bundle.key().clone(),
        version: bundle.version().clone(),
        bundle_hash: bundle.hash(),
        source: None,
        traceparent: None,
    }
}

impl Call {
    pub fn new(
        services: &Services,
        provider: &Arc<Provider>,
        upstream: &Upstream,
        origin: Arc<Origin>,
    ) -> Result<Self> {
        let option = |name: &str| upstream.options.get(name);
        Ok(Self {
            request: serde_json::to_vec(upstream).map_err(Error::internal)?.into(),
            report: ModelCall {
                origin,
                provider: provider.name.clone(),
                kind: provider.kind,
                model: upstream.model.clone(),
                temperature: option("temperature").and_then(Value::as_f64),
                top_p: option("top_p").and_then(Value::as_f64),
                max_tokens: upstream.max_tokens(),
                streamed: option("stream").is_some_and(|stream| stream == true),
                started_at: services.now(),
                duration: Duration::ZERO,
                first_chunk: None,
                usage: None,
                finish_reason: None,
                // Stands unless the call gets as far as an outcome.
                error: Some("CANCELLED"),
            },
            services: services.clone(),
            provider: provider.clone(),
            started: Instant::now(),
        })
    }

    pub async fn send(&mut self, headers: HeaderMap) -> Result<reqwest::Response> {
        let response = self.provider.send(self.request.clone(), headers).await;
        response.inspect_err(|error| self.failed(error.code))
    }

    pub async fn read_whole(&mut self, response: reqwest::Response) -> Result<Whole> {
        let (status, provider) = (response.status(), &self.provider);
        let whole = provider.read_whole(response).await.and_then(|body| {
            let answer =
                Answer::read(provider.protocol(), &body).ok().filter(|_| status.is_success());
            // JSON that we cannot read may still mean something to a caller of the same protocol.
            if status.is_success()
                && answer.is_none()
                && serde_json::from_str::<Object>(&body).is_err()
            {
                return Err(provider.unreadable());
            }
            Ok(Whole { status, answer, body })
        });
        match &whole {
            Ok(Whole { answer: Some(answer), .. }) => self.answered(answer),
            Ok(_) => self.failed("PROVIDER_ERROR"),
            Err(error) => self.failed(error.code),
        }
        whole
    }

    pub fn note_chunk(&mut self) {
        self.report.first_chunk.get_or_insert_with(|| self.started.elapsed());
    }

    pub fn answered(&mut self, answer: &Answer) {
        self.report.usage = answer.usage;
        self.report.finish_reason = answer.finish.map(Into::into);
        self.report.error = None;
        self.report.duration = self.started.elapsed();
    }

    pub fn failed(&mut self, code: &'static str) {
        self.report.error = Some(code);
        self.report.duration = self.started.elapsed();
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.report.duration.is_zero() {
            self.report.duration = self.started.elapsed();
        }
        self.services.model_called(self.report.clone());
    }
}

impl Services {
    /// Our own call to a bundle's model, where anything but an answer is an error.
    pub(crate) async fn ask(
        &self,
        bundle: &Bundle,
        input: &PromptInput,
        purpose: Purpose,
        run_id: &str,
    ) -> Result<Completion> {
        let provider = self.providers.of(bundle)?;
        let prepared = prepare(bundle, input, &self.settings.limits)?;
        let origin = Arc::new(origin(bundle, purpose, run_id));
        self.prompt_assembled(&origin, &prepared);
        let upstream =
            Upstream::new(bundle, &prepared, Object::new(), Protocol::OpenAi, provider.protocol())?;

        let mut call = Call::new(self, provider, &upstream, origin)?;
        let response = call.send(HeaderMap::new()).await?;
        let Whole { status, body, answer } = call.read_whole(response).await?;
        answer.map(|answer| answer.completion()).ok_or_else(|| {
            if status.is_success() {
                return provider.unreadable();
            }
            let said = Protocol::error_message(&body);
            let message = format!("the provider `{}` answered {status}: {said}", provider.name);
            // These statuses reject the request itself, and would again.
            if matches!(status.as_u16(), 400 | 404 | 410 | 413 | 422) {
                return Error::unprocessable("PROVIDER_ERROR", message);
            }
            Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_ERROR", message)
        })
    }
}
