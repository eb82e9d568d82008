//! A message from the model, and its blocks, which callers send back as a turn.

use serde_json::{Value, json};

use crate::protocol::json::{given, items, parts, take, take_text, text_of};
use crate::protocol::neutral::Signed;
use crate::protocol::{Answer, Finish, Protocol, ToolCall, Usage, carry};
use crate::{InputError, Object};

/// All that [`read_usage`] takes.
pub(super) const COUNTS: [&str; 5] = [
    "input_tokens",
    "output_tokens",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "output_tokens_details",
];

pub(super) fn read(body: &mut Object, answer: &mut Answer) -> Result<(), InputError> {
    let content = take(body, "content");
    if !content.is_array() {
        return Err(InputError::new("it has no content"));
    }
    for block in items(content) {
        match text_of(&block["type"]) {
            "text" => answer.text += text_of(&block["text"]),
            "tool_use" => answer.tool_calls.push(read_call(&block)),
            _ => {
                answer.reasoning += text_of(&block["thinking"]);
                answer.signed.extend(signed_in(block));
            }
        }
    }
    answer.note_finish(&take_text(body, "stop_reason"));
    Ok(())
}

pub(super) fn read_call(block: &Value) -> ToolCall {
    let (id, rest) = carry::from_id(text_of(&block["id"]));
    let name = text_of(&block["name"]).to_owned();
    ToolCall { id, name, arguments: block["input"].to_string(), rest }
}

/// Thinking that another provider did. Anthropic refuses it for lack of its own signature.
pub(super) fn is_foreign_thinking(block: &Value) -> bool {
    let signature = text_of(&block["signature"]);
    block["type"] == "thinking" && (signature.is_empty() || carry::is_ours(signature))
}

/// Of a block that is neither text nor a call.
pub(super) fn signed_in(block: Value) -> Vec<Signed> {
    match is_foreign_thinking(&block) {
        true => carry::from_signature(text_of(&block["signature"])).unwrap_or_default(),
        false => vec![Signed(Protocol::Anthropic, block)],
    }
}

pub(super) fn write(answer: &Answer) -> Result<Value, InputError> {
    let mut content = Vec::new();
    if !answer.reasoning.is_empty() || !answer.signed.is_empty() {
        let signature = (!answer.signed.is_empty()).then(|| carry::as_signature(&answer.signed));
        let (text, signature) = (&answer.reasoning, signature.unwrap_or_default());
        content.push(json!({ "type": "thinking", "thinking": text, "signature": signature }));
    }
    content.extend(parts(answer.text.as_str().into()));
    for call in &answer.tool_calls {
        // As from Anthropic itself, a call that the limit cut stands with no input.
        let cut = (answer.finish == Some(Finish::Length)).then(Object::new);
        let no_object = || InputError::new("a tool call's arguments are not a JSON object");
        content.push(write_call(call, call.input().or(cut).ok_or_else(no_object)?));
    }
    Ok(message(answer, content, Some(finish_word(answer)), answer.usage))
}

pub(super) fn write_call(call: &ToolCall, input: Object) -> Value {
    json!({ "type": "tool_use", "id": carry::as_id(call), "name": call.name, "input": input })
}

pub(super) fn message(
    answer: &Answer,
    content: Vec<Value>,
    stop_reason: Option<&str>,
    usage: Option<Usage>,
) -> Value {
    json!({
        "id": answer.id,
        "type": "message",
        "role": "assistant",
        "model": answer.model,
        "content": content,
        "stop_reason": stop_reason,
        "stop_sequence": null,
        "usage": write_usage(usage),
    })
}

pub(super) fn finish_word(answer: &Answer) -> &str {
    match answer.ending() {
        Finish::Stop => "end_turn",
        Finish::Length => "max_tokens",
        Finish::ToolCalls => "tool_use",
        Finish::ContentFilter => "refusal",
        Finish::Other => &answer.other_finish,
    }
}

/// Anthropic counts cached tokens beside the input.
pub(super) fn read_usage(usage: &Value) -> Option<Usage> {
    let read = usage["cache_read_input_tokens"].as_u64().unwrap_or(0);
    let written = usage["cache_creation_input_tokens"].as_u64().unwrap_or(0);
    let thinking = usage["output_tokens_details"]["thinking_tokens"].as_u64();
    Some(Usage {
        input_tokens: usage["input_tokens"].as_u64()?.saturating_add(read).saturating_add(written),
        output_tokens: usage["output_tokens"].as_u64()?,
        cache_read_tokens: read,
        cache_write_tokens: written,
        reasoning_tokens: thinking.filter(|&count| count > 0),
    })
}

/// The protocol requires counts, so unknown ones are zeros.
pub(super) fn write_usage(usage: Option<Usage>) -> Value {
    let usage = usage.unwrap_or_default();
    let (read, written) = (usage.cache_read_tokens, usage.cache_write_tokens);
    let counts = json!({
        "input_tokens": usage.input_tokens.saturating_sub(read).saturating_sub(written),
        "cache_creation_input_tokens": written,
        "cache_read_input_tokens": read,
        "output_tokens": usage.output_tokens,
        "output_tokens_details": usage.reasoning_tokens.map(|it| json!({ "thinking_tokens": it })),
    });
    given(counts).into()
}
