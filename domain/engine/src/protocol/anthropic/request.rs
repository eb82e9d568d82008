//! The options and messages of a request to Anthropic.

use serde_json::{Value, json};

use super::answer::{read_call, signed_in};
use crate::Object;
use crate::input::loses_digits;
use crate::prompt::{Message, for_anthropic, strict_obstacle};
use crate::protocol::call_ids::CallIds;
use crate::protocol::json::{
    given, group, items, object, parts, take, take_text, text_of, with_rest,
};
use crate::protocol::neutral::{
    AnswerFormat, NeutralOptions, NeutralTool, NeutralTurn, Part, Speaker, ToolChoice, Unsupported,
    content, refuse_any, unsupported,
};
use crate::protocol::{Protocol, ToolCall, carry};

const LONGEST_CALL_ID: usize = 64;
const CACHE_MARK: &str = "cache_control";

pub(super) fn read_options(mut rest: Object) -> Result<NeutralOptions, Unsupported> {
    // Other providers' models decide for themselves whether to think.
    let sets_no_budget = |it: &Value| it["type"] == "disabled" || it["type"] == "adaptive";
    rest.retain(|name, value| name != "thinking" || !sets_no_budget(value));
    let mut field = |name: &str| take(&mut rest, name);
    let (choice, mut config) = (field("tool_choice"), given(field("output_config")));
    let format = config.shift_remove("format").map(|mut format| {
        let schema = format.get_mut("schema").map(Value::take).unwrap_or_default();
        let strict = strict_obstacle(&schema).is_none().then_some(true);
        AnswerFormat::Schema(given(json!({ "name": "answer", "schema": schema, "strict": strict })))
    });
    let effort = take(&mut config, "effort");
    if let Some(name) = config.keys().next() {
        return unsupported(format!("output_config.{name}"));
    }
    Ok(NeutralOptions {
        max_tokens: field("max_tokens"),
        stop: items(field("stop_sequences")),
        user: field("metadata")["user_id"].clone(),
        tools: items(field("tools")).into_iter().map(read_tool).collect::<Result<_, _>>()?,
        tool_choice: ToolChoice::read(&choice)?,
        parallel_calls: choice["disable_parallel_tool_use"].as_bool().map(|disabled| !disabled),
        effort,
        format,
        rest,
        ..NeutralOptions::default()
    })
}

fn read_tool(tool: Value) -> Result<NeutralTool, Unsupported> {
    let mut rest = given(tool);
    match take(&mut rest, "type") {
        kind if !kind.is_null() && kind != "custom" => unsupported(format!("tools[].type: {kind}")),
        _ => Ok(NeutralTool::read(rest, "input_schema")),
    }
}

pub(super) fn write_options(options: NeutralOptions) -> Result<Object, Unsupported> {
    if !options.verbosity.is_null() {
        return unsupported("verbosity");
    }
    let user = [options.safety_identifier, options.user].into_iter().find(|id| !id.is_null());
    let format = options.format.map(write_format).transpose()?;
    let known = json!({
        "max_tokens": options.max_tokens,
        "stop_sequences": options.stop,
        "metadata": group(json!({ "user_id": user })),
        "tools": options.tools.into_iter().map(write_tool).collect::<Vec<_>>(),
        "tool_choice": write_choice(options.tool_choice, options.parallel_calls == Some(false)),
        "output_config": group(json!({ "effort": options.effort, "format": format })),
    });
    Ok(with_rest(known, options.rest))
}

fn write_tool(tool: NeutralTool) -> Object {
    let schema = match &tool.schema {
        Value::Null => json!({ "type": "object" }),
        schema if tool.strict == Some(true) => for_anthropic(schema),
        schema => schema.clone(),
    };
    let strict = tool.strict.filter(|&strict| strict);
    let (function, rest) = NeutralTool { schema, strict, ..tool }.write("input_schema");
    with_rest(function, rest)
}

