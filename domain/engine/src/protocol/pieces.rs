//! Reads either protocol's stream as pieces that belong to neither, and adds them up to an answer.

use serde_json::Value;

use super::answer::{arguments_text, text_and_reasoning};
use super::{Answer, Protocol, ToolCall, Usage, text_of};
use crate::Object;

#[derive(Debug)]
pub(super) enum Piece {
    Text(String),
    Reasoning(String),
    /// The start of the answer's tool call with this number.
    ToolCall(usize),
    Arguments(usize, String),
    /// An event that the other protocol has no words for.
    Foreign(Value),
}

#[derive(Debug, Default)]
pub(super) struct PieceReader {
    pub answer: Answer,
    /// The provider's own index of each of the answer's tool calls.
    call_indexes: Vec<Option<u64>>,
    /// Anthropic gives some counts at the start and others at the end.
    counts: Object,
}

impl PieceReader {
    pub fn read(&mut self, protocol: Protocol, event: &Value) -> Vec<Piece> {
        let mut pieces = match protocol {
            Protocol::OpenAi => self.chunk(event),
            Protocol::Anthropic => self.message_event(event),
        };
        pieces.retain(|piece| {
            let (whole, more) = match piece {
                Piece::Text(more) => (&mut self.answer.text, more),
                Piece::Reasoning(more) => (&mut self.answer.reasoning, more),
                Piece::Arguments(call, more) => {
                    (&mut self.answer.tool_calls[*call].arguments, more)
                }
                Piece::ToolCall(_) | Piece::Foreign(_) => return true,
            };
            whole.push_str(more);
            !more.is_empty()
        });
        pieces
    }

    fn name_answer(&mut self, source: &Value) {
        if self.answer.id.is_empty() {
            text_of(&source["id"]).clone_into(&mut self.answer.id);
            text_of(&source["model"]).clone_into(&mut self.answer.model);
        }
    }

    fn start_call(&mut self, index: Option<u64>, id: &Value, name: &Value) -> usize {
        let (id, name) = (text_of(id).to_owned(), text_of(name).to_owned());
        self.answer.tool_calls.push(ToolCall { id, name, arguments: String::new() });
        self.call_indexes.push(index);
        self.call_indexes.len() - 1
    }

    fn call_at(&self, index: Option<u64>) -> Option<usize> {
        self.call_indexes.iter().rposition(|known| *known == index)
    }

    fn chunk(&mut self, chunk: &Value) -> Vec<Piece> {
        self.name_answer(chunk);
        self.answer.usage = Usage::read(Protocol::OpenAi, &chunk["usage"]).or(self.answer.usage);
        let mut choices = chunk["choices"].as_array().into_iter().flatten();
        let Some(choice) = choices.find(|choice| choice["index"].as_u64().unwrap_or(0) == 0) else {
            return Vec::new();
        };
        self.answer.note_finish(&choice["finish_reason"]);

        let delta = &choice["delta"];
        let (text, reasoning) = text_and_reasoning(delta);
        let mut pieces = vec![Piece::Reasoning(reasoning), Piece::Text(text)];
        for fragment in delta["tool_calls"].as_array().into_iter().flatten() {
            // Only a call's first fragment has its id. Some servers give no index, or always 0.
            let (index, id, function) =
                (fragment["index"].as_u64(), &fragment["id"], &fragment["function"]);
            let continued = self
                .call_at(index)
                .filter(|&call| text_of(id).is_empty() || *id == self.answer.tool_calls[call].id);
            let call = continued.unwrap_or_else(|| self.start_call(index, id, &function["name"]));
            pieces.extend(continued.is_none().then_some(Piece::ToolCall(call)));
            pieces.push(Piece::Arguments(call, arguments_text(&function["arguments"])));
        }
        pieces
    }

    /// Only the known counts are kept, or a stream could pile up others without limit.
    fn note_counts(&mut self, usage: &Value) {
        let count = |name: &str| Some((name.to_owned(), usage[name].as_u64()?.into()));
        self.counts.extend(Usage::ANTHROPIC_COUNTS.into_iter().filter_map(count));
    }

    fn message_event(&mut self, event: &Value) -> Vec<Piece> {
        let index = event["index"].as_u64();
        let part = event.get("delta").unwrap_or(&event["content_block"]);
        let text = |name: &str| text_of(&part[name]).to_owned();
        let piece = match (text_of(&event["type"]), text_of(&part["type"]), self.call_at(index)) {
            ("message_start", ..) => {
                self.name_answer(&event["message"]);
                self.note_counts(&event["message"]["usage"]);
                return Vec::new();
            }
            ("message_delta", ..) => {
                self.note_counts(&event["usage"]);
                self.answer.usage = Usage::read(Protocol::Anthropic, &self.counts.clone().into());
                self.answer.note_finish(&part["stop_reason"]);
                return Vec::new();
            }
            (_, "text" | "text_delta", _) => Piece::Text(text("text")),
            (_, "thinking" | "thinking_delta", _) => Piece::Reasoning(text("thinking")),
            (_, "tool_use", _) => {
                Piece::ToolCall(self.start_call(index, &part["id"], &part["name"]))
            }
            (_, "input_json_delta", Some(call)) => Piece::Arguments(call, text("partial_json")),
            // A call with no arguments streams none, where OpenAI's clients expect an object.
            ("content_block_stop", _, Some(call))
                if self.answer.tool_calls[call].arguments.is_empty() =>
            {
                Piece::Arguments(call, "{}".to_owned())
            }
            ("content_block_stop" | "ping", ..) => return Vec::new(),
            _ => Piece::Foreign(event.clone()),
        };
        vec![piece]
    }
}
