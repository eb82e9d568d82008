//! One call to a model, from the prepared request to its package and its report to telemetry.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use domain::Timestamp;
use domain::evidence::{FailedAttempt, Package, Retry};
use engine::prompt::{Ruling, RulingResult};
use engine::protocol::{Answer, Completion, NoAnswer, Protocol, ProviderFault, StreamEvent};
use engine::select::Cause;
use serde_json::Value;

use super::bill::Bill;
use super::pacer::Pacer;
use super::request::{ReadyCall, RoutedRequest};
use crate::platform::{Clock, Reservation, Result, Settings};
use crate::shared::telemetry::CANCELLED;
use crate::shared::telemetry::{ModelCall, Origin, Telemetry};
use crate::shared::{Capture, Providers, Room, Route, Sealer, Watch};

/// The one way to a model, for applications and for our own calls.
pub struct ModelCalls {
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
    pub(crate) providers: Arc<Providers>,
    pub(crate) telemetry: Arc<Telemetry>,
    pub(crate) sealer: Arc<Sealer>,
    pub(crate) pacer: Pacer,
}

/// Does its accounting when it is dropped, so a call that its caller abandons is recorded too.
pub(super) struct Call {
    pub calls: Arc<ModelCalls>,
    /// That of the latest attempt.
    pub route: Route,
    /// The routes that have not been tried.
    pub left: Vec<RoutedRequest>,
    /// The routes that could not be tried, and why. They are of note only if no other answers.
    pub unfit: Vec<(Route, String)>,
    /// Those before the latest.
    pub attempts: Vec<FailedAttempt>,
    /// Of the provider's latest response.
    pub headers: HeaderMap,
    status: Option<u16>,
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
    pub bill: Option<Bill>,
    /// An application's part of the memory budget.
    memory: Option<Reservation>,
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

impl WholeAnswer {
    /// The error that the provider should have sent in place of a success.
    pub fn failed(fault: &ProviderFault, protocol: Protocol) -> Self {
        let status = StatusCode::from_u16(fault.status).unwrap_or(StatusCode::BAD_GATEWAY);
        Self { status, body: fault.write(protocol).to_string(), answer: None }
    }
}

fn new_report(
    RoutedRequest { route, upstream }: &RoutedRequest,
    origin: Arc<Origin>,
    now: Timestamp,
) -> ModelCall {
    let number = |name: &str| upstream.options.get(name).and_then(Value::as_f64);
    ModelCall {
        origin,
        provider: route.provider.name.clone(),
        kind: route.provider.protocol,
        model: route.model.clone(),
        temperature: number("temperature"),
        top_p: number("top_p"),
        max_tokens: upstream.max_tokens(),
        streamed: upstream.streams(),
        started_at: now,
        duration: Duration::ZERO,
        first_chunk: None,
        usage: None,
        finish_reason: None,
        // The call counts as cancelled until it has an outcome.
        error: Some(CANCELLED),
    }
}

impl ReadyCall {
    pub fn start(mut self, calls: &Arc<ModelCalls>, capture: Option<Capture>) -> Call {
        let (origin, now) = (self.origin.clone(), calls.clock.now());
        let unfit = std::mem::take(&mut self.unfit);
        let (request, left) = self.split(now);
        let mut call = Call {
            calls: calls.clone(),
            route: request.route.clone(),
            left,
            unfit,
            attempts: Vec::new(),
            headers: HeaderMap::new(),
            status: None,
            body: Bytes::new(),
            report: new_report(&request, origin, now),
            started: Instant::now(),
            capture: capture.map(Box::new),
            room: None,
            follow_up: None,
            completion: None,
            watch: None,
            bill: None,
            memory: None,
        };
        call.load(&request);
        call
    }
}

impl Call {
    fn load(&mut self, request: &RoutedRequest) {
        let body = request.upstream.to_json();
        if let Some(package) = self.package() {
            package.protocol = Some(request.route.provider.protocol);
            package.model = Some(request.route.to_string());
            package.outcome.by_fallback = request.route.is_fallback;
            package.content_mut().request = request.sealed(&body);
        }
        self.body = body.into();
    }

    /// Keeps so much of the reservation as the call holds, until it ends and its package is stored.
    pub fn hold(&mut self, memory: Reservation) {
        if let Some(capture) = &mut self.capture {
            capture.memory = Some(memory.clone());
        }
        self.memory = Some(memory);
        self.release_spare_memory();
    }

    fn release_spare_memory(&self) {
        let Some(memory) = &self.memory else { return };
        let others: usize = self.left.iter().map(|it| it.upstream.built_bytes()).sum();
        memory.keep(self.body.len() + others + self.capture.as_ref().map_or(0, |it| it.weight()));
    }

    fn account(&mut self, attempt: ModelCall, status: Option<u16>) {
        if let Some(bill) = &mut self.bill {
            bill.charge(&attempt, status, &self.calls.settings);
        }
        self.calls.telemetry.model_called(attempt);
    }

