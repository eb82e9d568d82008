//! Writes pieces as the events of the caller's protocol.

use std::collections::VecDeque;

use serde::de::IgnoredAny;
use serde_json::{Value, json};

use super::pieces::Piece;
use super::{Answer, Protocol, StreamEvent, Usage};

/// OpenAI's chunks.
#[derive(Debug)]
pub(super) struct ChunkWriter {
    pub created: i64,
    pub wants_usage: bool,
}

impl ChunkWriter {
    pub fn start(&self, answer: &Answer) -> StreamEvent {
        self.chunk(answer, json!({ "role": "assistant", "content": "" }), None).into()
    }

    pub fn piece(&self, answer: &Answer, piece: Piece) -> StreamEvent {
        let delta = match piece {
            Piece::Text(text) => json!({ "content": text }),
            Piece::Reasoning(text) => json!({ "reasoning_content": text }),
            Piece::ToolCall(index) => {
                let call = &answer.tool_calls[index];
                let function = json!({ "name": call.name, "arguments": "" });
                json!({ "tool_calls": [{ "index": index, "id": call.id, "type": "function", "function": function }] })
            }
            Piece::Arguments(index, text) => {
                json!({ "tool_calls": [{ "index": index, "function": { "arguments": text } }] })
            }
            // Outside the delta, where no SDK would add it to the message.
            Piece::Foreign(event) => {
                let mut chunk = self.chunk(answer, json!({}), None);
                chunk["anthropic_event"] = event;
                return chunk.into();
            }
        };
        self.chunk(answer, delta, None).into()
    }

    pub fn end(&self, answer: &Answer) -> Vec<StreamEvent> {
        let last = self.chunk(answer, json!({}), Some(answer.finish_word(Protocol::OpenAi)));
        let counts = answer.usage.filter(|_| self.wants_usage).map(|usage| {
            let mut chunk = last.clone();
            chunk["choices"] = json!([]);
            chunk["usage"] = usage.write(Protocol::OpenAi);
            chunk
        });
        std::iter::once(last).chain(counts).map(Into::into).collect()
    }

    fn chunk(&self, answer: &Answer, delta: Value, finish: Option<&str>) -> Value {
        json!({
            "id": answer.id,
            "object": "chat.completion.chunk",
            "created": self.created,
            "model": answer.model,
            "choices": [{ "index": 0, "delta": delta, "finish_reason": finish }],
        })
    }
}

/// Anthropic's events, in which every piece belongs to a numbered block.
///
/// Blocks follow one another, but OpenAI's parallel calls may interleave. So while a call's
/// arguments are unfinished, all other pieces wait.
#[derive(Debug, Default)]
pub(super) struct BlockWriter {
    blocks: usize,
    /// The type of the last block, while it is open.
    open: Option<&'static str>,
    /// The block of each tool call.
    call_blocks: Vec<usize>,
    /// The call whose block is open, and its arguments so far.
    open_call: Option<(usize, String)>,
    waiting: VecDeque<Piece>,
}

impl BlockWriter {
    /// The counts are not known yet. The closing `message_delta` corrects them.
    pub fn start(answer: &Answer) -> StreamEvent {
        let message = json!({
            "id": answer.id,
            "type": "message",
            "role": "assistant",
            "model": answer.model,
            "content": [],
            "stop_reason": null,
            "stop_sequence": null,
            "usage": Usage::default().write(Protocol::Anthropic),
        });
        json!({ "type": "message_start", "message": message }).into()
    }

    pub fn piece(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>) {
        if self.continues_call(&piece) {
            self.write(answer, piece, out);
        } else {
            self.waiting.push_back(piece);
        }
        while !self.waiting.is_empty() && !self.is_within_call() {
            self.write_next(answer, out);
        }
    }

    fn continues_call(&self, piece: &Piece) -> bool {
        matches!((piece, &self.open_call), (Piece::Arguments(call, _), Some((open, _))) if call == open)
    }

    fn is_within_call(&self) -> bool {
        self.open_call.as_ref().is_some_and(|(_, arguments)| {
            !arguments.trim_end().ends_with('}')
                || serde_json::from_str::<IgnoredAny>(arguments).is_err()
        })
    }

    /// Writes the piece that has waited longest and, if it starts a call, all that came of that.
    fn write_next(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) {
        let Some(next) = self.waiting.pop_front() else { return };
        let starts_call = matches!(next, Piece::ToolCall(_));
        self.write(answer, next, out);
        if starts_call {
            let waiting = std::mem::take(&mut self.waiting).into_iter();
            let (own, others): (VecDeque<_>, _) = waiting.partition(|it| self.continues_call(it));
            self.waiting = others;
            own.into_iter().for_each(|piece| self.write(answer, piece, out));
        }
    }

    fn write(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>) {
        let (index, delta) = match piece {
            Piece::Text(text) => (
                self.continued("text", json!({ "text": "" }), out),
                json!({ "type": "text_delta", "text": text }),
            ),
            Piece::Reasoning(text) => (
                self.continued("thinking", json!({ "thinking": "", "signature": "" }), out),
                json!({ "type": "thinking_delta", "thinking": text }),
            ),
            Piece::ToolCall(number) => {
                let call = &answer.tool_calls[number];
                let block = json!({ "id": call.id, "name": call.name, "input": {} });
                let index = self.begin("tool_use", block, out);
                self.open_call = Some((number, String::new()));
                return self.call_blocks.push(index);
            }
            Piece::Arguments(call, text) => {
                match &mut self.open_call {
                    Some((open, arguments)) if *open == call => arguments.push_str(&text),
                    // Its block closed on a whole object, to which white space adds nothing.
                    _ if text.trim().is_empty() => return,
                    _ => {}
                }
                (
                    self.call_blocks[call],
                    json!({ "type": "input_json_delta", "partial_json": text }),
                )
            }
            // Only an Anthropic provider has these, and its stream is not rewritten.
            Piece::Foreign(_) => return,
        };
        out.push(json!({ "type": "content_block_delta", "index": index, "delta": delta }).into());
    }

    pub fn end(&mut self, answer: &Answer) -> Vec<StreamEvent> {
        let delta = json!({ "stop_reason": answer.finish_word(Protocol::Anthropic), "stop_sequence": null });
        let usage = answer.usage.unwrap_or_default().write(Protocol::Anthropic);
        let mut out = Vec::new();
        while !self.waiting.is_empty() {
            self.write_next(answer, &mut out);
        }
        out.extend(self.close());
        out.push(json!({ "type": "message_delta", "delta": delta, "usage": usage }).into());
        out
    }

    fn continued(&mut self, kind: &'static str, empty: Value, out: &mut Vec<StreamEvent>) -> usize {
        if self.open == Some(kind) { self.blocks - 1 } else { self.begin(kind, empty, out) }
    }

    fn begin(&mut self, kind: &'static str, mut block: Value, out: &mut Vec<StreamEvent>) -> usize {
        out.extend(self.close());
        block["type"] = kind.into();
        out.push(
            json!({ "type": "content_block_start", "index": self.blocks, "content_block": block })
                .into(),
        );
        self.open = Some(kind);
        self.blocks += 1;
        self.blocks - 1
    }

    fn close(&mut self) -> Option<StreamEvent> {
        self.open_call = None;
        self.open
            .take()
            .map(|_| json!({ "type": "content_block_stop", "index": self.blocks - 1 }).into())
    }
}
