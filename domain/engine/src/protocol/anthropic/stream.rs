//! Anthropic's events, in which every piece belongs to a numbered block.

use serde_json::{Value, json};

use super::answer::{
    COUNTS, finish_word, message, read_call, read_usage, signed_in, write_call, write_usage,
};
use crate::Object;
use crate::input::from_embedded_json;
use crate::protocol::codec::{StreamReader, StreamWriter};
use crate::protocol::json::{is_given, text_of};
use crate::protocol::neutral::Signed;
use crate::protocol::pieces::{InOrder, Piece};
use crate::protocol::{Answer, StreamEvent, ToolCall, carry};

#[derive(Debug, Default)]
pub(super) struct BlockReader {
    /// The block of each of the answer's tool calls.
    indexes: Vec<Option<u64>>,
    /// The open block, if it is neither text nor a call, as it has grown so far.
    signed: Option<Object>,
    /// Some come at the start, and others at the end.
    counts: Object,
}

impl StreamReader for BlockReader {
    fn read(&mut self, event: &Value, answer: &mut Answer, out: &mut Vec<Piece>) -> bool {
        let index = event["index"].as_u64();
        let call = self.indexes.iter().rposition(|known| *known == index);
        let part = event.get("delta").unwrap_or(&event["content_block"]);
        let text = |name: &str| text_of(&part[name]).to_owned();
        match (text_of(&event["type"]), text_of(&part["type"]), call) {
            ("message_start", ..) => {
                answer.name_after(&event["message"]);
                self.note_counts(&event["message"]["usage"]);
            }
            ("message_delta", ..) => {
                self.note_counts(&event["usage"]);
                answer.usage = read_usage(&self.counts.clone().into());
                answer.note_finish(text_of(&part["stop_reason"]));
            }
            ("message_stop", ..) => return true,
            ("ping" | "", ..) => {}
            (_, "text" | "text_delta", _) => answer.add(Piece::Text(text("text")), out),
            (_, "tool_use", _) => {
                self.indexes.push(index);
                answer.add_call(ToolCall { arguments: String::new(), ..read_call(part) }, out);
            }
            (_, "input_json_delta", Some(call)) => {
                answer.add(Piece::Arguments(call, text("partial_json")), out);
            }
            ("content_block_stop", _, Some(call)) => answer.end_call(call, out),
            ("content_block_stop", ..) => self.end_signed(answer, out),
            ("content_block_start", ..) => {
                self.signed = part.as_object().cloned();
                answer.add(Piece::Reasoning(text("thinking")), out);
            }
            (_, "thinking_delta" | "signature_delta" | "input_json_delta", _) => {
                self.grow_signed(part, answer);
                answer.add(Piece::Reasoning(text("thinking")), out);
            }
            _ => out.push(Piece::Foreign(event.clone())),
        }
        false
    }
}

impl BlockReader {
    /// Only the known counts are kept, or a stream could pile up others without limit.
    fn note_counts(&mut self, usage: &Value) {
        let count = |name: &str| Some((name.to_owned(), usage.get(name)?.clone()));
        self.counts.extend(COUNTS.into_iter().filter_map(count).filter(|(_, it)| is_given(it)));
    }

    fn grow_signed(&mut self, delta: &Value, answer: &mut Answer) {
        let Some(block) = &mut self.signed else { return };
        for name in ["thinking", "signature", "partial_json"] {
            let Some(more) = delta[name].as_str() else { continue };
            if let Value::String(text) = block.entry(name).or_insert("".into()) {
                *text += more;
                answer.other_bytes += if name == "thinking" { 0 } else { more.len() };
            }
        }
    }

    fn end_signed(&mut self, answer: &mut Answer, out: &mut Vec<Piece>) {
        let Some(mut block) = self.signed.take() else { return };
        let input = block.shift_remove("partial_json");
        let input = input.and_then(|it| from_embedded_json(text_of(&it)).ok());
        block.extend(input.map(|input| ("input".to_owned(), input)));
        signed_in(block.into()).into_iter().for_each(|it| answer.add(Piece::Signed(it), out));
    }
}

#[derive(Debug, Default)]
pub(super) struct BlockWriter {
    order: InOrder,
    blocks: usize,
    /// The type of the last block, while it is open.
    open: Option<&'static str>,
    /// The block of each tool call.
    call_blocks: Vec<usize>,
    /// What the open block of thinking is to be signed with.
    signed: Vec<Signed>,
}

impl StreamWriter for BlockWriter {
    /// The counts are not known yet. The closing `message_delta` corrects them.
    fn start(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) {
        let message = message(answer, Vec::new(), None, None);
        out.push(json!({ "type": "message_start", "message": message }).into());
    }

    fn piece(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>) {
        self.order.push(piece).into_iter().for_each(|piece| self.write(answer, piece, out));
    }

    fn end(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) {
        self.order.flush().into_iter().for_each(|piece| self.write(answer, piece, out));
        self.close(out);
        let delta = json!({ "stop_reason": finish_word(answer), "stop_sequence": null });
        let usage = write_usage(answer.usage);
        out.push(json!({ "type": "message_delta", "delta": delta, "usage": usage }).into());
        out.push(json!({ "type": "message_stop" }).into());
    }
}

impl BlockWriter {
    fn write(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>) {
        let thinking = || json!({ "type": "thinking", "thinking": "", "signature": "" });
        let (index, delta) = match piece {
            Piece::Text(text) | Piece::Refusal(text) => (
                self.continued("text", json!({ "type": "text", "text": "" }), out),
                json!({ "type": "text_delta", "text": text }),
            ),
            Piece::Reasoning(text) => (
                self.continued("thinking", thinking(), out),
                json!({ "type": "thinking_delta", "thinking": text }),
            ),
            Piece::Signed(signed) => {
                self.continued("thinking", thinking(), out);
                return self.signed.push(signed);
            }
            Piece::Call(call) => {
                let block = write_call(&answer.tool_calls[call], Object::new());
                let index = self.begin("tool_use", block, out);
                return self.call_blocks.push(index);
            }
            Piece::Arguments(call, text) => (
                self.call_blocks[call],
                json!({ "type": "input_json_delta", "partial_json": text }),
            ),
            Piece::Foreign(_) => return,
        };
        out.push(delta_event(index, delta));
    }

    fn continued(&mut self, kind: &'static str, empty: Value, out: &mut Vec<StreamEvent>) -> usize {
        if self.open == Some(kind) { self.blocks - 1 } else { self.begin(kind, empty, out) }
    }

    fn begin(&mut self, kind: &'static str, block: Value, out: &mut Vec<StreamEvent>) -> usize {
        self.close(out);
        let index = self.blocks;
        out.push(
            json!({ "type": "content_block_start", "index": index, "content_block": block }).into(),
        );
        (self.open, self.blocks) = (Some(kind), index + 1);
        index
    }

    fn close(&mut self, out: &mut Vec<StreamEvent>) {
        let Some(index) = self.open.take().map(|_| self.blocks - 1) else { return };
        if !self.signed.is_empty() {
            let signature = carry::as_signature(&std::mem::take(&mut self.signed));
            out.push(delta_event(
                index,
                json!({ "type": "signature_delta", "signature": signature }),
            ));
        }
        out.push(json!({ "type": "content_block_stop", "index": index }).into());
    }
}

fn delta_event(index: usize, delta: Value) -> StreamEvent {
    json!({ "type": "content_block_delta", "index": index, "delta": delta }).into()
}
