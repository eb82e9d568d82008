//! A streamed answer. Each piece is sent as it arrives, and a failure ends in an error event.

use std::convert::Infallible;
use std::sync::Arc;

use axum::http::HeaderName;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use engine::protocol::{ProviderFault, Relay, StreamEvent, StreamFault};
use futures::StreamExt as _;
use futures::stream::BoxStream;

use super::call::Call;
use crate::platform::{Error, Result};
use crate::shared::Provider;

pub(super) const PACKAGE_ID: HeaderName = HeaderName::from_static("x-promptgate-package-id");
/// A provider that sends this many events without a word is at work all the same.
const MOST_HELD_EVENTS: usize = 100;

/// It owns the provider's response, so a caller that hangs up closes that too.
pub(super) struct OpenStream {
    incoming: BoxStream<'static, Result<StreamEvent>>,
    pub relay: Relay,
    /// What the caller has yet to get.
    pub ready: Vec<StreamEvent>,
}

pub(super) enum StreamFailure {
    Reported(StreamEvent, ProviderFault),
    Other(Error),
}

impl OpenStream {
    pub fn new(provider: Arc<Provider>, response: reqwest::Response, relay: Relay) -> Self {
        Self { incoming: provider.events(response).boxed(), relay, ready: Vec::new() }
    }

    /// Hears one more event. Returns false once the answer is whole.
    pub async fn advance(&mut self, call: &mut Call) -> Result<bool, StreamFailure> {
        let next = if self.relay.has_ended() { None } else { self.incoming.next().await };
        let goes_on = next.is_some();
        let events = match next {
            None => self.relay.end(),
            Some(event) => {
                let event = call.route.provider.check_size(self.relay.answer().size()).and(event);
                let event = event.map_err(|error| failure(call, error))?;
                call.heard(&event);
                self.relay.accept(event)
            }
        };
        self.ready.extend(events.map_err(|fault| explain(call, fault))?);
        if goes_on {
            call.has_said(self.relay.answer())
        } else {
            call.answered(self.relay.answer())
        }
        Ok(goes_on)
    }

    /// Until then another route can still answer. Returns the error that came instead, if one did.
    pub async fn await_first_word(&mut self, call: &mut Call) -> Result<Option<ProviderFault>> {
        for _ in 0..MOST_HELD_EVENTS {
            let answer = self.relay.answer();
            if answer.has_begun() || answer.finish.is_some() || self.relay.has_ended() {
                break;
            }
            match self.advance(call).await {
                Ok(_) => {}
                Err(StreamFailure::Reported(_, fault)) => return Ok(Some(fault)),
                Err(StreamFailure::Other(error)) => return Err(error),
            }
        }
        Ok(None)
    }

    pub fn respond(mut self, mut call: Call) -> Response {
        let events = async_stream::stream! {
            let outcome = loop {
                for event in std::mem::take(&mut self.ready) { yield encode(event) }
                match self.advance(&mut call).await {
                    Ok(true) => {}
                    ended => break ended,
                }
            };
            let mut closing = match outcome {
                Ok(_) => std::mem::take(&mut self.ready),
                Err(StreamFailure::Reported(event, _)) => vec![event],
                Err(StreamFailure::Other(error)) => vec![self.error_event(&error)],
            };
            // The event that ends the stream waits for the commit.
            let sealed = call.seal().await.inspect_err(|error| closing = vec![self.error_event(error)]);
            for event in with_package_id(closing, sealed.ok().flatten().as_deref()) { yield event }
        };
        // The comments keep a proxy from closing the stream of a model that thinks in silence.
        let sse = Sse::new(events.map(Ok::<_, Infallible>)).keep_alive(KeepAlive::new());
        // Without this header, nginx holds the pieces back.
        ([("x-accel-buffering", "no")], sse).into_response()
    }

    fn error_event(&self, error: &Error) -> StreamEvent {
        error.log();
        self.relay.error(error.status.as_u16(), error.code, &error.message)
    }
}

fn explain(call: &mut Call, fault: StreamFault) -> StreamFailure {
    let provider = &call.route.provider;
    let error = match fault {
        StreamFault::Reported(event, fault) => {
            call.failed("PROVIDER_ERROR");
            return StreamFailure::Reported(event, fault);
        }
        StreamFault::NotJson => provider.garbled("an event is not JSON"),
        StreamFault::Cut => provider.broke_off(),
    };
    failure(call, error)
}

fn failure(call: &mut Call, error: Error) -> StreamFailure {
    call.failed(error.code);
    StreamFailure::Other(error)
}

/// An answer that was held back until it was checked, all at once.
pub(super) fn replay(events: Vec<StreamEvent>, package_id: Option<&str>) -> Response {
    let all = futures::stream::iter(with_package_id(events, package_id));
    Sse::new(all.map(Ok::<_, Infallible>)).into_response()
}

/// The id goes just ahead of the last event, since a client may stop reading there.
fn with_package_id(events: Vec<StreamEvent>, id: Option<&str>) -> Vec<Event> {
    let mut all: Vec<Event> = events.into_iter().map(encode).collect();
    if let Some(id) = id {
        all.insert(
            all.len().saturating_sub(1),
            Event::default().comment(format!("{PACKAGE_ID}: {id}")),
        );
    }
    all
}

fn encode(StreamEvent { name, data }: StreamEvent) -> Event {
    name.into_iter().fold(Event::default(), Event::event).data(data)
}
