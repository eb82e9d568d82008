//! The options and input items of a request for a response.

use serde_json::{Value, json};

use super::answer::{read_call, reasoning_in, signed_in};
use crate::Object;
use crate::prompt::Message;
use crate::protocol::call_ids::CallIds;
use crate::protocol::json::{
    given, group, items, listed, object, parts, take, take_text, text_of, with_rest,
};
use crate::protocol::neutral::{
    AnswerFormat, NeutralOptions, NeutralTool, NeutralTurn, Part, Signed, Speaker, ToolChoice,
    Unsupported, content, mark_failure, unsupported,
};
use crate::protocol::{Protocol, ToolCall, carry};

const LONGEST_CALL_ID: usize = 64;
/// What a provider notes about its own output, and clients send back with it.
const NOTES: [&str; 7] = ["type", "id", "status", "phase", "annotations", "logprobs", "parsed"];

pub(super) fn read_options(mut rest: Object) -> Result<NeutralOptions, Unsupported> {
    rest.retain(|name, value| !asks_for_nothing(name, value));
    let mut field = |name: &str| take(&mut rest, name);
    let [mut text, mut reasoning] = ["text", "reasoning"].map(|name| given(field(name)));
    let (mut format, verbosity) = (given(take(&mut text, "format")), take(&mut text, "verbosity"));
    // The summary is whatever reasoning the provider shows.
    let [effort, ..] = ["effort", "summary", "generate_summary"].map(|it| take(&mut reasoning, it));
    for (name, unread) in [("text", text), ("reasoning", reasoning)] {
        if let Some(inner) = unread.keys().next() {
            return unsupported(format!("{name}.{inner}"));
        }
    }
    if !field("top_logprobs").is_null() {
        return unsupported("top_logprobs");
    }
    Ok(NeutralOptions {
        max_tokens: field("max_output_tokens"),
        stop: Vec::new(),
        user: field("user"),
        safety_identifier: field("safety_identifier"),
        tools: items(field("tools")).into_iter().map(read_tool).collect::<Result<_, _>>()?,
        tool_choice: ToolChoice::read(&field("tool_choice"))?,
        parallel_calls: field("parallel_tool_calls").as_bool(),
        format: AnswerFormat::read(&take(&mut format, "type"), format, "text.format")?,
        effort,
        verbosity,
        rest,
    })
}

fn asks_for_nothing(name: &str, value: &Value) -> bool {
    match name {
        // A response says for itself that it is not stored.
        "store" => true,
        "truncation" => value == "disabled",
        "top_logprobs" => value == 0,
        "metadata" => *value == json!({}),
        "include" => listed(value).all(|it| it == "reasoning.encrypted_content"),
        "stream_options" => true,
        _ => false,
    }
}

fn read_tool(tool: Value) -> Result<NeutralTool, Unsupported> {
    let mut rest = given(tool);
    match take(&mut rest, "type") {
        kind if kind != "function" => unsupported(format!("tools[].type: {kind}")),
        _ => Ok(NeutralTool::read(rest, "parameters")),
    }
}

pub(super) fn write_options(options: NeutralOptions) -> Result<Object, Unsupported> {
    if !options.stop.is_empty() {
        return unsupported("stop sequences");
    }
    let tool = |tool: NeutralTool| {
        // Left out, it would be true, and the model would invent values for optional parameters.
        let strict = tool.strict.or(Some(false));
        let (function, rest) = NeutralTool { strict, ..tool }.write("parameters");
        with_rest(json!({ "type": "function" }), with_rest(function, unmarked(rest)))
    };
    let format = options.format.map(|format| match format {
        AnswerFormat::AnyJson => json!({ "type": "json_object" }),
        AnswerFormat::Schema(mut schema) => {
            schema.entry("strict").or_insert(false.into());
            with_rest(json!({ "type": "json_schema" }), schema).into()
        }
    });
    let known = json!({
        "max_output_tokens": options.max_tokens,
        "user": options.user,
        "safety_identifier": options.safety_identifier,
        "reasoning": group(json!({ "effort": options.effort })),
        "text": group(json!({ "format": format, "verbosity": options.verbosity })),
        "tools": options.tools.into_iter().map(tool).collect::<Vec<_>>(),
        "tool_choice": options.tool_choice.map(|choice| choice.write(|name| name)),
        "parallel_tool_calls": options.parallel_calls,
    });
    Ok(with_rest(known, unmarked(options.rest)))
}

/// OpenAI caches without being asked, and refuses Anthropic's way of asking.
fn unmarked(mut rest: Object) -> Object {
    rest.shift_remove("cache_control");
    rest
}

fn without_notes(mut fields: Object) -> Object {
    fields.retain(|name, _| !NOTES.contains(&name.as_str()));
    fields
}

/// The items that the model gave one after another were one turn.
pub(super) fn read_turns(items: Vec<Value>) -> Result<Vec<NeutralTurn>, Unsupported> {
    let mut turns: Vec<NeutralTurn> = Vec::new();
    for item in items {
        let (turn, last) = (read_item(item)?, turns.last_mut());
        match last.filter(|last| last.role == Speaker::Assistant && turn.role == Speaker::Assistant)
        {
            Some(last) => last.parts.extend(turn.parts),
            None => turns.push(turn),
        }
    }
    Ok(turns)
}

