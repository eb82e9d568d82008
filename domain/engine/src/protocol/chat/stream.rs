//! A chat completion's chunks.

use serde_json::{Value, json};

use super::answer::{
    finish_word, read_call, read_usage, signed_fields, signed_in, words, write_call, write_usage,
};
use crate::protocol::codec::{StreamReader, StreamWriter};
use crate::protocol::event::done;
use crate::protocol::json::{listed, text_of};
use crate::protocol::pieces::Piece;
use crate::protocol::{Answer, StreamEvent};

#[derive(Debug, Default)]
pub(super) struct ChunkReader {
    /// The provider's own index of each of the answer's tool calls.
    indexes: Vec<Option<u64>>,
    /// How many of the answer's signed parts have been passed on.
    passed: usize,
}

impl StreamReader for ChunkReader {
    fn read(&mut self, chunk: &Value, answer: &mut Answer, out: &mut Vec<Piece>) -> bool {
        answer.name_after(chunk);
        answer.usage = read_usage(&chunk["usage"]).or(answer.usage);
        let first = listed(&chunk["choices"]).find(|it| it["index"].as_u64().unwrap_or(0) == 0);
        let Some(choice) = first else { return chunk.is_null() };

        let (delta, finish) = (&choice["delta"], text_of(&choice["finish_reason"]));
        let [reasoning, text, refusal] = words(delta);
        answer.add(reasoning, out);
        signed_in(delta).into_iter().for_each(|it| answer.add(Piece::Signed(it), &mut Vec::new()));
        // A signed piece ends a block of reasoning, and some servers send one with every word of it.
        if out.is_empty() || !finish.is_empty() {
            out.extend(answer.signed[self.passed..].iter().cloned().map(Piece::Signed));
            self.passed = answer.signed.len();
        }
        answer.add(text, out);
        answer.add(refusal, out);
        listed(&delta["tool_calls"]).for_each(|fragment| self.read_fragment(fragment, answer, out));
        answer.note_finish(finish);
        if !finish.is_empty() {
            (0..answer.tool_calls.len()).for_each(|call| answer.end_call(call, out));
        }
        false
    }

    /// Some compatible servers give a finish reason and hang up.
    fn is_whole_anyway(&self, answer: &Answer) -> bool {
        answer.finish.is_some()
    }
}

impl ChunkReader {
    /// Only a call's first fragment has its id. Some servers give no index, or always 0.
    fn read_fragment(&mut self, fragment: &Value, answer: &mut Answer, out: &mut Vec<Piece>) {
        let (index, more) = (fragment["index"].as_u64(), read_call(fragment));
        let known = self.indexes.iter().rposition(|known| *known == index);
        match known.filter(|&call| more.id.is_empty() || more.id == answer.tool_calls[call].id) {
            Some(call) => answer.add(Piece::Arguments(call, more.arguments), out),
            None => {
                self.indexes.push(index);
                answer.add_call(more, out);
            }
        }
    }
}

#[derive(Debug)]
pub(super) struct ChunkWriter {
    pub created: i64,
    pub wants_usage: bool,
}

impl StreamWriter for ChunkWriter {
    fn start(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) {
        out.push(self.chunk(answer, json!({ "role": "assistant", "content": "" }), None).into());
    }

    fn piece(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>) {
        let delta = match piece {
            Piece::Text(text) => json!({ "content": text }),
            Piece::Refusal(text) => json!({ "refusal": text }),
            Piece::Reasoning(text) => json!({ "reasoning_content": text }),
            // SDKs cannot add up a list that comes in parts, so all of it comes at the end.
            Piece::Signed(_) => return,
            Piece::Call(index) => {
                let mut call = write_call(&answer.tool_calls[index]);
                (call["index"], call["function"]["arguments"]) = (index.into(), "".into());
                json!({ "tool_calls": [call] })
            }
            Piece::Arguments(index, text) => {
                json!({ "tool_calls": [{ "index": index, "function": { "arguments": text } }] })
            }
            // Outside the delta, where no SDK would add it to the message.
            Piece::Foreign(event) => {
                let mut chunk = self.chunk(answer, json!({}), None);
                chunk["anthropic_event"] = event;
                return out.push(chunk.into());
            }
        };
        out.push(self.chunk(answer, delta, None).into());
    }

    fn end(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) {
        let signed = signed_fields(&answer.signed).into();
        let last = self.chunk(answer, signed, Some(finish_word(answer)));
        let counts = answer.usage.filter(|_| self.wants_usage).map(|usage| {
            let mut chunk = self.chunk(answer, Value::Null, None);
            (chunk["choices"], chunk["usage"]) = (json!([]), write_usage(usage));
            chunk
        });
        out.extend(std::iter::once(last).chain(counts).map(Into::into).chain([done()]));
    }
}

impl ChunkWriter {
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
