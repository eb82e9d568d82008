//! One call to a provider, from the prepared request to its package and its report to telemetry.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use domain::evidence::{Package, Retry};
use engine::prompt::{Ruling, RulingResult};
use engine::protocol::{Answer, Completion, NoAnswer, StreamEvent, Upstream, without_credentials};
use engine::select::Cause;
use serde_json::Value;

use super::pacer::Pacer;
use crate::platform::{Clock, Error, Result, Settings};
use crate::shared::telemetry::{ModelCall, Origin, Telemetry};
use crate::shared::{Capture, Provider, Providers, Room, Sealer, Watch};

/// The one way to a model, for applications and for our own calls.
pub struct ModelCalls {
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
    pub(crate) providers: Arc<Providers>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) sealer: Arc<Sealer>,
    pub(crate) pacer: Pacer,
}

const CANCELLED: &str = "CANCELLED";

/// A call that is ready to be made.
#[derive(Clone)]
pub(super) struct ReadyCall {
    pub provider: Arc<Provider>,
    pub upstream: Upstream,
    pub origin: Arc<Origin>,
}

/// Does its accounting when it is dropped, so a call that its caller abandons is recorded too.
pub(super) struct Call {
    calls: Arc<ModelCalls>,
    pub provider: Arc<Provider>,
    body: Bytes,
    report: ModelCall,
    started: Instant,
    /// Boxed, because it is large and mostly absent.
    capture: Option<Box<Capture>>,
    /// Taken before anything is sent. A call that never got so far leaves no package.
    room: Option<Room>,
    /// Hands the answer to shadows and monitors, once this call is over.
    pub follow_up: Option<Box<dyn FnOnce(Served) + Send + Sync>>,
    /// Kept only for the follow-up.
    completion: Option<Completion>,
    pub watch: Option<Watch>,
}

/// How the application's own call ended. By default, promptgate did not make it.
#[derive(Default)]
pub(super) struct Served {
    /// None if the call failed, or its caller hung up.
    pub completion: Option<Completion>,
    pub failed: bool,
    /// A package that is wanted only if the answer is scored.
    pub unsealed: Option<Capture>,
}

/// A provider's whole answer, whatever its status.
pub(super) struct WholeAnswer {
    pub status: StatusCode,
    pub body: String,
    /// None when the status is an error.
    pub answer: Option<Answer>,
}

impl ReadyCall {
    /// The body as a package would hold it.
    pub fn sealed_body(&self) -> Result<String> {
        let body = serde_json::to_string(&self.upstream).map_err(Error::internal)?;
        Ok(without_credentials(&body, &self.upstream.options))
    }

    pub fn start(self, calls: &Arc<ModelCalls>, mut capture: Option<Capture>) -> Result<Call> {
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
            started_at: calls.clock.now(),
            duration: Duration::ZERO,
            first_chunk: None,
            usage: None,
            finish_reason: None,
            // The call counts as cancelled until it has an outcome.
            error: Some(CANCELLED),
        };
        Ok(Call {
            calls: calls.clone(),
            provider,
            body: body.into(),
            report,
            started: Instant::now(),
            capture: capture.map(Box::new),
            room: None,
            follow_up: None,
            completion: None,
            watch: None,
        })
    }
}

impl Call {
    pub async fn send(&mut self, headers: HeaderMap) -> Result<reqwest::Response> {
        if let Some(capture) = self.capture.as_ref().filter(|it| !it.is_left_to_monitors()) {
            self.room = Box::pin(self.calls.sealer.room_for(capture)).await?;
            // The wait is not the provider's.
            self.started = Instant::now();
        }
        let response = self.provider.send(std::mem::take(&mut self.body), headers).await;
        let response = response.inspect_err(|error| self.failed(error.code))?;
        if let Some(package) = self.package() {
            package.outcome.status = Some(response.status().as_u16());
        }
        Ok(response)
    }

    pub async fn read_whole(&mut self, response: reqwest::Response) -> Result<WholeAnswer> {
        let mut status = response.status();
        let body = self.provider.read_whole(response).await;
        let mut body = body.inspect_err(|error| self.failed(error.code))?;
        // A provider that refuses our key may quote it.
        if let Some(package) = self.package().filter(|_| !matches!(status.as_u16(), 401 | 403)) {
            package.content_mut().answer.clone_from(&body);
        }
        let protocol = self.provider.protocol();
        match status.is_success().then(|| Answer::read(protocol, &body)) {
            Some(Ok(answer)) => {
                self.answered(&answer);
                return Ok(WholeAnswer { status, body, answer: Some(answer) });
            }
            Some(Err(NoAnswer::Unreadable(_))) => {
                let error = self.provider.unreadable();
                self.failed(error.code);
                return Err(error);
            }
            // From here on it is the error that the provider should have sent.
            Some(Err(NoAnswer::Failed(fault, usage))) => {
                self.report.usage = usage;
                status = StatusCode::from_u16(fault.status).unwrap_or(StatusCode::BAD_GATEWAY);
                body = fault.write(protocol).to_string();
            }
            None => {}
        }
        self.failed("PROVIDER_ERROR");
        Ok(WholeAnswer { status, body, answer: None })
    }

    /// Notes one event of a stream, as the provider sent it.
    pub fn heard(&mut self, StreamEvent { name, data }: &StreamEvent) {
        self.report.first_chunk.get_or_insert_with(|| self.started.elapsed());
        let limit = self.calls.settings.limits.answer_bytes;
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
        self.report.finish_reason = answer.finish_reason();
        self.report.error = None;
        self.report.duration = self.started.elapsed();
        if let Some(watch) = &mut self.watch {
            watch.answered(answer);
        }
        if let Some(package) = self.package() {
            package.content_mut().answer_text = answer.completion().text;
        }
        self.completion = self.follow_up.is_some().then(|| answer.completion());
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
            Some((room, capture)) => Box::pin(self.calls.sealer.seal(room, capture)).await,
            None => Ok(None),
        }
    }

    fn package(&mut self) -> Option<&mut Package> {
        self.capture.as_mut().map(|capture| &mut capture.package)
    }

    fn take_capture(&mut self) -> Option<(Room, Capture)> {
        self.room.take().and_then(|room| Some((room, self.finished_capture()?)))
    }

    fn finished_capture(&mut self) -> Option<Capture> {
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
        if let Some((room, capture)) =
            self.take_capture().filter(|(_, it)| it.package.replayed.is_none())
        {
            self.calls.sealer.seal_later(room, capture);
        }
        let failed = self.report.error.is_some_and(|code| code != CANCELLED);
        if let Some(watch) = self.watch.take() {
            watch.called(failed.then_some(Cause::ProviderError), self.report.duration);
        }
        if let Some(follow_up) = self.follow_up.take() {
            let unsealed = self.finished_capture().filter(Capture::is_left_to_monitors);
            follow_up(Served { completion: self.completion.take(), failed, unsealed });
        }
        self.calls.telemetry.model_called(self.report.clone());
    }
}
