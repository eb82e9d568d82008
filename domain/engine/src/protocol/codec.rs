//! What a protocol must provide. To add one, implement [`Codec`] and name it in `protocols.rs`.

use std::fmt::Debug;

use serde_json::{Value, json};

use super::neutral::{NeutralOptions, NeutralTurn, Unsupported};
use super::pieces::Piece;
use super::{Answer, StreamEvent, Upstream, Usage};
use crate::prepare::Prepared;
use crate::prompt::Message;
use crate::{InputError, Object, Timestamp};

/// The facts of a protocol that need no code.
#[derive(Debug)]
pub struct ProtocolSpec {
    pub title: &'static str,
    /// As OpenTelemetry names it.
    pub vendor: &'static str,
    pub vendor_url: &'static str,
    /// What the vendor's SDKs put between a base URL and a route.
    pub route_prefix: &'static str,
    pub route: &'static str,
    /// Where a provider counts a request's tokens, if it does.
    pub count_route: Option<&'static str>,
    /// The header that holds the key, and what stands ahead of the key in it.
    pub key_header: (&'static str, &'static str),
    pub headers: &'static [(&'static str, &'static str)],
    pub system_field: &'static str,
    pub turns_field: &'static str,
    /// Further fields that would put text ahead of the prompt, or in its place.
    pub(super) reserved: &'static [&'static str],
    /// Options that have no neutral form. Only a vendor's other protocol may share one.
    pub(super) own_options: &'static [&'static str],
    /// Options that hold several, each of which a bundle may set by itself.
    pub(super) groups: &'static [&'static str],
}

pub(super) trait Codec: Sync {
    fn spec(&self) -> &'static ProtocolSpec;

    /// Checks a caller's body. Returns the prompt's key, if it is named in the protocol's own way.
    fn admit(&self, _body: &mut Object) -> Result<Option<String>, InputError> {
        Ok(None)
    }

    fn read_options(&self, options: Object) -> Result<NeutralOptions, Unsupported>;
    fn write_options(&self, options: NeutralOptions) -> Result<Object, Unsupported>;
    fn read_turns(&self, turns: Vec<Value>) -> Result<Vec<NeutralTurn>, Unsupported>;
    fn write_turns(&self, turns: Vec<NeutralTurn>) -> Result<Vec<Value>, Unsupported>;

    /// Adds the system text, and mends what other providers have left in the conversation.
    fn finish(&self, request: &mut Upstream, prepared: &Prepared<'_>);

    /// Removes all the reasoning that a provider has signed.
    fn forget_reasoning(&self, turns: &mut Vec<Message>);

    /// Takes from the body what it understands.
    fn read_answer(&self, body: &mut Object, answer: &mut Answer) -> Result<(), InputError>;
    fn write_answer(&self, answer: &Answer, now: Timestamp) -> Result<Value, InputError>;
    fn read_usage(&self, usage: &Value) -> Option<Usage>;

    fn stream_reader(&self) -> Box<dyn StreamReader>;
    fn stream_writer(&self, wants_usage: bool, now: Timestamp) -> Box<dyn StreamWriter>;

    /// `error` has a type, a message and a code.
    fn error_body(&self, mut error: Value) -> Value {
        error["param"] = Value::Null;
        json!({ "error": error })
    }

    /// `number` counts the events before it.
    fn error_event(&self, error: Value, _number: usize) -> Value {
        self.error_body(error)
    }
}

pub(super) trait StreamReader: Debug + Send + Sync {
    /// Adds the event to `answer`, and returns whether it is the stream's last. `[DONE]` is null.
    fn read(&mut self, event: &Value, answer: &mut Answer, out: &mut Vec<Piece>) -> bool;

    /// Whether a stream that hung up before its last event has said all.
    fn is_whole_anyway(&self, _answer: &Answer) -> bool {
        false
    }
}

pub(super) trait StreamWriter: Debug + Send + Sync {
    fn start(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>);
    fn piece(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>);
    /// The last of these events tells the caller that the answer is complete.
    fn end(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>);
}

pub(super) fn described(status: u16, code: &str, message: &str) -> Value {
    let kind = match status {
        401 => "authentication_error",
        403 => "permission_error",
        404 => "not_found_error",
        413 => "request_too_large",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        400..=499 => "invalid_request_error",
        _ => "api_error",
    };
    json!({ "type": kind, "message": message, "code": code })
}
