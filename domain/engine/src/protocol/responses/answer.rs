//! Reads a response's items, whole or as a stream brings them.

use serde_json::{Value, json};

use crate::protocol::codec::StreamReader;
use crate::protocol::json::{is_given, joined, listed, text_of};
use crate::protocol::neutral::Signed;
use crate::protocol::pieces::Piece;
use crate::protocol::{Answer, Protocol, ToolCall, Usage, carry};
use crate::{InputError, Object};

/// The other fields mostly repeat the request, with the prompt's text, so none is kept.
pub(super) fn read(body: &mut Object, answer: &mut Answer) -> Result<(), InputError> {
    let response = Value::Object(std::mem::take(body));
    let is_over = !matches!(text_of(&response["status"]), "queued" | "in_progress");
    if !response["output"].is_array() || !is_over {
        return Err(InputError::new("it has no output"));
    }
    ItemReader::default().end(&response, answer, &mut Vec::new());
    Ok(())
}

pub(super) fn read_call(item: &Value) -> ToolCall {
    let (id, rest) = carry::from_id(text_of(&item["call_id"]));
    let name = text_of(&item["name"]).to_owned();
    ToolCall { id, name, arguments: ToolCall::arguments_text(&item["arguments"]), rest }
}

/// Open models give their reasoning as `content`, and OpenAI's only a summary.
pub(super) fn reasoning_in(item: &Value) -> String {
    let summaries: Vec<&str> =
        listed(&item["summary"]).map(|part| text_of(&part["text"])).collect();
    summaries.join("\n\n") + &joined(&item["content"])
}

/// Reasoning that we wrote, or of which only the id is left. Nothing is stored under that.
pub(super) fn is_foreign_reasoning(item: &Value) -> bool {
    match text_of(&item["encrypted_content"]) {
        "" => !is_given(&item["content"]),
        encrypted => carry::is_ours(encrypted),
    }
}

pub(super) fn signed_in(item: &Value) -> Vec<Signed> {
    match is_foreign_reasoning(item) {
        true => carry::from_signature(text_of(&item["encrypted_content"])).unwrap_or_default(),
        false => vec![Signed(Protocol::Responses, item.clone())],
    }
}

pub(super) fn read_usage(usage: &Value) -> Option<Usage> {
    let detail = |name: &str| usage["input_tokens_details"][name].as_u64().unwrap_or(0);
    let reasoning = usage["output_tokens_details"]["reasoning_tokens"].as_u64();
    Some(Usage {
        input_tokens: usage["input_tokens"].as_u64()?,
        output_tokens: usage["output_tokens"].as_u64()?,
        cache_read_tokens: detail("cached_tokens"),
        cache_write_tokens: detail("cache_write_tokens"),
        reasoning_tokens: reasoning.filter(|&count| count > 0),
    })
}

#[derive(Debug, Default)]
pub(super) struct ItemReader {
    /// The `output_index` of each of the answer's tool calls.
    indexes: Vec<Option<u64>>,
    has_items: bool,
    /// Whether any text, and any reasoning, has come in deltas. Some servers send only whole items.
    has_text_deltas: bool,
    has_reasoning_deltas: bool,
    /// The latest message only says what the model is about to do, so it is no part of the answer.
    is_commentary: bool,
}

impl StreamReader for ItemReader {
    fn read(&mut self, event: &Value, answer: &mut Answer, out: &mut Vec<Piece>) -> bool {
        let (index, item) = (event["output_index"].as_u64(), &event["item"]);
        let delta = text_of(&event["delta"]).to_owned();
        answer.name_after(&event["response"]);
        let kind = text_of(&event["type"]).trim_start_matches("response.");
        match (kind, self.indexes.iter().rposition(|known| *known == index)) {
            ("output_text.delta" | "refusal.delta", _) => {
                (self.has_items, self.has_text_deltas) = (true, true);
                let is_refusal = kind == "refusal.delta";
                answer.add(if is_refusal { Piece::Refusal(delta) } else { self.words(delta) }, out);
            }
            ("reasoning_summary_text.delta" | "reasoning_text.delta", _) => {
                (self.has_items, self.has_reasoning_deltas) = (true, true);
                answer.add(Piece::Reasoning(delta), out);
            }
            ("reasoning_summary_part.added", _) if !answer.reasoning.is_empty() => {
                answer.add(Piece::Reasoning("\n\n".to_owned()), out);
            }
            ("function_call_arguments.delta", Some(call)) => {
                answer.add(Piece::Arguments(call, delta), out);
            }
            ("output_item.added", _) => self.begin(index, item, answer, out),
            ("output_item.done", _) => self.end_item(index, item, answer, out),
            ("completed" | "incomplete", _) => {
                self.end(&event["response"], answer, out);
                return true;
            }
            _ => {}
        }
        false
    }
}

