//! A provider of each protocol, which refuses what the real one does. None uses our codecs.

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Response};
use serde_json::{Value, json};
use server::testing::{Received, TestApp};

use crate::support::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Chat,
    Messages,
    Responses,
}
use Wire::{Chat, Messages, Responses};

pub const WIRES: [Wire; 3] = [Chat, Messages, Responses];
pub const IMAGE: &str = "iVBORw0KGgo=";

impl Wire {
    /// Also the name of its provider, and the key of the prompt that uses it.
    pub fn kind(self) -> &'static str {
        ["openai", "anthropic", "openai-responses"][self as usize]
    }

    pub fn path(self) -> &'static str {
        ["/v1/chat/completions", "/v1/messages", "/v1/responses"][self as usize]
    }

    pub fn turns(self) -> &'static str {
        if self == Responses { "input" } else { "messages" }
    }

    /// The lines of a scene that have this field.
    fn recorded(self, scene: &str, field: &str) -> Vec<Value> {
        let lines = match self {
            Chat => include_str!("answers/openai.jsonl"),
            Messages => include_str!("answers/anthropic.jsonl"),
            Responses => include_str!("answers/openai-responses.jsonl"),
        };
        let lines = lines.lines().map(|line| line.parse::<Value>().unwrap());
        lines.filter(|it| it["scene"] == scene).filter_map(|it| it.get(field).cloned()).collect()
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Has a provider of each kind, and a live prompt for each, named after it. `more` are providers too.
pub async fn site(more: &str) -> TestApp {
    let providers = WIRES.map(|it| format!("{0}: {{ kind: {0}, base-url: MOCK_URL }}", it.kind()));
    let app =
        TestApp::with_settings(&format!("providers: {{ {}, {more} }}", providers.join(", "))).await;
    app.provider.answer_with(async |request| answer(&request));
    for wire in WIRES {
        go_live(&app, wire.kind(), wire.kind(), "").await;
    }
    app
}

pub fn agent_file(provider: &str, front_matter: &str) -> String {
    let file = prompt_file(
        &format!("last-message: question\n{front_matter}"),
        "Help.",
        "Q: {{ question }}",
    );
    file.replace("model: mock/", &format!("model: {provider}/"))
}

pub async fn go_live(app: &TestApp, key: &str, provider: &str, front_matter: &str) -> Prompt {
    let prompt = Prompt::new(app, key);
    prompt.add_file("v1", &agent_file(provider, front_matter)).await;
    prompt.move_to("v1", "ACTIVE").await.json_of(200);
    prompt
}

/// The question picks the scene. Without one, a tool is called if any is offered, and only once.
pub fn answer(request: &Received) -> Response {
    let route = |it: &Wire| request.path.ends_with(it.path().trim_start_matches("/v1"));
    let (wire, body) = (WIRES.into_iter().find(route).unwrap(), &request.json);
    if let Err(why) = check(wire, body) {
        let error = json!({ "type": "error", "error": { "type": "invalid_request_error", "message": why } });
        return (StatusCode::BAD_REQUEST, Json(error)).into_response();
    }
    let says = |word: &str| request.text.contains(word);
    let calls = body["tools"].is_array() && !says("was paid");
    let scene = if says("forbidden") {
        "refusal"
    } else if calls {
        "call"
    } else {
        "text"
    };
    if body["stream"] != true {
        return Json(wire.recorded(scene, "whole").remove(0)).into_response();
    }
    let mut events = wire.recorded(scene, "event");
    if says("break off") || says("fail midway") {
        events
            .truncate(events.iter().position(|it| it.to_string().contains("It is ")).unwrap() + 1);
    }
    events.extend(says("fail midway").then(|| failure(wire)));
    as_stream(&events)
}

pub fn failure(wire: Wire) -> Value {
    match wire {
        Chat => json!({ "error": { "message": "Overloaded" } }),
        Messages => {
            json!({ "type": "error", "error": { "type": "overloaded_error", "message": "Overloaded" } })
        }
        Responses => json!({
            "type": "response.failed",
            "response": { "status": "failed", "error": { "code": "server_error", "message": "Overloaded" } },
        }),
    }
}

pub fn as_stream(events: &[Value]) -> Response {
    let line = |event: &Value| match (event.as_str(), event["type"].as_str()) {
        (Some(word), _) => format!("data: {word}\n\n"),
        (_, Some(name)) => format!("event: {name}\ndata: {event}\n\n"),
        _ => format!("data: {event}\n\n"),
    };
    ([("content-type", "text/event-stream")], events.iter().map(line).collect::<String>())
        .into_response()
}

fn need(holds: bool, why: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(why.to_owned()) }
}

fn only(value: &Value, names: &str) -> Result<(), String> {
    let mut fields = value.as_object().into_iter().flat_map(|fields| fields.keys());
    let unknown = fields.find(|name| !names.split(' ').any(|known| known == *name));
    unknown.map_or(Ok(()), |name| Err(format!("unknown field {name} in {value}")))
}

