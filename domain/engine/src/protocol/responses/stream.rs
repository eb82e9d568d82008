//! Writes a response: as events, each of which belongs to a numbered item, or whole.

use serde_json::{Value, json};

use crate::protocol::codec::StreamWriter;
use crate::protocol::json::{given, text_of};
use crate::protocol::neutral::Signed;
use crate::protocol::pieces::{InOrder, Piece};
use crate::protocol::{Answer, Finish, StreamEvent, Usage, carry};
use crate::{Digest, Timestamp};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    Text,
    Refusal,
    Reasoning,
    Call,
}

/// The last item, while it grows.
#[derive(Debug)]
struct OpenItem {
    kind: Kind,
    text: String,
    signed: Vec<Signed>,
}

#[derive(Debug)]
pub(super) struct ItemWriter {
    now: Timestamp,
    /// What the ids of the response and its items end in. SDKs raise if one changes.
    serial: String,
    order: InOrder,
    events: usize,
    output: Vec<Value>,
    open: Option<OpenItem>,
}

impl Kind {
    /// How its events are named: those of its part if it has one, and those of its text.
    fn names(self) -> (Option<&'static str>, &'static str) {
        match self {
            Self::Text => (Some("content_part"), "output_text"),
            Self::Refusal => (Some("content_part"), "refusal"),
            Self::Reasoning => (Some("reasoning_summary_part"), "reasoning_summary_text"),
            Self::Call => (None, "function_call_arguments"),
        }
    }

    /// The field that holds its text, when that is whole.
    fn field(self) -> &'static str {
        match self {
            Self::Text | Self::Reasoning => "text",
            Self::Refusal => "refusal",
            Self::Call => "arguments",
        }
    }

    fn part(self, text: &str) -> Value {
        match self {
            Self::Refusal => json!({ "type": "refusal", "refusal": text }),
            Self::Reasoning => json!({ "type": "summary_text", "text": text }),
            _ => json!({ "type": "output_text", "text": text, "annotations": [] }),
        }
    }
}

impl StreamWriter for ItemWriter {
    fn start(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) {
        self.serial = format!("{:.32}", Digest::of(format!("{} {}", answer.id, self.now.micros())));
        for name in ["created", "in_progress"] {
            self.send(name, json!({ "response": self.response(answer, "in_progress") }), out);
        }
    }

    fn piece(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>) {
        self.order.push(piece).into_iter().for_each(|piece| self.write(answer, piece, out));
    }

    fn end(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) {
        let response = self.finish(answer, out);
        let status = text_of(&response["status"]).to_owned();
        self.send(&status, json!({ "response": response }), out);
    }
}

impl ItemWriter {
    pub fn new(now: Timestamp) -> Self {
        let (serial, order) = Default::default();
        Self { now, serial, order, events: 0, output: Vec::new(), open: None }
    }

    pub fn whole(mut self, answer: &Answer) -> Value {
        let unused = &mut Vec::new();
        self.start(answer, unused);
        answer.pieces().for_each(|piece| self.write(answer, piece, unused));
        self.finish(answer, unused)
    }

    fn finish(&mut self, answer: &Answer, out: &mut Vec<StreamEvent>) -> Value {
        self.order.flush().into_iter().for_each(|piece| self.write(answer, piece, out));
        let reason = match answer.ending() {
            Finish::Length => Some("max_output_tokens"),
            Finish::ContentFilter if !answer.is_refusal => Some("content_filter"),
            _ => None,
        };
        let status = reason.map_or("completed", |_| "incomplete");
        self.close(status, out);
        let mut response = self.response(answer, status);
        response["incomplete_details"] = reason.map(|reason| json!({ "reason": reason })).into();
        response["usage"] = answer.usage.map(write_usage).into();
        response
    }

    fn response(&self, answer: &Answer, status: &str) -> Value {
        json!({
            "id": format!("resp_{}", self.serial),
            "object": "response",
            "created_at": self.now.micros() / 1_000_000,
            "model": answer.model,
            "status": status,
            "output": self.output,
            "error": null,
            "incomplete_details": null,
            "store": false,
            // The protocol requires these three, which only repeat the request.
            "parallel_tool_calls": true,
            "tool_choice": "auto",
            "tools": [],
        })
    }

