//! The calls that promptgate makes on its own account: evaluations, replays, shadows and monitors.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use domain::Object;
use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::prepare::{PromptInput, prepare};
use engine::protocol::{Completion, Protocol, Usage};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc2822;

use super::call::{ModelCalls, ReadyCall, WholeAnswer};
use crate::platform::{Error, Result};
use crate::shared::telemetry::Origin;
use crate::shared::{Capture, not_sealed};

#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub bundle: &'a Bundle,
    pub input: &'a PromptInput,
    pub purpose: Purpose,
    pub run_id: &'a str,
    /// Begins the package, if the answer is to be sealed.
    pub capture: Option<&'a (dyn Fn() -> Capture + Sync)>,
}

pub(crate) struct Answered {
    pub completion: Completion,
    pub latency: Duration,
}

pub(crate) struct Unanswered {
    pub error: Error,
    /// The same request may well be answered later.
    pub transient: bool,
    /// How long the provider asked us to wait.
    pub retry_after: Option<Duration>,
}

impl From<Error> for Unanswered {
    fn from(error: Error) -> Self {
        let transient = matches!(error.code, "PROVIDER_UNREACHABLE" | "PROVIDER_TIMEOUT");
        Self { error, transient, retry_after: None }
    }
}

impl ModelCalls {
    /// `options` are a caller's, in the caller's protocol.
    pub(super) fn own_request(
        &self,
        bundle: &Bundle,
        input: &PromptInput,
        (protocol, options): (Protocol, Object),
        purpose: Purpose,
        run_id: &str,
    ) -> Result<ReadyCall> {
        let provider = self.providers.of(bundle)?.clone();
        let prepared = prepare(bundle, input, &self.settings.limits)?;
        let origin = Arc::new(Origin::of(bundle, purpose, run_id));
        self.telemetry.prompt_assembled(&origin, &prepared);
        let upstream = provider.upstream(bundle, &prepared, options, protocol)?;
        Ok(ReadyCall { upstream, provider, origin })
    }

    /// None when the usage or the price is unknown.
    pub(crate) fn dollars(&self, bundle: &Bundle, usage: Option<Usage>) -> Option<f64> {
        let model = bundle.model().model.as_ref()?;
        Some(self.settings.prices.get(&model.provider, &model.id)?.of(&usage?).dollars())
    }

    /// Makes one call. Anything but an answer is an error.
    pub(crate) async fn ask(
        self: &Arc<Self>,
        question: Question<'_>,
    ) -> Result<Answered, Unanswered> {
        let Question { bundle, input, purpose, run_id, capture } = question;
        let request =
            self.own_request(bundle, input, (Protocol::OpenAi, Object::new()), purpose, run_id)?;
        let mut call = request.start(self, capture.map(|begin| begin()))?;
        let started = Instant::now();
        let response = call.send(HeaderMap::new()).await?;
        let retry_after = retry_after(response.headers(), self.clock.now().into());
        let WholeAnswer { status, body, answer } = call.read_whole(response).await?;
        let latency = started.elapsed();
        if let Some(answer) = answer {
            if capture.is_some() && call.seal().await?.is_none() {
                return Err(not_sealed().into());
            }
            return Ok(Answered { completion: answer.completion(), latency });
        }
        let (name, said) = (&call.provider.name, Protocol::error_message(&body));
        let message = format!("the provider `{name}` answered {status}: {said}");
        let error = match status.as_u16() {
            // These reject the request itself, and would again.
            400 | 404 | 410 | 413 | 422 => Error::unprocessable("PROVIDER_ERROR", message),
            _ => Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_ERROR", message),
        };
        let transient = matches!(status.as_u16(), 408 | 409 | 429 | 500..);
        Err(Unanswered { error, transient, retry_after })
    }
}

/// `retry-after-ms`, or `retry-after` as seconds or as a date, which is how the SDKs read it.
fn retry_after(headers: &HeaderMap, now: OffsetDateTime) -> Option<Duration> {
    let text = |name: &str| headers.get(name)?.to_str().ok().map(str::trim);
    let number = |name: &str| text(name)?.parse::<f64>().ok();
    let date = || OffsetDateTime::parse(text("retry-after")?, &Rfc2822).ok();
    let seconds = (number("retry-after-ms").map(|ms| ms / 1000.0))
        .or_else(|| number("retry-after"))
        .or_else(|| Some((date()? - now).as_seconds_f64()))?;
    Some(Duration::try_from_secs_f64(seconds.max(0.0)).unwrap_or(Duration::MAX))
}
