//! Anthropic's Messages API.

mod answer;
mod cache_marks;
mod request;
mod stream;

use serde_json::{Value, json};

use super::codec::{Codec, ProtocolSpec, StreamReader, StreamWriter};
use super::neutral::{NeutralOptions, NeutralTurn, Unsupported};
use super::{Answer, Upstream, Usage};
use crate::prepare::Prepared;
use crate::prompt::Message;
use crate::{InputError, Object, Timestamp};

pub(super) struct Messages;

/// Anthropic requires a limit. This one applies when neither bundle nor caller sets any.
const DEFAULT_MAX_TOKENS: u32 = 4096;

const SPEC: ProtocolSpec = ProtocolSpec {
    title: "Anthropic's messages",
    vendor: "anthropic",
    vendor_url: "https://api.anthropic.com",
    route_prefix: "/v1",
    route: "messages",
    count_route: Some("messages/count_tokens"),
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2023-06-01")],
    system_field: "system",
    turns_field: "messages",
    reserved: &["system"],
    own_options: &[
        "container",
        "context_management",
        "diagnostics",
        "inference_geo",
        "mcp_servers",
        "prefill",
        "speed",
        "thinking",
        "top_k",
    ],
    groups: &["output_config"],
};

impl Codec for Messages {
    fn spec(&self) -> &'static ProtocolSpec {
        &SPEC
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
        request::write_turns(turns)
    }

    fn finish(&self, request: &mut Upstream, prepared: &Prepared<'_>) {
        request.options.entry("max_tokens").or_insert(DEFAULT_MAX_TOKENS.into());
        request::remove_blocks(&mut request.messages, answer::is_foreign_thinking);
        request::fit_call_ids(&mut request.messages);
        let (fixed, changing) = prepared.system_halves();
        // Anthropic refuses a block of nothing but white space, marked or not.
        let halves = [fixed, changing].into_iter().filter(|text| !text.trim().is_empty());
        request.system = halves.map(|text| json!({ "type": "text", "text": text })).collect();
        cache_marks::place(request, !fixed.is_empty(), prepared.callers_cache_mark);
    }

    fn forget_reasoning(&self, turns: &mut Vec<Message>) {
        request::remove_blocks(turns, |block| {
            block["type"] == "thinking" || block["type"] == "redacted_thinking"
        });
    }

    fn read_answer(&self, body: &mut Object, answer: &mut Answer) -> Result<(), InputError> {
        answer::read(body, answer)
    }

    fn write_answer(&self, answer: &Answer, _now: Timestamp) -> Result<Value, InputError> {
        answer::write(answer)
    }

    fn read_usage(&self, usage: &Value) -> Option<Usage> {
        answer::read_usage(usage)
    }

    fn stream_reader(&self) -> Box<dyn StreamReader> {
        Box::<stream::BlockReader>::default()
    }

    fn stream_writer(&self, _wants_usage: bool, _now: Timestamp) -> Box<dyn StreamWriter> {
        Box::<stream::BlockWriter>::default()
    }

    fn error_body(&self, error: Value) -> Value {
        json!({ "type": "error", "error": error })
    }
}