fn write_choice(choice: Option<ToolChoice>, one_call: bool) -> Option<Object> {
    let (kind, name) = match choice.or(one_call.then_some(ToolChoice::Auto))? {
        ToolChoice::Auto => ("auto", None),
        ToolChoice::None => ("none", None),
        ToolChoice::Required => ("any", None),
        ToolChoice::Named(name) => ("tool", Some(name)),
    };
    let one_call = (one_call && kind != "none").then_some(true);
    Some(given(json!({ "type": kind, "name": name, "disable_parallel_tool_use": one_call })))
}

fn write_format(format: AnswerFormat) -> Result<Value, Unsupported> {
    let mut named = match format {
        AnswerFormat::Schema(named) if named.contains_key("schema") => named,
        _ => return unsupported("a response_format without a schema"),
    };
    let mut schema = for_anthropic(&take(&mut named, "schema"));
    // Anthropic's format has no description but the schema's own.
    let outer = take_text(&mut named, "description");
    if schema.is_object() && !outer.is_empty() {
        schema["description"] = match text_of(&schema["description"]) {
            own if own.is_empty() || own == outer => outer.into(),
            own => format!("{outer}\n\n{own}").into(),
        };
    }
    Ok(json!({ "type": "json_schema", "schema": schema }))
}

pub(super) fn read_turns(messages: Vec<Value>) -> Result<Vec<NeutralTurn>, Unsupported> {
    let mut turns = Vec::new();
    for message in messages {
        let mut rest = given(message);
        let (role, mut own) =
            (Speaker::read(&take_text(&mut rest, "role"), "messages")?, Vec::new());
        for block in parts(take(&mut rest, "content")) {
            match text_of(&block["type"]) {
                // Each result is a turn of its own, and must follow the calls directly.
                "tool_result" => turns.push(read_result(given(block))?),
                _ => own.push(read_part(block)?),
            }
        }
        turns.extend((!own.is_empty()).then_some(NeutralTurn { role, parts: own, rest }));
    }
    Ok(turns)
}

fn read_result(mut rest: Object) -> Result<NeutralTurn, Unsupported> {
    let [_, id, failed, content] =
        ["type", "tool_use_id", "is_error", "content"].map(|name| take(&mut rest, name));
    let role = Speaker::Tool { call_id: carry::from_id(text_of(&id)).0, is_error: failed == true };
    let parts = parts(content).into_iter().map(read_part).collect::<Result<_, _>>()?;
    Ok(NeutralTurn { role, parts, rest })
}

fn read_part(block: Value) -> Result<Part, Unsupported> {
    match text_of(&block["type"]) {
        "thinking" | "redacted_thinking" => {
            let text = text_of(&block["thinking"]).to_owned();
            return Ok(Part::Reasoning { text, signed: signed_in(block) });
        }
        "tool_use" => {
            let mut call = read_call(&block);
            call.rest.extend(given(json!({ CACHE_MARK: block[CACHE_MARK] })));
            return Ok(Part::Call(call));
        }
        _ => {}
    }
    let mut rest = given(block);
    let (kind, source) = (take_text(&mut rest, "type"), take(&mut rest, "source"));
    let inline =
        || format!("data:{};base64,{}", text_of(&source["media_type"]), text_of(&source["data"]));
    Ok(match (kind.as_str(), text_of(&source["type"])) {
        ("text", _) => Part::Text { text: take_text(&mut rest, "text"), rest },
        ("image", "base64") => Part::Image { url: inline(), detail: None, rest },
        ("image", "url") => Part::Image { url: text_of(&source["url"]).into(), detail: None, rest },
        ("document", "base64") => {
            refuse_any(&rest, "a document's ", &["citations", "context"])?;
            let name = take(&mut rest, "title").as_str().map(str::to_owned);
            Part::File { url: inline(), name, rest }
        }
        (other, _) => return unsupported(format!("messages[].content[].type: {other}")),
    })
}

