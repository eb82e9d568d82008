//! Passes a provider's stream to a caller, event by event.

use serde_json::Value;

use super::codec::{StreamReader, StreamWriter, described};
use super::event::{DONE, done};
use super::{Answer, Protocol, ProviderFault, StreamEvent};
use crate::Timestamp;
use crate::input::from_json_rounding;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StreamFault {
    /// The provider sent an error. The event is that, in the caller's protocol.
    Reported(StreamEvent, ProviderFault),
    NotJson,
    /// The stream ended before the answer did.
    Cut,
}

#[derive(Debug)]
pub struct Relay {
    caller: Protocol,
    answer: Answer,
    reader: Box<dyn StreamReader>,
    /// None where both sides speak the same protocol.
    writer: Option<Box<dyn StreamWriter>>,
    wants_usage: bool,
    started: bool,
    sent: usize,
    /// The provider's last event, once it has come.
    last: Option<StreamEvent>,
}

impl Relay {
    pub fn new(provider: Protocol, caller: Protocol, wants_usage: bool, now: Timestamp) -> Self {
        Self {
            caller,
            answer: Answer::default(),
            reader: provider.codec().stream_reader(),
            writer: (caller != provider).then(|| caller.codec().stream_writer(wants_usage, now)),
            wants_usage,
            started: false,
            sent: 0,
            last: None,
        }
    }

    /// All that has come so far.
    pub fn answer(&self) -> &Answer {
        &self.answer
    }

    pub fn has_ended(&self) -> bool {
        self.last.is_some()
    }

    /// The events to send at once. The one that tells a caller "complete" waits for [`Self::end`].
    pub fn accept(&mut self, event: StreamEvent) -> Result<Vec<StreamEvent>, StreamFault> {
        let data = match event.data.trim() {
            DONE => Value::Null,
            text => from_json_rounding(text).map_err(|_| StreamFault::NotJson)?,
        };
        let is_named_error = event.name.as_deref() == Some("error");
        let fault = ProviderFault::within(&data);
        if let Some(fault) = fault.or_else(|| is_named_error.then(|| ProviderFault::of(&data))) {
            let ours = self.error(fault.status, "PROVIDER_ERROR", &fault.message);
            // It passes as it came only in the shape on which the caller's SDK raises.
            let raises =
                ProviderFault::error_of(&data).is_some() && (ours.name.is_none() || is_named_error);
            let event = if raises && self.writer.is_none() { event } else { ours };
            return Err(StreamFault::Reported(event, fault));
        }

        let (mut pieces, mut out) = (Vec::new(), Vec::new());
        let is_last = self.reader.read(&data, &mut self.answer, &mut pieces);
        // A stream of nothing but its end is no answer.
        let starts = !self.started && (!is_last || self.answer.finish.is_some());
        self.started |= starts;
        if let Some(writer) = &mut self.writer {
            if starts {
                writer.start(&self.answer, &mut out);
            }
            pieces.into_iter().for_each(|piece| writer.piece(&self.answer, piece, &mut out));
        }
        // We asked for the chunk of usage ourselves, and a client that did not may trip over it.
        let is_unasked = || {
            let only_usage = data["choices"].as_array().is_some_and(Vec::is_empty);
            !self.wants_usage && only_usage && data["usage"].is_object()
        };
        if is_last {
            self.last = Some(event);
        } else if self.writer.is_none() && !data.is_null() && !is_unasked() {
            out.push(event);
        }
        self.sent += out.len();
        Ok(out)
    }

    /// The closing events, once the provider's stream is over.
    pub fn end(&mut self) -> Result<Vec<StreamEvent>, StreamFault> {
        if !self.started || !(self.has_ended() || self.reader.is_whole_anyway(&self.answer)) {
            return Err(StreamFault::Cut);
        }
        let mut out = Vec::new();
        match &mut self.writer {
            Some(writer) => writer.end(&self.answer, &mut out),
            None => out.push(self.last.take().unwrap_or_else(done)),
        }
        Ok(out)
    }

    /// The event that ends the caller's stream in an error.
    pub fn error(&self, status: u16, code: &str, message: &str) -> StreamEvent {
        self.caller.codec().error_event(described(status, code, message), self.sent).into()
    }
}

impl Answer {
    /// A whole answer as a stream would have brought it.
    pub fn as_events(
        &self,
        caller: Protocol,
        wants_usage: bool,
        now: Timestamp,
    ) -> Vec<StreamEvent> {
        let (mut writer, mut out) = (caller.codec().stream_writer(wants_usage, now), Vec::new());
        writer.start(self, &mut out);
        self.pieces().for_each(|piece| writer.piece(self, piece, &mut out));
        writer.end(self, &mut out);
        out
    }
}
