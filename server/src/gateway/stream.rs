//! A streamed answer. Each piece is sent as it arrives, and a failure ends in an error event.

use std::convert::Infallible;

use axum::http::HeaderName;
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use engine::protocol::{Protocol, Relay, StreamEvent, StreamFault};
use futures::StreamExt as _;

use super::call::Call;
use crate::platform::{Error, Result};

pub(super) const PACKAGE_ID: HeaderName = HeaderName::from_static("x-promptgate-package-id");

/// The stream owns the provider's response, so a caller that hangs up closes that too.
pub(super) fn respond(
    mut call: Call,
    response: reqwest::Response,
    mut relay: Relay,
    caller: Protocol,
) -> Response {
    let events = async_stream::stream! {
        let provider = call.provider.clone();
        let mut incoming = std::pin::pin!(provider.events(response));
        let outcome = loop {
            let next = if relay.has_ended() { None } else { incoming.next().await };
            let Some(event) = next else { break relay.end().map_err(StreamFailure::from) };
            match accept(&mut call, &mut relay, event) {
                Ok(events) => for event in events { yield encode(event) },
                Err(failure) => break Err(failure),
            }
        };
        let mut closing = match outcome {
            Ok(closing) => {
                call.answered(relay.answer());
                closing
            }
            Err(failure) => vec![failure.into_event(&mut call, caller)],
        };
        // The event that ends the stream waits for the commit. The id goes just ahead of it,
        // since a client may stop reading there.
        match call.seal().await {
            Ok(Some(id)) => yield sealed_as(&id),
            Ok(None) => {}
            Err(error) => closing = vec![error_event(caller, &error)],
        }
        for event in closing { yield encode(event) }
    };
    let sse = Sse::new(events.map(Ok::<_, Infallible>));
    // Without this header, nginx holds the pieces back.
    ([("x-accel-buffering", "no")], sse).into_response()
}

/// An answer that was held back until it was checked, all at once.
pub(super) fn replay(events: Vec<StreamEvent>, caller: Protocol, id: Option<&str>) -> Response {
    let closing = id.map(sealed_as).into_iter().chain([encode(StreamEvent::last(caller))]);
    let all: Vec<Event> = events.into_iter().map(encode).chain(closing).collect();
    Sse::new(futures::stream::iter(all).map(Ok::<_, Infallible>)).into_response()
}

fn sealed_as(package_id: &str) -> Event {
    Event::default().comment(format!("{PACKAGE_ID}: {package_id}"))
}

fn accept(
    call: &mut Call,
    relay: &mut Relay,
    event: crate::platform::Result<StreamEvent>,
) -> Result<Vec<StreamEvent>, StreamFailure> {
    let event =
        call.provider.check_size(relay.answer().size()).and(event).map_err(StreamFailure::Ours)?;
    call.heard(&event);
    let events = relay.accept(event)?;
    call.has_said(relay.answer());
    Ok(events)
}

#[derive(derive_more::From)]
enum StreamFailure {
    Theirs(StreamFault),
    Ours(Error),
}

impl StreamFailure {
    fn into_event(self, call: &mut Call, caller: Protocol) -> StreamEvent {
        let error = match self {
            Self::Theirs(StreamFault::Reported(event)) => {
                call.failed("PROVIDER_ERROR");
                return event;
            }
            Self::Theirs(StreamFault::NotJson) => call.provider.garbled("an event is not JSON"),
            Self::Theirs(StreamFault::Cut) => call.provider.broke_off(),
            Self::Ours(error) => error,
        };
        call.failed(error.code);
        error_event(caller, &error)
    }
}

fn error_event(caller: Protocol, error: &Error) -> StreamEvent {
    error.log();
    caller.error(error.status.as_u16(), error.code, &error.message).into()
}

fn encode(StreamEvent { name, data }: StreamEvent) -> Event {
    name.into_iter().fold(Event::default(), Event::event).data(data)
}
