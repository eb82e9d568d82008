//! A chat completion's options and messages.

use serde_json::{Value, json};

use super::answer::{
    CARRIERS, REASONING, SIGNED, read_call, reasoning_in, signed_fields, signed_in, write_call,
};
use crate::Object;
use crate::prompt::Message;
use crate::protocol::Protocol;
use crate::protocol::call_ids::CallIds;
use crate::protocol::json::{
    given, items, listed, object, parts, take, take_text, text_of, unless_empty, with_rest,
};
use crate::protocol::neutral::{
    AnswerFormat, NeutralOptions, NeutralTool, NeutralTurn, Part, Speaker, ToolChoice, Unsupported,
    content, mark_failure, refuse_any, unsupported,
};

const LONGEST_CALL_ID: usize = 40;

pub(super) fn read_options(mut rest: Object) -> Result<NeutralOptions, Unsupported> {
    rest.retain(|name, value| !asks_for_nothing(name, value));
    let mut field = |name: &str| take(&mut rest, name);
    let (choice, mut format) = (field("tool_choice"), given(field("response_format")));
    let [old_limit, limit] = ["max_tokens", "max_completion_tokens"].map(&mut field);
    // A bundle may be written in Anthropic's terms.
    let one_call = choice["disable_parallel_tool_use"].as_bool().map(|disabled| !disabled);
    let schema = given(take(&mut format, "json_schema"));
    Ok(NeutralOptions {
        max_tokens: if limit.is_null() { old_limit } else { limit },
        stop: items(field("stop")),
        user: field("user"),
        safety_identifier: field("safety_identifier"),
        effort: field("reasoning_effort"),
        verbosity: field("verbosity"),
        tools: items(field("tools")).into_iter().map(read_tool).collect::<Result<_, _>>()?,
        tool_choice: ToolChoice::read(&choice)?,
        parallel_calls: field("parallel_tool_calls").as_bool().or(one_call),
        format: AnswerFormat::read(&take(&mut format, "type"), schema, "response_format")?,
        rest,
    })
}

/// Many clients spell out the defaults.
fn asks_for_nothing(name: &str, value: &Value) -> bool {
    match name {
        "n" => value == 1,
        "frequency_penalty" | "presence_penalty" => value.as_f64() == Some(0.0),
        "logprobs" | "store" => value == false,
        "logit_bias" | "metadata" => *value == json!({}),
        "modalities" => *value == json!(["text"]),
        // The other protocols always report a stream's usage.
        "stream_options" => true,
        _ => false,
    }
}

fn read_tool(tool: Value) -> Result<NeutralTool, Unsupported> {
    let mut rest = given(tool);
    match take(&mut rest, "type") {
        kind if kind != "function" => unsupported(format!("tools[].type: {kind}")),
        _ => Ok(NeutralTool::read(with_rest(take(&mut rest, "function"), rest), "parameters")),
    }
}

pub(super) fn write_options(options: NeutralOptions) -> Object {
    let tool = |tool: NeutralTool| {
        let (function, rest) = tool.write("parameters");
        with_rest(json!({ "type": "function", "function": function }), rest)
    };
    let format = options.format.map(|format| match format {
        AnswerFormat::AnyJson => json!({ "type": "json_object" }),
        AnswerFormat::Schema(schema) => json!({ "type": "json_schema", "json_schema": schema }),
    });
    let known = json!({
        "max_tokens": options.max_tokens,
        "stop": options.stop,
        "user": options.user,
        "safety_identifier": options.safety_identifier,
        "reasoning_effort": options.effort,
        "verbosity": options.verbosity,
        // OpenAI refuses it without tools, where it means nothing.
        "parallel_tool_calls": options.parallel_calls.filter(|all| !all || !options.tools.is_empty()),
        "tools": options.tools.into_iter().map(tool).collect::<Vec<_>>(),
        "tool_choice": options.tool_choice.map(|it| it.write(|name| json!({ "function": name }))),
        "response_format": format,
    });
    with_rest(known, options.rest)
}

pub(super) fn read_turn(message: Value) -> Result<NeutralTurn, Unsupported> {
    let (text, signed) = (reasoning_in(&message), signed_in(&message));
    let mut rest = given(message);
    let role = match &*take_text(&mut rest, "role") {
        "tool" => {
            // The call that the id names already says which tool this was.
            rest.shift_remove("name");
            Speaker::Tool { call_id: take_text(&mut rest, "tool_call_id"), is_error: false }
        }
        other => Speaker::read(other, "messages")?,
    };
    refuse_any(&rest, "messages[].", &["name", "audio", "function_call"])?;
    let mut all = Vec::new();
    all.extend(
        (!text.is_empty() || !signed.is_empty()).then_some(Part::Reasoning { text, signed }),
    );
    for part in ["content", "refusal"].into_iter().flat_map(|name| parts(take(&mut rest, name))) {
        all.extend(read_part(part)?);
    }
    for call in items(take(&mut rest, "tool_calls")) {
        if call.get("function").is_none() {
            return unsupported("messages[].tool_calls[] without a function");
        }
        all.push(Part::Call(read_call(&call)));
    }
    // What is read above, and what an SDK or a provider noted about an answer.
    let read = REASONING.into_iter().chain(SIGNED).chain(CARRIERS.map(|(_, field)| field));
    read.chain(["annotations", "parsed", "provider_specific_fields"])
        .for_each(|name| drop(rest.shift_remove(name)));
    Ok(NeutralTurn { role, parts: all, rest })
}

