//! A stream in no protocol's words.

use std::collections::VecDeque;

use serde::de::IgnoredAny;
use serde_json::Value;

use super::neutral::Signed;
use super::{Answer, Finish, ToolCall};
use crate::input::built_bytes;

#[derive(Debug)]
pub(super) enum Piece {
    Text(String),
    Refusal(String),
    Reasoning(String),
    /// Ends the reasoning so far.
    Signed(Signed),
    /// The start of the answer's tool call with this number.
    Call(usize),
    Arguments(usize, String),
    /// An event of Anthropic's that has no neutral form, such as a citation.
    Foreign(Value),
}

impl Answer {
    /// Adds a piece, and passes it on unless it is empty.
    pub(super) fn add(&mut self, piece: Piece, out: &mut Vec<Piece>) {
        match &piece {
            Piece::Text(more)
            | Piece::Refusal(more)
            | Piece::Reasoning(more)
            | Piece::Arguments(_, more)
                if more.is_empty() =>
            {
                return;
            }
            Piece::Text(more) => self.text += more,
            Piece::Refusal(more) => {
                self.text += more;
                self.is_refusal = true;
            }
            Piece::Reasoning(more) => self.reasoning += more,
            Piece::Arguments(call, more) => self.tool_calls[*call].arguments += more,
            Piece::Signed(signed) => {
                self.other_bytes += built_bytes(&signed.1);
                self.signed.push(signed.clone());
            }
            Piece::Call(_) | Piece::Foreign(_) => {}
        }
        out.push(piece);
    }

    /// Returns the call's number.
    pub(super) fn add_call(&mut self, mut call: ToolCall, out: &mut Vec<Piece>) -> usize {
        let (number, arguments) = (self.tool_calls.len(), std::mem::take(&mut call.arguments));
        // Some servers give none, and a result needs one to name.
        if call.id.is_empty() {
            call.id = format!("call_{number}");
        }
        self.other_bytes += call.rest.values().map(built_bytes).sum::<usize>();
        self.tool_calls.push(call);
        out.push(Piece::Call(number));
        self.add(Piece::Arguments(number, arguments), out);
        number
    }

    /// Every protocol's clients expect an object, where a call with no arguments may stream none.
    pub(super) fn end_call(&mut self, call: usize, out: &mut Vec<Piece>) {
        if self.tool_calls[call].arguments.is_empty() && self.finish != Some(Finish::Length) {
            self.add(Piece::Arguments(call, "{}".to_owned()), out);
        }
    }

    /// As a stream would have brought it.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece> {
        let said = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        let words = if self.is_refusal { Piece::Refusal } else { Piece::Text };
        let calls = self.tool_calls.iter().enumerate().flat_map(|(number, call)| {
            [Piece::Call(number), Piece::Arguments(number, call.arguments.clone())]
        });
        (said(&self.reasoning).map(Piece::Reasoning).into_iter())
            .chain(self.signed.iter().cloned().map(Piece::Signed))
            .chain(said(&self.text).map(words))
            .chain(calls)
    }
}

/// For protocols whose blocks follow one another. OpenAI's parallel calls may interleave, so while
/// a call's arguments are unfinished, all other pieces wait.
#[derive(Debug, Default)]
pub(super) struct InOrder {
    /// The call that was let through last, and its arguments so far.
    open_call: Option<(usize, String)>,
    waiting: VecDeque<Piece>,
}

impl InOrder {
    /// Returns the pieces whose turn has come.
    pub fn push(&mut self, piece: Piece) -> Vec<Piece> {
        let mut ready = Vec::new();
        if self.continues_call(&piece) {
            self.pass(piece, &mut ready);
        } else if !matches!(piece, Piece::Foreign(_)) {
            self.waiting.push_back(piece);
        }
        while !self.waiting.is_empty() && !self.is_within_call() {
            self.pass_next(&mut ready);
        }
        ready
    }

    pub fn flush(&mut self) -> Vec<Piece> {
        let mut ready = Vec::new();
        while !self.waiting.is_empty() {
            self.pass_next(&mut ready);
        }
        ready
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

    /// The piece that has waited longest and, if it starts a call, all that came of that.
    fn pass_next(&mut self, ready: &mut Vec<Piece>) {
        let Some(next) = self.waiting.pop_front() else { return };
        let starts_call = matches!(next, Piece::Call(_));
        self.pass(next, ready);
        if starts_call {
            let waiting = std::mem::take(&mut self.waiting).into_iter();
            let (own, others): (VecDeque<_>, _) = waiting.partition(|it| self.continues_call(it));
            self.waiting = others;
            own.into_iter().for_each(|piece| self.pass(piece, ready));
        }
    }

    fn pass(&mut self, piece: Piece, ready: &mut Vec<Piece>) {
        match (&piece, &mut self.open_call) {
            (Piece::Arguments(call, more), Some((open, arguments))) if call == open => {
                *arguments += more;
            }
            // Its block closed on a whole object, to which white space adds nothing.
            (Piece::Arguments(_, more), _) if more.trim().is_empty() => return,
            (Piece::Arguments(..), _) => {}
            (Piece::Call(call), open) => *open = Some((*call, String::new())),
            (_, open) => *open = None,
        }
        ready.push(piece);
    }
}
