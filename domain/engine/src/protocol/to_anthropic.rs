//! A chat completion's options and messages, as Anthropic's Messages API takes them.

use serde_json::{Value, json};

use super::{Protocol, blocks, given, items, take, text_of, with_rest};
use crate::Object;
use crate::input::loses_digits;
use crate::prepare::PrepareError;
use crate::prompt::for_anthropic;

/// Where an OpenAI-style message keeps the blocks that only Anthropic has, such as signed thinking.
pub(super) const OWN_BLOCKS: &str = "anthropic_blocks";

const OPENAI_ONLY: [&str; 20] = [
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
    "verbosity",
    "web_search_options",
];

fn lacks(what: &str) -> PrepareError {
    Protocol::Anthropic.lacks(what)
}

pub(super) fn options(options: Object) -> Result<Object, PrepareError> {
    let mut options = given(options.into());
    let one_call_at_most = take(&mut options, "parallel_tool_calls") == false;
    let mut out = Object::new();
    for (name, value) in options {
        match name.as_str() {
            _ if is_default(&name, &value) => {}
            // Anthropic always reports a stream's usage.
            "stream_options" => {}
            "max_completion_tokens" => drop(out.insert("max_tokens".into(), value)),
            "stop" => drop(out.insert("stop_sequences".into(), items(value).into())),
            "tools" => drop(
                out.insert(name, items(value).into_iter().map(tool).collect::<Result<_, _>>()?),
            ),
            "tool_choice" => drop(out.insert(name, tool_choice(value)?)),
            "user" | "safety_identifier" => nest(&mut out, "metadata", [("user_id".into(), value)]),
            "reasoning_effort" => nest(&mut out, "output_config", [("effort".into(), value)]),
            "response_format" => {
                nest(&mut out, "output_config", [("format".into(), output_format(value)?)])
            }
            "output_config" => nest(&mut out, &name, given(value)),
            _ if OPENAI_ONLY.contains(&name.as_str()) => return Err(lacks(&name)),
            _ => drop(out.insert(name, value)),
        }
    }
    let choice =
        out.get("tool_choice").map_or("auto", |choice| text_of(&choice["type"])).to_owned();
    if one_call_at_most && choice != "none" {
        nest(
            &mut out,
            "tool_choice",
            [("type".into(), choice.into()), ("disable_parallel_tool_use".into(), true.into())],
        );
    }
    Ok(out)
}

/// Many clients spell out OpenAI's defaults, which ask for nothing.
fn is_default(name: &str, value: &Value) -> bool {
    match name {
        "n" => value == 1,
        "frequency_penalty" | "presence_penalty" => value.as_f64() == Some(0.0),
        "logprobs" | "store" => value == false,
        "logit_bias" | "metadata" => *value == json!({}),
        "modalities" => *value == json!(["text"]),
        "response_format" => value["type"] == "text",
        _ => false,
    }
}

fn nest(out: &mut Object, parent: &str, fields: impl IntoIterator<Item = (String, Value)>) {
    let mut all = given(take(out, parent));
    all.extend(fields);
    out.insert(parent.to_owned(), all.into());
}

fn tool(tool: Value) -> Result<Value, PrepareError> {
    let mut tool = given(tool);
    let kind = take(&mut tool, "type");
    if kind != "function" {
        return Err(lacks(&format!("tools[].type: {kind}")));
    }
    let mut function = given(take(&mut tool, "function"));
    let schema = function.shift_remove("parameters").unwrap_or(json!({ "type": "object" }));
    let is_strict = function.get("strict").is_some_and(|strict| strict == true);
    function.insert("input_schema".into(), if is_strict { for_anthropic(&schema) } else { schema });
    Ok(with_rest(function.into(), tool))
}

fn tool_choice(choice: Value) -> Result<Value, PrepareError> {
    match choice.as_str().or(choice["type"].as_str()) {
        // A bundle may be written in Anthropic's own terms.
        Some("auto" | "none" | "any" | "tool") if choice.is_object() => Ok(choice),
        Some(same @ ("auto" | "none")) => Ok(json!({ "type": same })),
        Some("required") => Ok(json!({ "type": "any" })),
        Some("function") => Ok(json!({ "type": "tool", "name": choice["function"]["name"] })),
        _ => Err(lacks(&format!("tool_choice: {choice}"))),
    }
}

