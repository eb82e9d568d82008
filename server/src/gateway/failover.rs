//! Asks one route after another, until one answers or refuses the request itself. Nothing of an
//! answer leaves before that is settled.

use axum::http::{HeaderMap, StatusCode};
use engine::protocol::{Protocol, Relay};

use super::call::{Call, WholeAnswer};
use super::request::take_next;
use super::stream::OpenStream;
use crate::platform::{Error, Result};

/// The caller of a stream: its protocol, and whether it asked for the token counts.
pub(super) type Listener = (Protocol, bool);

pub(super) enum Reply {
    Whole(WholeAnswer),
    Stream(OpenStream),
}

impl Call {
    /// For a request that does not stream.
    pub async fn ask_whole(&mut self, headers: &HeaderMap) -> Result<WholeAnswer> {
        match self.ask(headers, None).await? {
            Reply::Whole(whole) => Ok(whole),
            Reply::Stream(_) => {
                Err(Error::internal(anyhow::anyhow!("a stream that nobody listens to")))
            }
        }
    }

    pub async fn ask(&mut self, headers: &HeaderMap, listener: Option<Listener>) -> Result<Reply> {
        let has_choice = !self.left.is_empty() || !self.unfit.is_empty();
        loop {
            let reply = self.attempt(headers, listener).await;
            let status = match &reply {
                Ok(Reply::Whole(whole)) if self.forgets_reasoning(whole) => continue,
                _ if !has_choice => return reply,
                Ok(Reply::Whole(whole)) => whole.status,
                Ok(Reply::Stream(_)) => StatusCode::OK,
                Err(error) if error.code.starts_with("PROVIDER_") => error.status,
                Err(_) => return reply,
            };
            // A standby's key or model may be wrong unnoticed, and its refusal is not the last word.
            let is_standby = self.route.is_standby;
            let is_outage = matches!(status.as_u16(), 408 | 429 | 500..)
                || (is_standby && matches!(status.as_u16(), 401 | 403 | 404));
            let moves_on = is_outage || (is_standby && !status.is_success());
            let now = self.calls.clock.now();
            self.route.note_outcome(is_outage, now);
            match moves_on.then(|| take_next(&mut self.left, now)).flatten() {
                Some(next) => self.turn_to(next),
                None => {
                    self.left = Vec::new();
                    self.unfit.retain(|_| moves_on);
                    return reply;
                }
            }
        }
    }

    async fn attempt(&mut self, headers: &HeaderMap, listener: Option<Listener>) -> Result<Reply> {
        let response = self.send(headers.clone()).await?;
        let Some((caller, wants_usage)) = listener.filter(|_| response.status().is_success())
        else {
            return self.read_whole(response).await.map(Reply::Whole);
        };
        let provider = self.route.provider.clone();
        let relay = Relay::new(provider.protocol, caller, wants_usage, self.calls.clock.now());
        let mut stream = OpenStream::new(provider, response, relay);
        if self.left.is_empty() {
            return Ok(Reply::Stream(stream));
        }
        match Box::pin(stream.await_first_word(self)).await? {
            None => Ok(Reply::Stream(stream)),
            Some(fault) => {
                Ok(Reply::Whole(WholeAnswer::failed(&fault, self.route.provider.protocol)))
            }
        }
    }

    /// Whether the provider refused earlier reasoning, which the request is now without.
    fn forgets_reasoning(&mut self, whole: &WholeAnswer) -> bool {
        let protocol = self.route.provider.protocol;
        whole.status == StatusCode::BAD_REQUEST
            && self.revise(|body| protocol.without_refused_reasoning(body, &whole.body))
    }
}
