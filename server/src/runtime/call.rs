//! One call to a provider, from the prepared request to its package and its report to telemetry.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use domain::Object;
use domain::evidence::{Package, Retry};
use domain::input::from_json;
use domain::prompt::{Ruling, RulingResult};
use domain::rollout::Cause;
use domain::runtime::protocol::{Answer, StreamEvent, Upstream, without_credentials};
use serde_json::Value;

use super::shadow::ShadowRun;
use crate::evidence::Capture;
use crate::provider::Provider;
use crate::rollout::Watch;
use crate::telemetry::{ModelCall, Origin};
use crate::{Error, Result, Services};

const CANCELLED: &str = "CANCELLED";

/// A call that is ready to be made.
#[derive(Clone)]
pub(super) struct Request {
    pub provider: Arc<Provider>,
    pub upstream: Upstream,
    pub origin: Arc<Origin>,
}

/// Does its accounting when it is dropped, so a call that its caller abandons is recorded too.
pub(super) struct Call {
    services: Services,
    pub provider: Arc<Provider>,
    body: Bytes,
    report: ModelCall,
    started: Instant,
    /// Boxed, because it is large and mostly absent.
    capture: Option<Box<Capture>>,
    /// Started once this call is over.
    pub shadow: Option<ShadowRun>,
    pub watch: Option<Watch>,
}

/// A provider's whole answer, whatever its status.
pub(super) struct Whole {
    pub status: StatusCode,
    pub body: String,
    /// None unless the status is a success and the body holds an answer.
    pub answer: Option<Answer>,
}

impl Request {
    /// The body as a package would hold it.
    pub fn sealed_body(&self) -> Result<String> {
        let body = serde_json::to_string(&self.upstream).map_err(Error::internal)?;
        Ok(without_credentials(&body, &self.upstream.options))
    }

    pub fn start(self, services: &Services, mut capture: Option<Capture>) -> Result<Call> {
        let Self { provider, upstream, origin } = self;
        let body = serde_json::to_string(&upstream).map_err(Error::internal)?;
        if let Some(Capture { package, .. }) = &mut capture {
            package.protocol = Some(provider.protocol());
            package.content_mut().request = without_credentials(&body, &upstream.options);
        }
        let option = |name: &str| upstream.options.get(name);
        let report = ModelCall {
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
            error: Some(CANCELLED),
        };
        Ok(Call {
            services: services.clone(),
            provider,
            body: body.into(),
            report,
            started: Instant::now(),
            capture: capture.map(Box::new),
            shadow: None,
            watch: None,
        })
    }
}

impl Call {
    pub async fn send(&mut self, headers: HeaderMap) -> Result<reqwest::Response> {
        let response = self.provider.send(std::mem::take(&mut self.body), headers).await;
        let response = response.inspect_err(|error| self.failed(error.code))?;
        if let Some(package) = self.package() {
            package.outcome.status = Some(response.status().as_u16());
        }
        Ok(response)
    }

    pub async fn read_whole(&mut self, response: reqwest::Response) -> Result<Whole> {
        let status = response.status();
        let body = self
            .provider
            .read_whole(response)
            .await
            .inspect_err(|error| self.failed(error.code))?;
        let answer =
            Answer::read(self.provider.protocol(), &body).ok().filter(|_| status.is_success());
        // A provider that refuses our key may quote it.
        if let Some(package) = self.package().filter(|_| !matches!(status.as_u16(), 401 | 403)) {
            package.content_mut().answer.clone_from(&body);
        }
        match &answer {
            Some(answer) => self.answered(answer),
            // JSON that we cannot read may still mean something to a caller of the same protocol.
            None if status.is_success() && from_json::<Object>(&body).is_err() => {
                let error = self.provider.unreadable();
                self.failed(error.code);
                return Err(error);
            }
            None => self.failed("PROVIDER_ERROR"),
        }
        Ok(Whole { status, body, answer })
    }