    fn write(&mut self, answer: &Answer, piece: Piece, out: &mut Vec<StreamEvent>) {
        let (kind, more) = match piece {
            Piece::Text(more) => (Kind::Text, more),
            Piece::Refusal(more) => (Kind::Refusal, more),
            Piece::Reasoning(more) => (Kind::Reasoning, more),
            Piece::Signed(signed) => {
                return self.continued(Kind::Reasoning, out).signed.push(signed);
            }
            Piece::Call(call) => {
                let (call, kind) = (&answer.tool_calls[call], "function_call");
                let (id, name) = (carry::as_id(call), &call.name);
                let item = json!({ "type": kind, "call_id": id, "name": name, "arguments": "" });
                return self.begin(Kind::Call, item, out);
            }
            Piece::Arguments(_, more) if self.is_open(Kind::Call) => (Kind::Call, more),
            // More arguments, after they were a whole object, are no JSON that anyone could use.
            Piece::Arguments(..) | Piece::Foreign(_) => return,
        };
        let item = self.continued(kind, out);
        let is_first = item.text.is_empty();
        item.text += &more;
        let (part, text) = kind.names();
        if let Some(part) = part.filter(|_| is_first) {
            self.send_of(kind, &format!("{part}.added"), json!({ "part": kind.part("") }), out);
        }
        self.send_of(kind, &format!("{text}.delta"), json!({ "delta": more }), out);
    }

    fn is_open(&self, kind: Kind) -> bool {
        self.open.as_ref().is_some_and(|open| open.kind == kind)
    }

    fn continued(&mut self, kind: Kind, out: &mut Vec<StreamEvent>) -> &mut OpenItem {
        if !self.is_open(kind) {
            let item = match kind {
                Kind::Reasoning => json!({ "type": "reasoning", "summary": [] }),
                _ => json!({ "type": "message", "role": "assistant", "content": [] }),
            };
            self.begin(kind, item, out);
        }
        self.open.get_or_insert_with(|| OpenItem::new(kind))
    }

    fn begin(&mut self, kind: Kind, mut item: Value, out: &mut Vec<StreamEvent>) {
        self.close("completed", out);
        let index = self.output.len();
        let prefix = match kind {
            Kind::Reasoning => "rs",
            Kind::Call => "fc",
            Kind::Text | Kind::Refusal => "msg",
        };
        item["id"] = format!("{prefix}_{}{index}", self.serial).into();
        if kind != Kind::Reasoning {
            item["status"] = "in_progress".into();
        }
        self.send("output_item.added", json!({ "output_index": index, "item": item }), out);
        self.output.push(item);
        self.open = Some(OpenItem::new(kind));
    }

    fn close(&mut self, status: &str, out: &mut Vec<StreamEvent>) {
        let Some(OpenItem { kind, text, signed }) = self.open.take() else { return };
        let ((part, name), index) = (kind.names(), self.output.len() - 1);
        let parts = Vec::from_iter(part.filter(|_| !text.is_empty()).map(|_| kind.part(&text)));
        if kind == Kind::Call || !text.is_empty() {
            let whole = given(json!({ kind.field(): text, "name": self.output[index]["name"] }));
            self.send_of(kind, &format!("{name}.done"), whole.into(), out);
        }
        if let Some((name, part)) = part.zip(parts.first()) {
            self.send_of(kind, &format!("{name}.done"), json!({ "part": part }), out);
        }
        let item = &mut self.output[index];
        match kind {
            Kind::Reasoning => {
                // Even with nothing to carry, this marks the item as one that OpenAI must not get.
                item["encrypted_content"] = carry::as_signature(&signed).into();
                item["summary"] = parts.into();
            }
            Kind::Call => (item["arguments"], item["status"]) = (text.into(), status.into()),
            _ => (item["content"], item["status"]) = (parts.into(), status.into()),
        }
        let done = json!({ "output_index": index, "item": item });
        self.send("output_item.done", done, out);
    }

    /// An event of the last item.
    fn send_of(&mut self, kind: Kind, name: &str, mut event: Value, out: &mut Vec<StreamEvent>) {
        let index = self.output.len() - 1;
        (event["item_id"], event["output_index"]) =
            (self.output[index]["id"].clone(), index.into());
        match kind {
            Kind::Reasoning => event["summary_index"] = 0.into(),
            Kind::Text | Kind::Refusal => event["content_index"] = 0.into(),
            Kind::Call => {}
        }
        if name.starts_with("output_text") {
            event["logprobs"] = json!([]);
        }
        self.send(name, event, out);
    }

    fn send(&mut self, name: &str, mut event: Value, out: &mut Vec<StreamEvent>) {
        event["type"] = format!("response.{name}").into();
        event["sequence_number"] = self.events.into();
        self.events += 1;
        out.push(event.into());
    }
}

impl OpenItem {
    fn new(kind: Kind) -> Self {
        Self { kind, text: String::new(), signed: Vec::new() }
    }
}

fn write_usage(usage: Usage) -> Value {
    let (read, written) = (usage.cache_read_tokens, usage.cache_write_tokens);
    json!({
        "input_tokens": usage.input_tokens,
        "input_tokens_details": { "cached_tokens": read, "cache_write_tokens": written },
        "output_tokens": usage.output_tokens,
        "output_tokens_details": { "reasoning_tokens": usage.reasoning_tokens.unwrap_or(0) },
        "total_tokens": usage.total(),
    })
}
