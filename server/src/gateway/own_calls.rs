//! The calls that promptgate makes on its own account: evaluations, replays, shadows and monitors.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::{HeaderMap, StatusCode};
use engine::prompt::ModelName;

use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::prepare::{PromptInput, prepare};
use engine::protocol::{Completion, Protocol, Usage};
use time::OffsetDateTime;
use time::format_description::well_known::Rfc2822;

use super::call::{ModelCalls, WholeAnswer};
use super::exchange::SHOULD_RETRY;
use super::request::ReadyCall;
use crate::platform::{Error, Result};
use crate::shared::telemetry::Origin;
use crate::shared::{Capture, Route, model_of, not_sealed};

#[derive(Clone, Copy)]
pub(crate) struct Question<'a> {
    pub bundle: &'a Bundle,
    /// One of the bundle's fallbacks, to be asked in place of its model.
    pub fallback: Option<&'a ModelName>,
    pub input: &'a PromptInput,
    pub purpose: Purpose,
    pub run_id: &'a str,
    /// Begins the package, if the answer is to be sealed.
    pub capture: Option<&'a (dyn Fn() -> Capture + Sync)>,
}

impl<'a> Question<'a> {
    pub fn new(
        bundle: &'a Bundle,
        input: &'a PromptInput,
        purpose: Purpose,
        run_id: &'a str,
    ) -> Self {
        Self { bundle, fallback: None, input, purpose, run_id, capture: None }
    }
}

pub(crate) struct Answered {
    pub completion: Completion,
    pub latency: Duration,
    /// None when the usage or the price is unknown.
    pub dollars: Option<f64>,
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
    /// With the options of the input's caller. It is the version that is on trial, so a failover
    /// may answer, and a fallback only if it is named.
    pub(super) fn own_request(&self, question: Question<'_>, streams: bool) -> Result<ReadyCall> {
        let Question { bundle, fallback, input, purpose, run_id, .. } = question;
        let routes = self.providers.routes(fallback.map_or_else(|| model_of(bundle), Ok)?, &[])?;
        let prepared = prepare(bundle, input, &self.settings.limits)?;
        let origin = Arc::new(Origin::of(bundle, purpose, run_id));
        self.telemetry.prompt_assembled(&origin, &prepared);
        let mut options = input.parameters.clone();
        options.extend(streams.then(|| ("stream".to_owned(), true.into())));
        ReadyCall::new(routes, (bundle, &prepared), (input.protocol(), options), origin)
    }

    /// None when the usage or the price is unknown.
    pub(super) fn dollars(&self, route: &Route, usage: Option<Usage>) -> Option<f64> {
        Some(self.settings.prices.get(&route.provider.name, &route.model)?.of(&usage?).dollars())
    }

    /// Makes one call. Anything but an answer is an error.
    pub(crate) async fn ask(
        self: &Arc<Self>,
        question: Question<'_>,
    ) -> Result<Answered, Unanswered> {
        let capture = question.capture;
        let mut call = self.own_request(question, false)?.start(self, capture.map(|begin| begin()));
        let started = Instant::now();
        let WholeAnswer { status, body, answer } = call.ask_whole(&HeaderMap::new()).await?;
        let latency = started.elapsed();
        if let Some(answer) = answer {
            if capture.is_some() && call.seal().await?.is_none() {
                return Err(not_sealed().into());
            }
            let dollars = self.dollars(&call.route, answer.usage);
            return Ok(Answered { completion: answer.completion(), latency, dollars });
        }
        let (name, said) = (&call.route.provider.name, Protocol::error_message(&body));
        let message = format!("the provider `{name}` answered {status}: {said}");
        let error = match status.as_u16() {
            // These reject the request itself, and would again.
            400 | 404 | 410 | 413 | 422 => Error::unprocessable("PROVIDER_ERROR", message),
            _ => Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_ERROR", message),
        };
        let transient = match call.headers.get(SHOULD_RETRY) {
            Some(advice) if advice == "true" || advice == "false" => advice == "true",
            _ => matches!(status.as_u16(), 408 | 409 | 429 | 500..),
        };
        let retry_after = retry_after(&call.headers, self.clock.now().into());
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