/// None for reasoning, which is read with the message.
fn read_part(part: Value) -> Result<Option<Part>, Unsupported> {
    let mut rest = given(part);
    let kind = take_text(&mut rest, "type");
    Ok(Some(match (kind.as_str(), take(&mut rest, &kind)) {
        ("thinking", _) => return Ok(None),
        ("text" | "refusal", Value::String(text)) => Part::Text { text, rest },
        ("image_url", Value::Object(mut image)) => {
            let detail = Some(take_text(&mut image, "detail"));
            let detail = detail.filter(|it| !it.is_empty() && it != "auto");
            Part::Image { url: take_text(&mut image, "url"), detail, rest }
        }
        ("file", Value::Object(mut file)) if file.contains_key("file_data") => {
            let name = take(&mut file, "filename").as_str().map(str::to_owned);
            Part::File { url: take_text(&mut file, "file_data"), name, rest }
        }
        (other, _) => return unsupported(format!("messages[].content[].type: {other}")),
    }))
}

pub(super) fn write_turns(turns: Vec<NeutralTurn>) -> Result<Vec<Value>, Unsupported> {
    let mut messages = Vec::new();
    for NeutralTurn { role, mut parts, rest } in turns {
        let message = match role {
            Speaker::Tool { call_id, is_error } => {
                if is_error {
                    mark_failure(&mut parts);
                }

                Some(
                    json!({ "role": "tool", "tool_call_id": call_id, "content": only_text(parts)? }),
                )
            }
            role => write_message(&role, parts),
        };
        messages.extend(message.map(|message| Value::from(with_rest(message, rest))));
    }
    Ok(messages)
}

fn only_text(parts: Vec<Part>) -> Result<String, Unsupported> {
    let texts = parts.into_iter().map(|part| match part {
        Part::Text { text, .. } => Ok(text),
        _ => unsupported("a tool result that is not text"),
    });
    Ok(texts.collect::<Result<Vec<_>, _>>()?.join("\n"))
}

/// None for a turn of nothing but reasoning, which no server takes.
fn write_message(role: &Speaker, parts: Vec<Part>) -> Option<Value> {
    let (mut said, mut calls, mut thought, mut own) =
        (Vec::new(), Vec::new(), String::new(), Vec::new());
    let typed = |kind: &str, body: Value, rest| {
        Value::from(with_rest(object([("type", kind.into()), (kind, body)]), rest))
    };
    for part in parts {
        match part {
            Part::Text { text, rest } => said.push(typed("text", text.into(), rest)),
            Part::Image { url, detail, rest } => {
                let image = given(object([("url", url.into()), ("detail", detail.into())]));
                said.push(typed("image_url", image.into(), rest));
            }
            Part::File { url, name, rest } => {
                let name = name.unwrap_or_else(|| "document".to_owned());
                let file = object([("filename", name.into()), ("file_data", url.into())]);
                said.push(typed("file", file, rest));
            }
            Part::Reasoning { text, signed } => {
                thought += &text;
                own.extend(signed.into_iter().filter(|it| it.0 == Protocol::OpenAi));
            }
            Part::Call(call) => calls.push(write_call(&call)),
        }
    }
    let is_empty = said.is_empty() && calls.is_empty();
    let message = object([
        ("role", role.name().into()),
        ("content", content(said)),
        ("reasoning_content", unless_empty(&thought).into()),
        ("tool_calls", calls.into()),
    ]);
    (!is_empty).then(|| with_rest(message, signed_fields(&own)).into())
}

pub(super) fn remove_fields(messages: &mut [Message], names: &[&str]) {
    let has_any = |it: &Message| names.iter().any(|name| it.get(name).is_some());
    let answers = messages.iter_mut().filter(|it| it.role() == "assistant" && has_any(it));
    for message in answers.filter_map(|it| it.outline_mut().as_object_mut()) {
        message.retain(|name, _| !names.contains(&name.as_str()));
    }
}

/// Chat servers take any alphabet, and an id twice. So only a bad length sets this off.
pub(super) fn fit_call_ids(messages: &mut [Message]) {
    // LiteLLM carries Gemini's signature in the id, and needs it back.
    let is_too_long = |id: &str| id.len() > LONGEST_CALL_ID && !id.contains("__thought__");
    if !messages
        .iter()
        .filter_map(|it| it.get("tool_calls"))
        .flat_map(listed)
        .any(|it| is_too_long(text_of(&it["id"])))
    {
        return;
    }
    let mut ids = CallIds::new(LONGEST_CALL_ID, |_| true);
    for message in messages.iter_mut().map(Message::outline_mut) {
        let calls =
            message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
        calls.filter_map(|call| call.get_mut("id")).for_each(|id| ids.call(id));
        ids.result(message.get_mut("tool_call_id"));
    }
}
