//! A caller of each protocol, which gathers a stream as its SDK does. None uses our codecs.

use serde_json::{Value, json};
use server::testing::{Reply, TestApp};

use super::stand_ins::Wire::{self, Chat, Messages, Responses};
use super::stand_ins::{IMAGE, list};
use crate::support::*;

#[derive(Clone)]
pub struct Conversation {
    pub wire: Wire,
    pub streams: bool,
    pub turns: Vec<Value>,
    pub options: Value,
}

/// An answer, whatever its protocol.
#[derive(Debug, Default, PartialEq)]
pub struct Heard {
    pub text: String,
    pub reasoning: String,
    /// Each one's name and arguments.
    pub calls: Vec<(String, Value)>,
    pub is_refusal: bool,
    /// Input, its cached part, output, and its reasoning part.
    pub usage: [u64; 4],
}

fn words(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn append(whole: &mut Value, more: &Value) {
    *whole = format!("{}{}", words(whole), words(more)).into();
}

impl Conversation {
    pub fn new(wire: Wire, streams: bool, question: &str) -> Self {
        let options = match wire {
            Chat if streams => json!({ "stream_options": { "include_usage": true } }),
            Messages => json!({ "max_tokens": 99 }),
            _ => json!({}),
        };
        Self { wire, streams, turns: vec![json!({ "role": "user", "content": question })], options }
    }

    pub fn with_tool(mut self) -> Self {
        let schema = json!({ "type": "object", "properties": { "order": { "type": "integer" } } });
        self.options["tools"] = match self.wire {
            Chat => {
                json!([{ "type": "function", "function": { "name": "look_up", "parameters": schema } }])
            }
            Messages => json!([{ "name": "look_up", "input_schema": schema }]),
            Responses => json!([{ "type": "function", "name": "look_up", "parameters": schema }]),
        };
        self
    }

    pub fn with_image(mut self) -> Self {
        let (url, question) =
            (format!("data:image/png;base64,{IMAGE}"), self.turns[0]["content"].take());
        let source = json!({ "type": "base64", "media_type": "image/png", "data": IMAGE });
        let (image, kind) = match self.wire {
            Chat => (json!({ "type": "image_url", "image_url": { "url": url } }), "text"),
            Messages => (json!({ "type": "image", "source": source }), "text"),
            Responses => {
                (json!({ "type": "input_image", "image_url": url, "detail": "auto" }), "input_text")
            }
        };
        self.turns[0]["content"] = json!([image, { "type": kind, "text": question }]);
        self
    }

    pub async fn send(&self, app: &TestApp, key: &str) -> Reply {
        let own = json!({ "model": format!("prompt/{key}"), "stream": self.streams, self.wire.turns(): self.turns });
        app.admin.post(self.wire.path(), merged(own, self.options.clone())).await
    }

    /// Asks, and adds the answer to the conversation with a result for each call.
    pub async fn go_on(&mut self, app: &TestApp, key: &str) -> Heard {
        let reply = self.send(app, key).await;
        assert_eq!(reply.status, 200, "{:?} to {key}: {}", self.wire, reply.text);
        let whole = if self.streams { self.gather(&reply.text).unwrap() } else { reply.json };
        let count = |path: &str| whole["usage"].pointer(path).and_then(Value::as_u64).unwrap_or(0);
        let (mut heard, mut results) = (Heard::default(), Vec::new());
        let call = |name: &Value, arguments: &Value| {
            (words(name).to_owned(), words(arguments).parse().unwrap())
        };
        match self.wire {
            Chat => {
                let (choice, message) = (&whole["choices"][0], &whole["choices"][0]["message"]);
                heard.text = [&message["content"], &message["refusal"]].map(words).concat();
                heard.reasoning = words(&message["reasoning_content"]).to_owned();
                heard.is_refusal =
                    message["refusal"].is_string() || choice["finish_reason"] == "content_filter";
                for it in list(&message["tool_calls"]) {
                    heard.calls.push(call(&it["function"]["name"], &it["function"]["arguments"]));
                    results.push(
                        json!({ "role": "tool", "tool_call_id": it["id"], "content": "was paid" }),
                    );
                }
                let input = count("/prompt_tokens");
                let hidden = count("/total_tokens") - input - count("/completion_tokens");
                let reasoning = count("/completion_tokens_details/reasoning_tokens") + hidden;
                heard.usage = [
                    input,
                    count("/prompt_tokens_details/cached_tokens"),
                    count("/total_tokens") - input,
                    reasoning,
                ];
                self.turns.push(message.clone());
            }
            Messages => {
                for it in list(&whole["content"]) {
                    heard.text += words(&it["text"]);
                    heard.reasoning += words(&it["thinking"]);
                    if it["type"] == "tool_use" {
                        heard.calls.push(call(&it["name"], &it["input"].to_string().into()));
                        let result = json!({ "type": "tool_result", "tool_use_id": it["id"], "content": "was paid" });
                        results.push(json!({ "role": "user", "content": [result] }));
                    }
                }
                heard.is_refusal = whole["stop_reason"] == "refusal";
                assert_eq!(whole["stop_reason"] == "tool_use", !results.is_empty());
                let (cached, thinking) = (
                    count("/cache_read_input_tokens"),
                    count("/output_tokens_details/thinking_tokens"),
                );
                heard.usage =
                    [count("/input_tokens") + cached, cached, count("/output_tokens"), thinking];
                self.turns.push(json!({ "role": "assistant", "content": whole["content"] }));
            }
            Responses => {
                heard.is_refusal = whole["incomplete_details"]["reason"] == "content_filter";
                for it in list(&whole["output"]) {
                    heard.text += &[&it["content"][0]["text"], &it["content"][0]["refusal"]]
                        .map(words)
                        .concat();
                    heard.reasoning += words(&it["summary"][0]["text"]);
                    heard.is_refusal |= it["content"][0]["type"] == "refusal";
                    if it["type"] == "function_call" {
                        heard.calls.push(call(&it["name"], &it["arguments"]));
                        results.push(json!({ "type": "function_call_output", "call_id": it["call_id"], "output": "was paid" }));
                    }
                }
                let paths = [
                    "/input_tokens",
                    "/input_tokens_details/cached_tokens",
                    "/output_tokens",
                    "/output_tokens_details/reasoning_tokens",
                ];
                heard.usage = paths.map(count);
                self.turns.extend_from_slice(list(&whole["output"]));
            }
        }
        self.turns.extend(results);
        heard
    }

    /// The whole answer, or the message of the error on which an SDK raises.
    pub fn gather(&self, stream: &str) -> Result<Value, String> {
        let lines = stream.lines().filter_map(|line| line.strip_prefix("data: "));
        let events: Vec<Value> = lines.map(|data| data.parse().unwrap_or(Value::Null)).collect();
        let last = events.last().unwrap();
        if let Some(message) = last["error"]["message"].as_str() {
            assert!(self.wire == Chat || stream.contains("event: error\n"), "{stream}");
            return Err(message.to_owned());
        }
        Ok(match self.wire {
            Chat => gather_chunks(&events),
            Messages => gather_blocks(&events),
            Responses => gather_items(&events),
        })
    }
}

fn gather_chunks(events: &[Value]) -> Value {
    assert_eq!(events.last(), Some(&Value::Null), "it ends in [DONE]");
    let (mut choice, mut calls) = (json!({ "message": {} }), Vec::<Value>::new());
    for given in events.iter().map(|it| &it["choices"][0]).filter(|it| it.is_object()) {
        choice["finish_reason"] = given["finish_reason"].clone();
        for (name, more) in given["delta"].as_object().unwrap() {
            match (
                name.as_str(),
                more[0]["index"].as_u64().and_then(|it| calls.get_mut(it as usize)),
            ) {
                ("tool_calls", Some(call)) => {
                    append(&mut call["function"]["arguments"], &more[0]["function"]["arguments"])
                }
                ("tool_calls", None) => calls.push(more[0].clone()),
                _ if more.is_string() => append(&mut choice["message"][name], more),
                _ => choice["message"][name] = more.clone(),
            }
        }
    }
    if !calls.is_empty() {
        choice["message"]["tool_calls"] = calls.into();
    }
    json!({ "choices": [choice], "usage": events[events.len() - 2]["usage"] })
}

fn gather_blocks(events: &[Value]) -> Value {
    assert_eq!(events.last().unwrap()["type"], "message_stop");
    let (mut message, mut blocks) = (events[0]["message"].clone(), Vec::new());
    for event in events {
        match (words(&event["type"]), blocks.last_mut()) {
            ("content_block_start", _) => blocks.push(event["content_block"].clone()),
            ("content_block_delta", Some(block)) => {
                let fields = event["delta"].as_object().unwrap().iter().filter(|it| it.0 != "type");
                fields.for_each(|(name, more)| append(&mut block[name], more));
            }
            ("content_block_stop", Some(block)) => {
                if let Some(input) = block.as_object_mut().unwrap().shift_remove("partial_json") {
                    block["input"] = words(&input).parse().unwrap();
                }
            }
            ("message_delta", _) => {
                message["usage"] = merged(message["usage"].take(), event["usage"].clone());
                message["stop_reason"] = event["delta"]["stop_reason"].clone();
            }
            _ => {}
        }
        assert!(event["index"].as_u64().is_none_or(|index| index as usize == blocks.len() - 1));
    }
    merged(message, json!({ "content": blocks }))
}

/// Clients read the deltas, the finished items or the last event, so all three must agree.
fn gather_items(events: &[Value]) -> Value {
    let response = events.last().unwrap()["response"].clone();
    assert_eq!(
        (&events[0]["type"], &events[0]["response"]["id"]),
        (&json!("response.created"), &response["id"])
    );
    assert!(events.iter().zip(0..).all(|(event, number)| event["sequence_number"] == number));
    for (index, item) in list(&response["output"]).iter().enumerate() {
        let own: Vec<&Value> = events.iter().filter(|it| it["output_index"] == index).collect();
        assert_eq!((&own[0]["item"]["id"], &own[own.len() - 1]["item"]), (&item["id"], item));
        let part = item.get("content").unwrap_or(&item["summary"]).get(0).unwrap_or(item);
        let whole = ["text", "refusal", "arguments"].map(|name| words(&part[name])).concat();
        assert_eq!(own.iter().map(|it| words(&it["delta"])).collect::<String>(), whole);
    }
    response
}