    /// Gives up the latest attempt for one by another route.
    pub fn turn_to(&mut self, request: RoutedRequest) {
        self.close_attempt(new_report(
            &request,
            self.report.origin.clone(),
            self.calls.clock.now(),
        ));
        self.load(&request);
        self.route = request.route;
    }

    /// Gives it up for one with a changed body, if `change` makes one.
    pub fn revise(&mut self, change: impl Fn(&str) -> Option<String>) -> bool {
        let Some(body) = str::from_utf8(&self.body).ok().and_then(&change) else { return false };
        let (started_at, error) = (self.calls.clock.now(), Some(CANCELLED));
        self.close_attempt(ModelCall { started_at, error, ..self.report.clone() });
        if let Some(sealed) = self.package().map(|package| &mut package.content_mut().request) {
            *sealed = change(sealed).unwrap_or_default();
        }
        self.body = body.into();
        true
    }

    fn close_attempt(&mut self, next: ModelCall) {
        let (report, status) = (std::mem::replace(&mut self.report, next), self.status.take());
        self.attempts.push(FailedAttempt {
            model: self.route.to_string(),
            status,
            error: report.error.unwrap_or_default().to_owned(),
            latency_ms: report.duration.as_millis() as u64,
        });
        self.account(report, status);
        if let Some(content) = self.package().map(Package::content_mut) {
            (content.answer, content.answer_text) = Default::default();
        }
        (self.headers, self.started) = (HeaderMap::new(), Instant::now());
    }

    pub async fn send(&mut self, headers: HeaderMap) -> Result<reqwest::Response> {
        let is_first = self.attempts.is_empty();
        if let Some(capture) =
            self.capture.as_ref().filter(|it| is_first && !it.is_left_to_monitors())
        {
            self.room = Box::pin(self.calls.sealer.room_for(capture)).await?;
            // The wait is not the provider's.
            self.started = Instant::now();
        }
        let response = self.route.provider.send(self.body.clone(), headers).await;
        let mut response = response.inspect_err(|error| self.failed(error.code))?;
        self.status = Some(response.status().as_u16());
        self.headers = std::mem::take(response.headers_mut());
        if response.status().is_success() {
            self.body = Bytes::new();
            self.release_spare_memory();
        }
        Ok(response)
    }

    pub async fn read_whole(&mut self, response: reqwest::Response) -> Result<WholeAnswer> {
        let status = response.status();
        let body = self.route.provider.read_whole(response).await;
        let body = body.inspect_err(|error| self.failed(error.code))?;
        // A provider that refuses our key may quote it.
        if let Some(package) = self.package().filter(|_| !matches!(status.as_u16(), 401 | 403)) {
            package.content_mut().answer.clone_from(&body);
        }
        let protocol = self.route.provider.protocol;
        match status.is_success().then(|| Answer::read(protocol, &body)) {
            Some(Ok(answer)) => {
                self.answered(&answer);
                return Ok(WholeAnswer { status, body, answer: Some(answer) });
            }
            Some(Err(NoAnswer::Unreadable(_))) => {
                let error = self.route.provider.unreadable();
                self.failed(error.code);
                return Err(error);
            }
            Some(Err(NoAnswer::Failed(fault, usage))) => {
                self.report.usage = usage;
                self.failed("PROVIDER_ERROR");
                return Ok(WholeAnswer::failed(&fault, protocol));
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
        self.bill.iter_mut().for_each(|bill| bill.note_answer(answer.size()));
        if let Some(text) = self.package().map(|package| &mut package.content_mut().answer_text) {
            text.push_str(answer.text.get(text.len()..).unwrap_or_default());
        }
    }

    pub fn answered(&mut self, answer: &Answer) {
        self.bill.iter_mut().for_each(|bill| bill.note_answer(answer.size()));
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
        let is_wanted = self.follow_up.is_some() && !self.route.is_fallback;
        self.completion = is_wanted.then(|| answer.completion());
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
        (outcome.status, outcome.attempts) = (self.status, self.attempts.clone());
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
        // However good a fallback's answer is, the version's own model has failed.
        let failed =
            self.route.is_fallback || self.report.error.is_some_and(|code| code != CANCELLED);
        if let Some(watch) = self.watch.take() {
            let lost = Duration::from_millis(self.attempts.iter().map(|it| it.latency_ms).sum());
            watch.called(failed.then_some(Cause::ProviderError), lost + self.report.duration);
        }
        if let Some(follow_up) = self.follow_up.take() {
            let mut unsealed = self.finished_capture().filter(Capture::is_left_to_monitors);
            // Its lane has room for it, and a slow judge must keep no request waiting.
            unsealed.iter_mut().for_each(|capture| capture.memory = None);
            follow_up(Served { completion: self.completion.take(), failed, unsealed });
        }
        self.account(self.report.clone(), self.status);
    }
}
