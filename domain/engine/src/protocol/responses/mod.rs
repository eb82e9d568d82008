//! OpenAI's Responses API, without its stored state: evidence cannot show what we never saw.

mod admission;
mod answer;
mod request;
mod stream;

use serde_json::{Value, json};

use super::codec::{Codec, ProtocolSpec, StreamReader, StreamWriter};
use super::json::unless_empty;
use super::neutral::{NeutralOptions, NeutralTurn, Unsupported};
use super::{Answer, Upstream, Usage};
use crate::prepare::Prepared;
use crate::prompt::Message;
use crate::{InputError, Object, Timestamp};

pub(super) struct Responses;

const SPEC: ProtocolSpec = ProtocolSpec {
    title: "OpenAI's Responses",
    vendor: "openai",
    vendor_url: "https://api.openai.com/v1",
    route_prefix: "",
    route: "responses",
    count_route: None,
    key_header: ("authorization", "Bearer "),
    headers: &[],
    system_field: "instructions",
    turns_field: "input",
    reserved: &["instructions", "prompt", "previous_response_id", "conversation", "background"],
    own_options: &[
        "context_management",
        "include",
        "max_tool_calls",
        "metadata",
        "moderation",
        "prompt_cache_key",
        "prompt_cache_options",
        "prompt_cache_retention",
        "store",
        "truncation",
    ],
    groups: &["text", "reasoning"],
};

impl Codec for Responses {
    fn spec(&self) -> &'static ProtocolSpec {
        &SPEC
    }

    fn admit(&self, body: &mut Object) -> Result<Option<String>, InputError> {
        admission::admit(body)
    }

    fn read_options(&self, options: Object) -> Result<NeutralOptions, Unsupported> {
        request::read_options(options)
    }

    fn write_options(&self, options: NeutralOptions) -> Result<Object, Unsupported> {
        request::write_options(options)
    }

    fn read_turns(&self, turns: Vec<Value>) -> Result<Vec<NeutralTurn>, Unsupported> {
        request::read_turns(turns)
    }

    fn write_turns(&self, turns: Vec<NeutralTurn>) -> Result<Vec<Value>, Unsupported> {
        Ok(request::write_turns(turns))
    }

    fn finish(&self, request: &mut Upstream, prepared: &Prepared<'_>) {
        request.impose(Object::from_iter([("store".to_owned(), false.into())]));
        request::remove_reasoning(&mut request.messages, answer::is_foreign_reasoning);
        request::fit_call_ids(&mut request.messages);
        request.system = unless_empty(prepared.assembled().system()).into();
    }

    fn forget_reasoning(&self, turns: &mut Vec<Message>) {
        request::remove_reasoning(turns, |_| true);
    }

    fn read_answer(&self, body: &mut Object, answer: &mut Answer) -> Result<(), InputError> {
        answer::read(body, answer)
    }

    fn write_answer(&self, answer: &Answer, now: Timestamp) -> Result<Value, InputError> {
        Ok(stream::ItemWriter::new(now).whole(answer))
    }

    fn read_usage(&self, usage: &Value) -> Option<Usage> {
        answer::read_usage(usage)
    }

    fn stream_reader(&self) -> Box<dyn StreamReader> {
        Box::<answer::ItemReader>::default()
    }

    fn stream_writer(&self, _wants_usage: bool, now: Timestamp) -> Box<dyn StreamWriter> {
        Box::new(stream::ItemWriter::new(now))
    }

    /// The documented event is flat, but a plain loop over a stream raises only on a nested error.
    fn error_event(&self, error: Value, number: usize) -> Value {
        let nested = self.error_body(error)["error"].take();
        let (code, message) = (&nested["code"], &nested["message"]);
        json!({
            "type": "error", "sequence_number": number, "code": code, "message": message,
            "param": null, "error": nested,
        })
    }
}
