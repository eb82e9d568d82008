//! Holds an answer to its minimum action: one retry, and then the bundle's fallback.

use std::sync::Arc;

use axum::http::HeaderMap;
use domain::evidence::Retry;
use engine::prepare::PrepareError;
use engine::prompt::{Enforcement, Floor, Message, RulingResult};
use engine::protocol::Answer;

use super::call::{Call, ModelCalls, WholeAnswer};
use super::request::ReadyCall;
use crate::platform::{Error, Result};

pub(super) struct Enforcer {
    floor: Floor,
    again: ReadyCall,
}

/// What the caller is to get.
pub(super) enum Enforced {
    /// As the provider sent it.
    Whole(WholeAnswer),
    Fallback(Answer),
}

impl Enforced {
    /// None for a provider's refusal.
    pub fn answer(&self) -> Option<&Answer> {
        match self {
            Self::Whole(whole) => whole.answer.as_ref(),
            Self::Fallback(answer) => Some(answer),
        }
    }
}

impl Enforcer {
    /// Asks the provider for a whole answer, since none of it may leave before it is checked.
    pub fn of(floor: Option<&Floor>, request: &mut ReadyCall) -> Result<Option<Box<Self>>> {
        let Some(floor) = floor.filter(|floor| floor.mode == Enforcement::Enforce) else {
            return Ok(None);
        };
        if request
            .first
            .upstream
            .options
            .get("n")
            .is_some_and(|choices| !choices.is_null() && choices != 1)
        {
            return Err(PrepareError::Forbidden("request for several choices").into());
        }
        for upstream in request.upstreams() {
            upstream.options.retain(|name, _| name != "stream" && name != "stream_options");
        }
        Ok(Some(Box::new(Self { floor: floor.clone(), again: request.clone() })))
    }

    /// A provider's refusal passes through, with no ruling.
    pub async fn hold(
        self,
        calls: &Arc<ModelCalls>,
        call: &mut Call,
        first: WholeAnswer,
        headers: &HeaderMap,
    ) -> (Enforced, Option<RulingResult>) {
        let (floor, mut again) = (self.floor, self.again.by(&call.route));
        let Some(answer) = first.answer.clone() else { return (Enforced::Whole(first), None) };
        let said = answer.completion().text;
        let ruling = floor.observe(&answer.text);
        call.ruled(ruling.clone());
        if ruling.result == RulingResult::Met {
            return (Enforced::Whole(first), Some(ruling.result));
        }

        let turns = [("assistant", said), ("user", floor.objection())];
        let turns = turns.into_iter().filter(|(_, text)| !text.trim().is_empty());
        let turns = turns.map(|(role, text)| Message::new(role, &text));
        again.first.upstream.messages.extend(turns);
        // Noted before the call, so that it is sealed even if the caller hangs up.
        let mut retry = Retry {
            request: again.first.sealed(&again.first.upstream.to_json()),
            answer: String::new(),
        };
        call.retried(retry.clone(), None);
        let second = again.start(calls, None).ask_whole(headers).await.inspect_err(Error::log).ok();
        let second = second.and_then(|whole| Some((whole.answer.clone()?, whole)));
        retry.answer.extend(second.iter().map(|(_, whole)| whole.body.as_str()));

        let (text, delivery, result) = match second.filter(|(it, _)| floor.is_met_by(&it.text)) {
            Some((it, whole)) => {
                (it.completion().text, Enforced::Whole(whole), RulingResult::MetOnRetry)
            }
            None => {
                let text = floor.fallback.to_string();
                (text.clone(), Enforced::Fallback(answer.saying(text)), RulingResult::Fallback)
            }
        };
        call.retried(retry, Some(text));
        call.ruled(floor.ruling(result));
        (delivery, Some(result))
    }
}