pub(super) fn write_turns(turns: Vec<NeutralTurn>) -> Result<Vec<Value>, Unsupported> {
    let (mut messages, mut results) = (Vec::new(), Vec::new());
    // The results of parallel calls belong in one turn.
    let gather = |results: &mut Vec<Value>| {
        let blocks = Some(std::mem::take(results)).filter(|blocks| !blocks.is_empty())?;
        Some(object([("role", "user".into()), ("content", blocks.into())]))
    };
    for NeutralTurn { role, parts, rest } in turns {
        let mut blocks = Vec::new();
        parts.into_iter().try_for_each(|part| write_part(part, &mut blocks))?;
        if let Speaker::Tool { call_id, is_error } = role {
            let result = object([
                ("type", "tool_result".into()),
                ("tool_use_id", call_id.into()),
                ("content", content(blocks)),
                ("is_error", is_error.then_some(true).into()),
            ]);
            results.push(with_rest(result, rest).into());
        } else if !blocks.is_empty() {
            let message = object([("role", role.name().into()), ("content", content(blocks))]);
            messages
                .extend(gather(&mut results).into_iter().chain([with_rest(message, rest).into()]));
        }
    }
    messages.extend(gather(&mut results));
    Ok(messages)
}

fn write_part(part: Part, blocks: &mut Vec<Value>) -> Result<(), Unsupported> {
    let (block, rest) = match part {
        // Anthropic refuses a block that says nothing.
        Part::Text { text, .. } if text.trim().is_empty() => return Ok(()),
        Part::Text { text, rest } => {
            (object([("type", "text".into()), ("text", text.into())]), rest)
        }
        Part::Image { detail: Some(_), .. } => return unsupported("an image's detail"),
        Part::Image { url, rest, .. } => {
            (object([("type", "image".into()), ("source", source(&url))]), rest)
        }
        Part::File { mut url, name, rest } => {
            // OpenAI also takes a PDF's bare base64.
            if !url.starts_with("data:") {
                url.insert_str(0, "data:application/pdf;base64,");
            }
            let kind = "document".into();
            (object([("type", kind), ("source", source(&url)), ("title", name.into())]), rest)
        }
        Part::Reasoning { signed, .. } => {
            blocks
                .extend(signed.into_iter().filter(|it| it.0 == Protocol::Anthropic).map(|it| it.1));
            return Ok(());
        }
        Part::Call(call) => (write_call(&call)?, Object::new()),
    };
    blocks.push(with_rest(block, rest).into());
    Ok(())
}

fn source(url: &str) -> Value {
    match url.strip_prefix("data:").and_then(|inline| inline.split_once(";base64,")) {
        Some((kind, data)) => json!({ "type": "base64", "media_type": kind, "data": data }),
        None => json!({ "type": "url", "url": url }),
    }
}

fn write_call(call: &ToolCall) -> Result<Value, Unsupported> {
    if loses_digits(&call.arguments) {
        return unsupported("a number of so many digits in a tool call's arguments");
    }
    let Some(input) = call.input() else {
        return unsupported("a tool call's arguments that are no JSON object");
    };
    let (id, name, mark) = (&call.id, &call.name, call.rest.get(CACHE_MARK));
    Ok(json!({ "type": "tool_use", "id": id, "name": name, "input": input, CACHE_MARK: mark }))
}

/// A message that is left with no block goes too.
pub(super) fn remove_blocks(messages: &mut Vec<Message>, is_unwanted: fn(&Value) -> bool) {
    messages.retain_mut(|message| {
        if !message.parts().any(is_unwanted) {
            return true;
        }
        blocks_mut(message).is_some_and(|blocks| {
            blocks.retain(|block| !is_unwanted(block));
            !blocks.is_empty()
        })
    });
}

fn blocks_mut(message: &mut Message) -> Option<&mut Vec<Value>> {
    message.outline_mut().get_mut("content")?.as_array_mut()
}

pub(super) fn fit_call_ids(messages: &mut [Message]) {
    let mut ids = CallIds::new(LONGEST_CALL_ID, |c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let calls = messages.iter().flat_map(Message::parts).filter(|it| it["type"] == "tool_use");
    if ids.all_fit(calls.map(|call| &call["id"])) {
        return;
    }
    for block in messages.iter_mut().filter_map(blocks_mut).flatten() {
        match text_of(&block["type"]) {
            "tool_use" => ids.call(&mut block["id"]),
            "tool_result" => ids.result(block.get_mut("tool_use_id")),
            _ => {}
        }
    }
}
