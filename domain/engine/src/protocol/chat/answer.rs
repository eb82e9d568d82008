//! A chat completion, and the assistant's message in it, which callers send back as a turn.

use serde_json::{Value, json};

use crate::protocol::json::{given, is_given, joined, listed, text_of, unless_empty, with_rest};
use crate::protocol::neutral::Signed;
use crate::protocol::pieces::Piece;
use crate::protocol::{Answer, Finish, Protocol, ToolCall, Usage};
use crate::{InputError, Object, Timestamp};

/// Where compatible servers put the text of the reasoning. Some send it under both names.
pub(super) const REASONING: [&str; 2] = ["reasoning_content", "reasoning"];
/// Where they put what they have signed.
pub(super) const SIGNED: [&str; 3] = ["reasoning_details", "extra_content", "thinking_blocks"];
/// Where a message keeps what a provider of another protocol has signed.
pub(super) const CARRIERS: [(Protocol, &str); 2] =
    [(Protocol::Anthropic, "anthropic_blocks"), (Protocol::Responses, "responses_items")];

pub(super) fn read(choice: &Value, answer: &mut Answer) -> Result<(), InputError> {
    let (message, unused) = (&choice["message"], &mut Vec::new());
    words(message).into_iter().for_each(|piece| answer.add(piece, unused));
    answer.signed = signed_in(message);
    answer.note_finish(text_of(&choice["finish_reason"]));
    for call in listed(&message["tool_calls"]) {
        let number = answer.add_call(read_call(call), unused);
        answer.end_call(number, unused);
    }
    // A filter may leave no message at all.
    if message.is_null() && answer.finish != Some(Finish::ContentFilter) {
        return Err(InputError::new("it has no choices"));
    }
    Ok(())
}

/// Of a message or a delta.
pub(super) fn words(message: &Value) -> [Piece; 3] {
    let refusals = listed(&message["content"]).chain([message]).map(|it| text_of(&it["refusal"]));
    let text = Piece::Text(joined(&message["content"]));
    [Piece::Reasoning(reasoning_in(message)), text, Piece::Refusal(refusals.collect())]
}

pub(super) fn reasoning_in(message: &Value) -> String {
    let named = REASONING.into_iter().find_map(|name| unless_empty(text_of(&message[name])));
    let in_parts = || listed(&message["content"]).map(|part| joined(&part["thinking"])).collect();
    named.map_or_else(in_parts, str::to_owned)
}

pub(super) fn signed_in(message: &Value) -> Vec<Signed> {
    let own = own_signed(message).map(|(name, it)| Signed(Protocol::OpenAi, json!({ name: it })));
    let carried = CARRIERS.into_iter().flat_map(|(protocol, field)| {
        listed(&message[field]).map(move |it| Signed(protocol, it.clone()))
    });
    own.chain(carried).collect()
}

pub(super) fn own_signed(message: &Value) -> impl Iterator<Item = (&'static str, &Value)> {
    SIGNED.into_iter().filter_map(|name| Some((name, message.get(name).filter(|it| is_given(it))?)))
}

/// The fields of a message that hold all this.
pub(super) fn signed_fields(all: &[Signed]) -> Object {
    let of = |protocol| all.iter().filter(move |it| it.0 == protocol).map(|it| &it.1);
    let mut fields = Object::new();
    for (name, value) in of(Protocol::OpenAi).flat_map(own_signed) {
        // A stream brings a list bit by bit.
        match (fields.entry(name).or_insert(Value::Null), value) {
            (Value::Array(earlier), Value::Array(more)) => earlier.extend_from_slice(more),
            (field, value) => *field = value.clone(),
        }
    }
    let carried =
        CARRIERS.map(|(protocol, field)| (field, of(protocol).cloned().collect::<Value>()));
    with_rest(Value::from_iter(carried), fields)
}

pub(in crate::protocol) fn read_call(call: &Value) -> ToolCall {
    let fields = call.as_object().into_iter().flatten();
    let rest = fields.filter(|(name, it)| {
        !["id", "type", "function", "index"].contains(&name.as_str()) && is_given(it)
    });
    ToolCall {
        id: text_of(&call["id"]).to_owned(),
        name: text_of(&call["function"]["name"]).to_owned(),
        arguments: ToolCall::arguments_text(&call["function"]["arguments"]),
        rest: rest.map(|(name, it)| (name.clone(), it.clone())).collect(),
    }
}

pub(in crate::protocol) fn plain_call(ToolCall { id, name, arguments, .. }: &ToolCall) -> Value {
    json!({ "id": id, "type": "function", "function": { "name": name, "arguments": arguments } })
}

pub(super) fn write_call(call: &ToolCall) -> Value {
    let mut rest = call.rest.clone();
    rest.shift_remove("function");
    with_rest(plain_call(call), rest).into()
}

pub(super) fn write(answer: &Answer, now: Timestamp) -> Value {
    let is_content =
        !answer.is_refusal && (!answer.text.is_empty() || answer.tool_calls.is_empty());
    let mut message = Object::from_iter([
        ("role".into(), json!("assistant")),
        ("content".into(), json!(is_content.then_some(&answer.text))),
    ]);
    message.extend(given(json!({
        "refusal": answer.is_refusal.then_some(&answer.text),
        "tool_calls": answer.tool_calls.iter().map(write_call).collect::<Value>(),
        "reasoning_content": unless_empty(&answer.reasoning),
    })));
    message.extend(signed_fields(&answer.signed));
    json!({
        "id": answer.id,
        "object": "chat.completion",
        "created": now.micros() / 1_000_000,
        "model": answer.model,
        "choices": [{ "index": 0, "message": message, "finish_reason": finish_word(answer) }],
        "usage": answer.usage.map(write_usage),
    })
}

pub(super) fn finish_word(answer: &Answer) -> &str {
    match answer.ending() {
        Finish::Other => &answer.other_finish,
        Finish::ContentFilter if answer.is_refusal => "stop",
        finish => finish.into(),
    }
}

pub(super) fn read_usage(usage: &Value) -> Option<Usage> {
    let (input, output) = (usage["prompt_tokens"].as_u64()?, usage["completion_tokens"].as_u64()?);
    let largest = |detail: &str, others: &[&str]| {
        let counts = others.iter().map(|name| &usage[*name]);
        let counts = counts.chain([&usage["prompt_tokens_details"][detail]]);
        counts.filter_map(Value::as_u64).max().unwrap_or(0)
    };
    // Gemini counts its reasoning only in the total.
    let total = usage["total_tokens"].as_u64().unwrap_or(0);
    let surplus = total.saturating_sub(input).saturating_sub(output);
    let reasoning = usage["completion_tokens_details"]["reasoning_tokens"].as_u64();
    Some(Usage {
        input_tokens: input,
        output_tokens: output + surplus,
        cache_read_tokens: largest(
            "cached_tokens",
            &["prompt_cache_hit_tokens", "cached_tokens", "cache_read_input_tokens"],
        ),
        cache_write_tokens: largest("cache_write_tokens", &["cache_creation_input_tokens"]),
        reasoning_tokens: reasoning.max(Some(surplus)).filter(|&count| count > 0),
    })
}

pub(super) fn write_usage(usage: Usage) -> Value {
    let (read, written) = (usage.cache_read_tokens, usage.cache_write_tokens);
    let counts = json!({
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.total(),
        "prompt_tokens_details": { "cached_tokens": read, "cache_write_tokens": written },
        "completion_tokens_details": usage.reasoning_tokens.map(|it| json!({ "reasoning_tokens": it })),
    });
    given(counts).into()
}