fn read_item(item: Value) -> Result<NeutralTurn, Unsupported> {
    let said =
        |part| Ok(NeutralTurn { role: Speaker::Assistant, parts: vec![part], rest: Object::new() });
    let is_result = match item["type"].as_str().unwrap_or("message") {
        "function_call" => return said(Part::Call(read_call(&item))),
        "reasoning" => {
            return said(Part::Reasoning { text: reasoning_in(&item), signed: signed_in(&item) });
        }
        "function_call_output" => true,
        "message" => false,
        other => return unsupported(format!("input[].type: {other}")),
    };
    let mut rest = without_notes(given(item));
    let (role, content) = if is_result {
        rest.shift_remove("name");
        let call_id = carry::from_id(&take_text(&mut rest, "call_id")).0;
        (Speaker::Tool { call_id, is_error: false }, take(&mut rest, "output"))
    } else {
        (Speaker::read(&take_text(&mut rest, "role"), "input")?, take(&mut rest, "content"))
    };
    let parts = parts(content).into_iter().map(read_part).collect::<Result<_, _>>()?;
    Ok(NeutralTurn { role, parts, rest })
}

fn read_part(part: Value) -> Result<Part, Unsupported> {
    let kind = text_of(&part["type"]).to_owned();
    let mut rest = without_notes(given(part));
    Ok(match kind.as_str() {
        "text" | "input_text" | "output_text" => {
            Part::Text { text: take_text(&mut rest, "text"), rest }
        }
        "refusal" => Part::Text { text: take_text(&mut rest, "refusal"), rest },
        "input_image" if rest.contains_key("image_url") => {
            let detail = Some(take_text(&mut rest, "detail"));
            let detail = detail.filter(|it| !it.is_empty() && it != "auto");
            Part::Image { url: take_text(&mut rest, "image_url"), detail, rest }
        }
        "input_file" if rest.contains_key("file_data") => {
            let name = take(&mut rest, "filename").as_str().map(str::to_owned);
            Part::File { url: take_text(&mut rest, "file_data"), name, rest }
        }
        "input_image" | "input_file" => {
            return unsupported(format!("an {kind} that is kept elsewhere"));
        }
        other => return unsupported(format!("input[].content[].type: {other}")),
    })
}

pub(super) fn write_turns(turns: Vec<NeutralTurn>) -> Vec<Value> {
    let mut items = Vec::new();
    for NeutralTurn { role, mut parts, rest } in turns {
        if matches!(role, Speaker::Tool { is_error: true, .. }) {
            mark_failure(&mut parts);
        }
        let (mut said, mut calls) = (Vec::new(), Vec::new());
        for part in parts {
            match part {
                Part::Reasoning { signed, .. } => {
                    items.extend(signed.into_iter().filter_map(own_item))
                }
                Part::Call(ToolCall { id, name, arguments, .. }) => calls.push(json!({
                    "type": "function_call", "call_id": id, "name": name, "arguments": arguments,
                })),
                other => said.extend(write_part(other, &role)),
            }
        }
        let item = match role {
            Speaker::Tool { call_id, .. } => Some(object([
                ("type", "function_call_output".into()),
                ("call_id", call_id.into()),
                ("output", if said.is_empty() { "".into() } else { content(said) }),
            ])),
            _ if said.is_empty() => None,
            role => Some(object([("role", role.name().into()), ("content", content(said))])),
        };
        items.extend(
            item.map(|item| with_rest(item, unmarked(rest)).into()).into_iter().chain(calls),
        );
    }
    items
}

/// Only the model's own: a caller could carry in any item, such as a system message.
fn own_item(Signed(protocol, item): Signed) -> Option<Value> {
    let is_reasoning = item["type"] == "reasoning" && item.get("role").is_none();
    let is_commentary = item["type"] == "message" && item["role"] == "assistant";
    (protocol == Protocol::Responses && (is_reasoning || is_commentary)).then_some(item)
}

fn write_part(part: Part, role: &Speaker) -> Option<Value> {
    let (part, rest) = match part {
        Part::Text { text, rest } => {
            let kind = if *role == Speaker::Assistant { "output_text" } else { "input_text" };
            (object([("type", kind.into()), ("text", text.into())]), rest)
        }
        Part::Image { url, detail, rest } => {
            let detail = detail.as_deref().unwrap_or("auto").into();
            (
                object([
                    ("type", "input_image".into()),
                    ("image_url", url.into()),
                    ("detail", detail),
                ]),
                rest,
            )
        }
        Part::File { url, name, rest } => {
            let name = name.as_deref().unwrap_or("document").into();
            (
                object([
                    ("type", "input_file".into()),
                    ("filename", name),
                    ("file_data", url.into()),
                ]),
                rest,
            )
        }
        Part::Reasoning { .. } | Part::Call(_) => return None,
    };
    Some(with_rest(part, unmarked(rest)).into())
}

/// By an item's id, OpenAI would miss the reasoning that led to it. So the ids go too.
pub(super) fn remove_reasoning(items: &mut Vec<Message>, is_unwanted: fn(&Value) -> bool) {
    let count = items.len();
    items.retain(|item| item.outline()["type"] != "reasoning" || !is_unwanted(item.outline()));
    if items.len() < count {
        let led_to = |it: &Value| it["type"] == "function_call" || it["role"] == "assistant";
        for item in items.iter_mut().filter(|it| led_to(it.outline())) {
            item.outline_mut().as_object_mut().map(|it| it.shift_remove("id"));
        }
    }
}

pub(super) fn fit_call_ids(items: &mut [Message]) {
    let mut ids = CallIds::new(LONGEST_CALL_ID, |_| true);
    let calls = items.iter().map(Message::outline).filter(|it| it["type"] == "function_call");
    if ids.all_fit(calls.map(|call| &call["call_id"])) {
        return;
    }
    for item in items.iter_mut().map(Message::outline_mut) {
        match text_of(&item["type"]) {
            "function_call" => ids.call(&mut item["call_id"]),
            "function_call_output" => ids.result(item.get_mut("call_id")),
            _ => {}
        }
    }
}