    /// Notes one event of a stream, as the provider sent it.
    pub fn heard(&mut self, StreamEvent { name, data }: &StreamEvent) {
        self.report.first_chunk.get_or_insert_with(|| self.started.elapsed());
        let limit = self.services.settings.limits.answer_bytes;
        if let Some(events) = self
            .package()
            .map(|package| &mut package.content_mut().answer)
            .filter(|events| events.len() < limit)
        {
            events.extend(name.iter().flat_map(|name| ["event: ", name, "\n"]));
            events.extend(data.lines().flat_map(|line| ["data: ", line, "\n"]).chain(["\n"]));
        }
    }

    /// Notes what a stream has said so far, in case it says no more.
    pub fn has_said(&mut self, answer: &Answer) {
        if let Some(text) = self.package().map(|package| &mut package.content_mut().answer_text) {
            text.push_str(answer.text.get(text.len()..).unwrap_or_default());
        }
    }

    pub fn answered(&mut self, answer: &Answer) {
        self.report.usage = answer.usage;
        self.report.finish_reason = answer.finish.map(Into::into);
        self.report.error = None;
        self.report.duration = self.started.elapsed();
        if let Some(watch) = &mut self.watch {
            watch.answered(answer);
        }
        if let Some(package) = self.package() {
            package.content_mut().answer_text = answer.completion().text;
        }
    }

    pub fn ruled(&mut self, ruling: Ruling) {
        if let Some(watch) = self.watch.as_mut().filter(|_| ruling.result != RulingResult::Met) {
            watch.fell_short();
        }
        if let Some(package) = self.package() {
            package.outcome.minimum_action = Some(ruling);
        }
    }

    /// `delivered` is the text that the caller gets in the end, once that is known.
    pub fn retried(&mut self, retry: Retry, delivered: Option<String>) {
        if let Some(content) = self.package().map(Package::content_mut) {
            content.retry = Some(retry);
            content.answer_text = delivered.unwrap_or_default();
        }
    }

    pub fn failed(&mut self, code: &'static str) {
        self.report.error = Some(code);
        self.report.duration = self.started.elapsed();
    }

    /// Returns the id of the committed package, if this call has one.
    pub async fn seal(&mut self) -> Result<Option<String>> {
        match self.take_capture() {
            Some(capture) => Box::pin(self.services.seal(capture)).await,
            None => Ok(None),
        }
    }

    fn package(&mut self) -> Option<&mut Package> {
        self.capture.as_mut().map(|capture| &mut capture.package)
    }

    fn take_capture(&mut self) -> Option<Capture> {
        let (mut capture, report) = (*self.capture.take()?, &self.report);
        let outcome = &mut capture.package.outcome;
        let was_streaming = report.streamed && outcome.status.is_some_and(|status| status < 300);
        outcome.partial = report.error.is_some_and(|code| was_streaming || code == CANCELLED);
        outcome.error = report.error.map(str::to_owned);
        outcome.usage = report.usage;
        outcome.latency_ms = Some(report.duration.as_millis() as u64);
        outcome.first_chunk_ms = report.first_chunk.map(|wait| wait.as_millis() as u64);
        Some(capture)
    }
}

impl Drop for Call {
    fn drop(&mut self) {
        if self.report.error == Some(CANCELLED) {
            self.failed(CANCELLED);
        }
        // A replay that got no answer leaves no package, so that it can be tried again.
        if let Some(capture) = self.take_capture().filter(|it| it.package.replayed.is_none()) {
            self.services.seal_later(capture);
        }
        if let Some(watch) = self.watch.take() {
            let failed = self.report.error.is_some_and(|code| code != CANCELLED);
            watch.called(failed.then_some(Cause::ProviderError), self.report.duration);
        }
        if let Some(run) = self.shadow.take() {
            self.services.start_shadow(run);
        }
        self.services.model_called(self.report.clone());
    }
}
