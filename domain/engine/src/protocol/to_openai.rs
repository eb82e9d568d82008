//! The options and messages of Anthropic's Messages API, as a chat completion takes them.

use serde_json::{Value, json};

use super::{Protocol, blocks, given, items, take, text_of, with_rest};
use crate::Object;
use crate::prepare::PrepareError;

const ANTHROPIC_ONLY: [&str; 9] = [
    "container",
    "context_management",
    "diagnostics",
    "inference_geo",
    "mcp_servers",
    "prefill",
    "speed",
    "thinking",
    "top_k",
];

fn lacks(what: &str) -> PrepareError {
    Protocol::OpenAi.lacks(what)
}

pub(super) fn options(options: Object) -> Result<Object, PrepareError> {
    let mut out = Object::new();
    for (name, value) in given(options.into()) {
        let translated = match name.as_str() {
            "thinking" if value["type"] == "disabled" => continue,
            "stop_sequences" => json!({ "stop": value }),
            "metadata" => json!({ "user": value["user_id"] }),
            "tools" => {
                json!({ "tools": items(value).into_iter().map(tool).collect::<Result<Value, _>>()? })
            }
            "tool_choice" => tool_choice(&value)?,
            "output_config" => output_config(value)?,
            _ if ANTHROPIC_ONLY.contains(&name.as_str()) => return Err(lacks(&name)),
            _ => Value::from_iter([(name, value)]),
        };
        out.extend(given(translated));
    }
    Ok(out)
}

fn tool(tool: Value) -> Result<Value, PrepareError> {
    let mut rest = given(tool);
    let kind = take(&mut rest, "type");
    if !kind.is_null() && kind != "custom" {
        return Err(lacks(&format!("tools[].type: {kind}")));
    }
    let names = [
        ("name", "name"),
        ("description", "description"),
        ("parameters", "input_schema"),
        ("strict", "strict"),
    ];
    let function = Value::from_iter(names.map(|(ours, theirs)| (ours, take(&mut rest, theirs))));
    Ok(with_rest(json!({ "type": "function", "function": given(function) }), rest))
}

fn tool_choice(choice: &Value) -> Result<Value, PrepareError> {
    let translated = match text_of(&choice["type"]) {
        same @ ("auto" | "none") => same.into(),
        "any" => "required".into(),
        "tool" => json!({ "type": "function", "function": { "name": choice["name"] } }),
        _ => return Err(lacks(&format!("tool_choice: {choice}"))),
    };
    let parallel = choice["disable_parallel_tool_use"].as_bool().map(|disabled| !disabled);
    Ok(json!({ "tool_choice": translated, "parallel_tool_calls": parallel }))
}

fn output_config(config: Value) -> Result<Value, PrepareError> {
    let mut rest = given(config);
    let (effort, format) = (take(&mut rest, "effort"), rest.shift_remove("format"));
    if let Some(name) = rest.keys().next() {
        return Err(lacks(&format!("output_config.{name}")));
    }
    let mut format = format.map(|format| json!({ "type": "json_schema", "json_schema": { "name": "answer", "schema": format["schema"] } }));
    format.iter_mut().for_each(crate::prompt::bind);
    Ok(json!({ "reasoning_effort": effort, "response_format": format }))
}

pub(super) fn messages(messages: Vec<Value>) -> Result<Vec<Value>, PrepareError> {
    let mut out = Vec::new();
    for message in messages {
        if !message["content"].is_array() {
            out.push(message);
            continue;
        }
        let mut rest = given(message);
        let (mut parts, mut calls, mut thoughts) = (Vec::new(), Vec::new(), Vec::new());
        for block in items(take(&mut rest, "content")) {
            match text_of(&block["type"]) {
                // Each result is a message of its own, and must follow the calls directly.
                "tool_result" => out.push(tool_result(block)?),
                "tool_use" => calls.push(tool_call(&block)),
                "thinking" => thoughts.push(text_of(&block["thinking"]).to_owned()),
                _ => parts.push(part(block)?),
            }
        }
        let reasoning = (!thoughts.is_empty()).then(|| thoughts.concat());
        if !parts.is_empty() || !calls.is_empty() || reasoning.is_some() {
            let role = take(&mut rest, "role");
            let turn = json!({ "role": role, "content": parts, "reasoning_content": reasoning, "tool_calls": calls });
            out.push(with_rest(turn, rest));
        }
    }
    Ok(out)
}

fn part(block: Value) -> Result<Value, PrepareError> {
    let mut rest = given(block);
    let source = take(&mut rest, "source");
    let url = match (text_of(&take(&mut rest, "type")), text_of(&source["type"])) {
        ("text", _) => return Ok(with_rest(json!({ "type": "text" }), rest)),
        ("image", "url") => text_of(&source["url"]).to_owned(),
        ("image", "base64") => {
            format!("data:{};base64,{}", text_of(&source["media_type"]), text_of(&source["data"]))
        }
        (other, _) => return Err(lacks(&format!("messages[].content[].type: {other}"))),
    };
    Ok(with_rest(json!({ "type": "image_url", "image_url": { "url": url } }), rest))
}

fn tool_call(block: &Value) -> Value {
    let function = json!({ "name": block["name"], "arguments": block["input"].to_string() });
    given(json!({ "id": block["id"], "type": "function", "function": function, "cache_control": block["cache_control"] })).into()
}

fn tool_result(block: Value) -> Result<Value, PrepareError> {
    let mut rest = given(block);
    rest.shift_remove("type");
    let content = blocks(take(&mut rest, "content"));
    let texts = content
        .iter()
        .map(|block| block["text"].as_str().ok_or_else(|| lacks("a tool result that is not text")));
    let text = texts.collect::<Result<Vec<_>, _>>()?.join("\n");
    // A tool message has no flag for failure, so its text has to say it.
    let content = if take(&mut rest, "is_error") == true { format!("Error: {text}") } else { text };
    Ok(with_rest(
        json!({ "role": "tool", "tool_call_id": take(&mut rest, "tool_use_id"), "content": content }),
        rest,
    ))
}