fn output_format(format: Value) -> Result<Value, PrepareError> {
    let schema = format.pointer("/json_schema/schema");
    let mut schema =
        for_anthropic(schema.ok_or_else(|| lacks("response_format without a schema"))?);
    // Anthropic's format has no description but the schema's own.
    let outer = text_of(&format["json_schema"]["description"]);
    if schema.is_object() && !outer.is_empty() {
        schema["description"] = match text_of(&schema["description"]) {
            own if own.is_empty() || own == outer => outer.into(),
            own => format!("{outer}\n\n{own}").into(),
        };
    }
    Ok(json!({ "type": "json_schema", "schema": schema }))
}

pub(super) fn messages(messages: Vec<Value>) -> Result<Vec<Value>, PrepareError> {
    let mut out: Vec<Value> = Vec::new();
    let mut after_result = false;
    for message in messages {
        let mut message = given(message);
        let (role, content) = (take(&mut message, "role"), take(&mut message, "content"));
        let is_result = role == "tool";
        match (text_of(&role), out.last_mut().and_then(|last| last["content"].as_array_mut())) {
            // The results of parallel calls belong in one turn.
            ("tool", Some(results)) if after_result => results.push(tool_result(content, message)?),
            ("tool", _) => {
                out.push(json!({ "role": "user", "content": [tool_result(content, message)?] }))
            }
            ("user" | "assistant", _) => out.push(turn(role, content, message)?),
            (other, _) => return Err(lacks(&format!("messages[].role: {other}"))),
        }
        after_result = is_result;
    }
    Ok(out)
}

fn turn(role: Value, content: Value, mut rest: Object) -> Result<Value, PrepareError> {
    let own = items(take(&mut rest, OWN_BLOCKS));
    if !own.is_empty() {
        // The same thinking again, without its signature.
        rest.shift_remove("reasoning_content");
    }
    let unsayable = ["name", "audio", "function_call", "reasoning_content"];
    if let Some(name) = unsayable.into_iter().find(|name| rest.contains_key(*name)) {
        return Err(lacks(&format!("messages[].{name}")));
    }
    let (calls, refusal) =
        (items(take(&mut rest, "tool_calls")), blocks(take(&mut rest, "refusal")));
    let content = if content.is_string() && own.is_empty() && calls.is_empty() && refusal.is_empty()
    {
        content
    } else {
        let said = blocks(content).into_iter().chain(refusal).map(part);
        own.into_iter()
            .map(Ok)
            .chain(said)
            .chain(calls.into_iter().map(tool_use))
            .collect::<Result<_, _>>()?
    };
    Ok(with_rest(Value::from_iter([("role", role), ("content", content)]), rest))
}

fn part(part: Value) -> Result<Value, PrepareError> {
    let mut rest = given(part);
    let block = match text_of(&take(&mut rest, "type")) {
        "text" => json!({ "type": "text" }),
        "refusal" => json!({ "type": "text", "text": take(&mut rest, "refusal") }),
        "image_url" => {
            let image = take(&mut rest, "image_url");
            if image["detail"].as_str().is_some_and(|detail| detail != "auto") {
                return Err(lacks("messages[].content[].image_url.detail"));
            }
            json!({ "type": "image", "source": source(text_of(&image["url"])) })
        }
        other => return Err(lacks(&format!("messages[].content[].type: {other}"))),
    };
    Ok(with_rest(block, rest))
}

fn source(url: &str) -> Value {
    match url.strip_prefix("data:").and_then(|inline| inline.split_once(";base64,")) {
        Some((media_type, data)) => {
            json!({ "type": "base64", "media_type": media_type, "data": data })
        }
        None => json!({ "type": "url", "url": url }),
    }
}

fn tool_use(call: Value) -> Result<Value, PrepareError> {
    let function =
        call.get("function").ok_or_else(|| lacks("messages[].tool_calls[] without a function"))?;
    if loses_digits(text_of(&function["arguments"])) {
        let what = "a number of so many digits in messages[].tool_calls[].function.arguments";
        return Err(lacks(what));
    }
    let input = super::answer::tool_input(text_of(&function["arguments"]));
    let input = input.ok_or_else(|| {
        lacks("messages[].tool_calls[].function.arguments that are no JSON object")
    })?;
    let block = json!({ "type": "tool_use", "id": call["id"], "name": function["name"], "input": input, "cache_control": call["cache_control"] });
    Ok(given(block).into())
}

fn tool_result(content: Value, mut rest: Object) -> Result<Value, PrepareError> {
    // The call that the id names already says which tool this was.
    rest.shift_remove("name");
    let content = match content {
        Value::Array(parts) => parts.into_iter().map(part).collect::<Result<_, _>>()?,
        text => text,
    };
    let id = take(&mut rest, "tool_call_id");
    Ok(with_rest(json!({ "type": "tool_result", "tool_use_id": id, "content": content }), rest))
}
