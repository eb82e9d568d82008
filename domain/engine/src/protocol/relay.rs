//! Passes a provider's stream to a caller, event by event.

use serde_json::{Value, json};

use super::pieces::{Piece, PieceReader};
use super::stream_writer::{BlockWriter, ChunkWriter};
use super::{Answer, Protocol, ProviderFault};
use crate::Timestamp;
use crate::input::from_json_rounding;

const DONE: &str = "[DONE]";

/// One server-sent event.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StreamEvent {
    pub name: Option<String>,
    pub data: String,
}

impl StreamEvent {
    /// The event that tells a caller that the stream is complete.
    pub fn last(caller: Protocol) -> Self {
        match caller {
            Protocol::OpenAi => Self { name: None, data: DONE.to_owned() },
            Protocol::Anthropic => json!({ "type": "message_stop" }).into(),
        }
    }
}

impl From<Value> for StreamEvent {
    /// Anthropic names each event after its `type`. OpenAI's chunks have neither.
    fn from(data: Value) -> Self {
        Self { name: data["type"].as_str().map(str::to_owned), data: data.to_string() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum StreamFault {
    /// The provider sent an error. This is that, in the caller's protocol.
    Reported(StreamEvent),
    NotJson,
    /// The stream ended before the answer did.
    Cut,
}

#[derive(Debug)]
enum Writer {
    /// Both sides speak the same protocol.
    Verbatim {
        hide_usage: bool,
    },
    Chunks(ChunkWriter),
    Blocks(BlockWriter),
}

#[derive(Debug)]
pub struct Relay {
    provider: Protocol,
    caller: Protocol,
    reader: PieceReader,
    writer: Writer,
    started: bool,
    /// The provider's last event, once it has come.
    last: Option<StreamEvent>,
}

impl Relay {
    pub fn new(provider: Protocol, caller: Protocol, wants_usage: bool, now: Timestamp) -> Self {
        let writer = match caller {
            _ if caller == provider => {
                Writer::Verbatim { hide_usage: caller == Protocol::OpenAi && !wants_usage }
            }
            Protocol::OpenAi => {
                Writer::Chunks(ChunkWriter { created: now.micros() / 1_000_000, wants_usage })
            }
            Protocol::Anthropic => Writer::Blocks(BlockWriter::default()),
        };
        Self {
            provider,
            caller,
            reader: PieceReader::default(),
            writer,
            started: false,
            last: None,
        }
    }

    /// All that has come so far.
    pub fn answer(&self) -> &Answer {
        &self.reader.answer
    }

    pub fn has_ended(&self) -> bool {
        self.last.is_some()
    }

    /// The events to send at once. The one that tells a caller "complete" waits for [`Self::end`].
    pub fn accept(&mut self, event: StreamEvent) -> Result<Vec<StreamEvent>, StreamFault> {
        let is_done = event.data.trim() == DONE;
        let data = if is_done {
            Value::Null
        } else {
            from_json_rounding(&event.data).map_err(|_| StreamFault::NotJson)?
        };
        if is_done || data["type"] == "message_stop" {
            self.last = Some(event);
            return Ok(Vec::new());
        }
        let is_named_error = event.name.as_deref() == Some("error");
        let fault = ProviderFault::within(&data);
        if let Some(fault) = fault.or_else(|| is_named_error.then(|| ProviderFault::of(&data))) {
            // It passes as it came only in the shape on which the caller's SDK raises.
            let raises = ProviderFault::error_of(&data).is_some()
                && (self.caller == Protocol::OpenAi || is_named_error);
            let passes = raises && self.caller == self.provider;
            let event = if passes { event } else { fault.write(self.caller).into() };
            return Err(StreamFault::Reported(event));
        }

        let pieces = self.reader.read(self.provider, &data);
        let (answer, mut out) = (&self.reader.answer, Vec::new());
        let first = !std::mem::replace(&mut self.started, true);
        match &mut self.writer {
            Writer::Verbatim { hide_usage } => {
                // We asked for that chunk ourselves, and a client that did not may trip over it.
                let only_usage = data["choices"].as_array().is_some_and(Vec::is_empty)
                    && data["usage"].is_object();
                out.extend((!(*hide_usage && only_usage)).then_some(event));
            }
            Writer::Chunks(writer) => {
                out.extend(first.then(|| writer.start(answer)));
                out.extend(pieces.into_iter().map(|piece| writer.piece(answer, piece)));
            }
            Writer::Blocks(writer) => {
                out.extend(first.then(|| BlockWriter::start(answer)));
                pieces.into_iter().for_each(|piece| writer.piece(answer, piece, &mut out));
            }
        }
        Ok(out)
    }

    /// The closing events, once the provider's stream is over.
    pub fn end(&mut self) -> Result<Vec<StreamEvent>, StreamFault> {
        let answer = &self.reader.answer;
        // Some compatible servers give a finish reason and hang up, with no `[DONE]`.
        let finished =
            self.last.is_some() || (self.provider == Protocol::OpenAi && answer.finish.is_some());
        if !finished || !self.started {
            return Err(StreamFault::Cut);
        }
        let (mut events, last) = match &mut self.writer {
            Writer::Verbatim { .. } => (Vec::new(), self.last.take()),
            Writer::Chunks(writer) => (writer.end(answer), None),
            Writer::Blocks(writer) => (writer.end(answer), None),
        };
        events.push(last.unwrap_or_else(|| StreamEvent::last(self.caller)));
        Ok(events)
    }
}

impl Answer {
    /// A whole answer as a stream would have brought it, up to [`StreamEvent::last`].
    pub fn as_events(
        &self,
        caller: Protocol,
        wants_usage: bool,
        now: Timestamp,
    ) -> Vec<StreamEvent> {
        let said = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let words =
            [said(&self.reasoning).map(Piece::Reasoning), said(&self.text).map(Piece::Text)];
        let calls = self.tool_calls.iter().enumerate().flat_map(|(index, call)| {
            [Piece::ToolCall(index), Piece::Arguments(index, call.arguments.clone())]
        });
        let pieces = words.into_iter().flatten().chain(calls);
        match caller {
            Protocol::OpenAi => {
                let writer = ChunkWriter { created: now.micros() / 1_000_000, wants_usage };
                let middle = pieces.map(|piece| writer.piece(self, piece));
                std::iter::once(writer.start(self)).chain(middle).chain(writer.end(self)).collect()
            }
            Protocol::Anthropic => {
                let (mut writer, mut events) =
                    (BlockWriter::default(), vec![BlockWriter::start(self)]);
                pieces.for_each(|piece| writer.piece(self, piece, &mut events));
                events.extend(writer.end(self));
                events
            }
        }
    }
}