fn check(wire: Wire, body: &Value) -> Result<(), String> {
    let turns = list(&body[wire.turns()]);
    need(!turns.is_empty(), "at least one message is required")?;
    // Each call's id, and each result's.
    let (mut calls, mut results) = (Vec::new(), Vec::new());
    match wire {
        Chat => check_chat(body, &mut calls, &mut results)?,
        Messages => check_messages(body, &mut calls, &mut results)?,
        Responses => check_responses(body, &mut calls, &mut results)?,
    }
    need(calls == results, "each call needs its result")
}

fn check_chat(
    body: &Value,
    calls: &mut Vec<Value>,
    results: &mut Vec<Value>,
) -> Result<(), String> {
    only(
        body,
        "model messages tools tool_choice max_tokens temperature stream stream_options user",
    )?;
    list(&body["tools"])
        .iter()
        .try_for_each(|it| only(&it["function"], "name description parameters strict"))?;
    for message in list(&body["messages"]) {
        only(message, "role content tool_calls tool_call_id reasoning_content refusal")?;
        need(
            !message["content"].is_null() || message["tool_calls"].is_array(),
            "content is required",
        )?;
        list(&message["content"]).iter().try_for_each(|part| only(part, "type text image_url"))?;
        for call in list(&message["tool_calls"]) {
            let id = text(&call["id"]);
            need(id.len() <= 40 && call["function"]["arguments"].is_string(), "a bad call")?;
            let is_signed =
                call["extra_content"]["google"]["thought_signature"] == "signed-by-openai";
            need(is_signed || id != "functions.look_up:0", "a call lacks its thought_signature")?;
            calls.push(id.into());
        }
        results.extend(message.get("tool_call_id").cloned());
    }
    Ok(())
}

fn check_messages(
    body: &Value,
    calls: &mut Vec<Value>,
    results: &mut Vec<Value>,
) -> Result<(), String> {
    only(body, "model system messages tools tool_choice max_tokens temperature stream metadata")?;
    need(body["max_tokens"].is_u64(), "max_tokens is required")?;
    list(&body["tools"])
        .iter()
        .try_for_each(|it| only(it, "name description input_schema strict"))?;
    for message in list(&body["messages"]) {
        only(message, "role content")?;
        need(message["content"] != "" && message["content"] != json!([]), "content is empty")?;
        let blocks = list(&message["content"]);
        for block in blocks {
            only(
                block,
                "type text source thinking signature id name input tool_use_id content cache_control",
            )?;
            match text(&block["type"]) {
                "thinking" => {
                    need(block["signature"] == "signed-by-anthropic", "an invalid signature")?
                }
                "tool_use" => {
                    let id = text(&block["id"]);
                    need(
                        id.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c)),
                        "a bad id",
                    )?;
                    need(
                        !calls.contains(&block["id"]) && block["input"].is_object(),
                        "a bad call",
                    )?;
                    need(
                        id != "toolu_1" || blocks[0]["type"] == "thinking",
                        "a turn lost its block",
                    )?;
                    calls.push(id.into());
                }
                "tool_result" => results.push(block["tool_use_id"].clone()),
                kind => {
                    need(kind == "image" || (kind == "text" && block["text"] != ""), "a bad block")?
                }
            }
        }
    }
    Ok(())
}

fn check_responses(
    body: &Value,
    calls: &mut Vec<Value>,
    results: &mut Vec<Value>,
) -> Result<(), String> {
    only(
        body,
        "model instructions input tools tool_choice max_output_tokens temperature stream store user",
    )?;
    need(body["store"] == false, "this organisation stores no responses")?;
    list(&body["tools"])
        .iter()
        .try_for_each(|it| only(it, "type name description parameters strict"))?;
    let mut has_reasoned = false;
    for item in list(&body["input"]) {
        only(
            item,
            "type id status role content summary encrypted_content call_id name arguments output",
        )?;
        match item["type"].as_str().unwrap_or("message") {
            "reasoning" => {
                has_reasoned = item["encrypted_content"] == "signed-by-openai-responses";
                need(has_reasoned, "the encrypted content could not be verified")?;
            }
            "function_call" => {
                need(text(&item["call_id"]).len() <= 64, "a call's id is too long")?;
                need(has_reasoned || item["call_id"] != "call_1", "a call lost its item")?;
                calls.push(item["call_id"].clone());
            }
            "function_call_output" => results.push(item["call_id"].clone()),
            _ => {
                let prefix = if item["role"] == "assistant" { "output_" } else { "input_" };
                let fits = |part: &Value| text(&part["type"]).starts_with(prefix);
                need(list(&item["content"]).iter().all(fits), "a part does not fit its role")?;
            }
        }
    }
    Ok(())
}