impl ItemReader {
    fn words(&self, text: String) -> Piece {
        if self.is_commentary { Piece::Reasoning(text) } else { Piece::Text(text) }
    }

    fn begin(
        &mut self,
        index: Option<u64>,
        item: &Value,
        answer: &mut Answer,
        out: &mut Vec<Piece>,
    ) {
        self.has_items = true;
        if item["type"] == "function_call" {
            self.indexes.push(index);
            answer.add_call(ToolCall { arguments: String::new(), ..read_call(item) }, out);
        } else {
            self.is_commentary = item["phase"] == "commentary";
        }
    }

    /// Adds what the item's deltas have not brought.
    fn end_item(
        &mut self,
        index: Option<u64>,
        item: &Value,
        answer: &mut Answer,
        out: &mut Vec<Piece>,
    ) {
        self.has_items = true;
        match text_of(&item["type"]) {
            "function_call" => {
                let whole = read_call(item);
                let is_it = |call: &usize| match index {
                    Some(_) => self.indexes[*call] == index,
                    None => answer.tool_calls[*call].id == whole.id,
                };
                let known = (0..self.indexes.len()).rfind(is_it);
                match known {
                    Some(call) if answer.tool_calls[call].arguments.is_empty() => {
                        answer.add(Piece::Arguments(call, whole.arguments), out);
                    }
                    Some(_) => {}
                    None => {
                        self.indexes.push(index);
                        answer.add_call(whole, out);
                    }
                }
            }
            "reasoning" => {
                if !self.has_reasoning_deltas {
                    answer.add(Piece::Reasoning(reasoning_in(item)), out);
                }
                signed_in(item).into_iter().for_each(|it| answer.add(Piece::Signed(it), out));
            }
            "message" => {
                self.is_commentary = item["phase"] == "commentary";
                for part in listed(&item["content"]).filter(|_| !self.has_text_deltas) {
                    answer.add(self.words(text_of(&part["text"]).to_owned()), out);
                    answer.add(Piece::Refusal(text_of(&part["refusal"]).to_owned()), out);
                }
                if self.is_commentary {
                    answer.add(Piece::Signed(Signed(Protocol::Responses, item.clone())), out);
                }
            }
            // A custom tool, a shell or a patch, which the caller runs as it would a function.
            kind if kind.ends_with("_call") && item["call_id"].is_string() => {
                let given =
                    ["input", "action", "operation"].iter().find_map(|name| item.get(*name));
                let name = item["name"].as_str().unwrap_or(kind).to_owned();
                let arguments = json!({ "input": given }).to_string();
                self.indexes.push(index);
                answer.add_call(ToolCall { name, arguments, ..read_call(item) }, out);
            }
            _ => {}
        }
    }

    fn end(&mut self, response: &Value, answer: &mut Answer, out: &mut Vec<Piece>) {
        if !self.has_items {
            for (index, item) in (0..).zip(listed(&response["output"])) {
                self.end_item(Some(index), item, answer, out);
            }
        }
        answer.usage = read_usage(&response["usage"]).or(answer.usage);
        answer.note_finish(match text_of(&response["incomplete_details"]["reason"]) {
            "content_filter" => "content_filter",
            _ if response["status"] == "incomplete" => "length",
            _ if !answer.tool_calls.is_empty() => "tool_calls",
            _ => "stop",
        });
        (0..answer.tool_calls.len()).for_each(|call| answer.end_call(call, out));
    }
}
