//! OpenAI's chat completions, as the many compatible servers speak them too.

mod answer;
mod request;
mod stream;

use serde_json::{Value, json};

use super::codec::{Codec, ProtocolSpec, StreamReader, StreamWriter};
use super::json::{given, take};
use super::neutral::{NeutralOptions, NeutralTurn, Unsupported};
use super::{Answer, Upstream, Usage};
use crate::prepare::Prepared;
use crate::prompt::Message;
use crate::{InputError, Object, Timestamp};

pub(super) use answer::{plain_call, read_call};

pub(super) struct Chat;

const SPEC: ProtocolSpec = ProtocolSpec {
    title: "OpenAI's chat completions",
    vendor: "openai",
    vendor_url: "https://api.openai.com/v1",
    route_prefix: "",
    route: "chat/completions",
    count_route: None,
    key_header: ("authorization", "Bearer "),
    headers: &[],
    // Only read: passed on, it would replace an Anthropic provider's system text.
    system_field: "system",
    turns_field: "messages",
    reserved: &[],
    own_options: &[
        "audio",
        "frequency_penalty",
        "function_call",
        "functions",
        "logit_bias",
        "logprobs",
        "metadata",
        "modalities",
        "moderation",
        "n",
        "prediction",
        "presence_penalty",
        "prompt_cache_key",
        "prompt_cache_options",
        "prompt_cache_retention",
        "seed",
        "store",
        "top_logprobs",
        "web_search_options",
    ],
    groups: &[],
};

impl Codec for Chat {
    fn spec(&self) -> &'static ProtocolSpec {
        &SPEC
    }

    fn read_options(&self, options: Object) -> Result<NeutralOptions, Unsupported> {
        request::read_options(options)
    }

    fn write_options(&self, options: NeutralOptions) -> Result<Object, Unsupported> {
        Ok(request::write_options(options))
    }

    fn read_turns(&self, turns: Vec<Value>) -> Result<Vec<NeutralTurn>, Unsupported> {
        turns.into_iter().map(request::read_turn).collect()
    }

    fn write_turns(&self, turns: Vec<NeutralTurn>) -> Result<Vec<Value>, Unsupported> {
        request::write_turns(turns)
    }

    fn finish(&self, request: &mut Upstream, prepared: &Prepared<'_>) {
        if request.streams() {
            let mut wanted = given(take(&mut request.options, "stream_options"));
            wanted.insert("include_usage".into(), true.into());
            request.options.insert("stream_options".into(), wanted.into());
        }
        request::remove_fields(&mut request.messages, &answer::CARRIERS.map(|(_, field)| field));
        request::fit_call_ids(&mut request.messages);
        let system = prepared.assembled().system();
        let content = match prepared.callers_cache_mark {
            _ if system.is_empty() => return,
            Some(mark) => json!([{ "type": "text", "text": system, "cache_control": mark }]),
            None => system.into(),
        };
        let message = Value::from_iter([("role", "system".into()), ("content", content)]);
        request.messages.insert(0, Message::unchecked(message));
    }

    fn forget_reasoning(&self, turns: &mut Vec<Message>) {
        request::remove_fields(turns, &answer::REASONING);
        request::remove_fields(turns, &answer::SIGNED);
    }

    fn read_answer(&self, body: &mut Object, answer: &mut Answer) -> Result<(), InputError> {
        answer::read(&take(body, "choices")[0], answer)
    }

    fn write_answer(&self, answer: &Answer, now: Timestamp) -> Result<Value, InputError> {
        Ok(answer::write(answer, now))
    }

    fn read_usage(&self, usage: &Value) -> Option<Usage> {
        answer::read_usage(usage)
    }

    fn stream_reader(&self) -> Box<dyn StreamReader> {
        Box::<stream::ChunkReader>::default()
    }

    fn stream_writer(&self, wants_usage: bool, now: Timestamp) -> Box<dyn StreamWriter> {
        Box::new(stream::ChunkWriter { created: now.micros() / 1_000_000, wants_usage })
    }
}
