//! The calls that promptgate makes on its own account: evaluations and shadow runs.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use domain::Object;
use domain::bundle::Bundle;
use domain::runtime::protocol::{Protocol, Upstream};
use domain::runtime::{Completion, PromptInput, prepare};

use super::call::{Request, Whole};
use crate::telemetry::{Origin, Purpose};
use crate::{Error, Result, Services};

impl Services {
    /// `options` are a caller's, in the caller's protocol.
    pub(super) fn own_request(
        &self,
        bundle: &Bundle,
        input: &PromptInput,
        (protocol, options): (Protocol, Object),
        purpose: Purpose,
        run_id: &str,
    ) -> Result<Request> {
        let provider = self.providers.of(bundle)?.clone();
        let prepared = prepare(bundle, input, &self.settings.limits)?;
        let origin = Arc::new(Origin::of(bundle, purpose, run_id));
        self.prompt_assembled(&origin, &prepared);
        Ok(Request {
            upstream: Upstream::new(bundle, &prepared, options, protocol, provider.protocol())?,
            provider,
            origin,
        })
    }

    /// Anything but an answer is an error.
    pub(crate) async fn ask(
        &self,
        bundle: &Bundle,
        input: &PromptInput,
        purpose: Purpose,
        run_id: &str,
    ) -> Result<Completion> {
        let request =
            self.own_request(bundle, input, (Protocol::OpenAi, Object::new()), purpose, run_id)?;
        let mut call = request.start(self, None)?;
        let response = call.send(HeaderMap::new()).await?;
        let Whole { status, body, answer } = call.read_whole(response).await?;
        answer.map(|answer| answer.completion()).ok_or_else(|| {
            let (name, said) = (&call.provider.name, Protocol::error_message(&body));
            let message = format!("the provider `{name}` answered {status}: {said}");
            match status.as_u16() {
                200..300 => call.provider.unreadable(),
                // These reject the request itself, and would again.
                400 | 404 | 410 | 413 | 422 => Error::unprocessable("PROVIDER_ERROR", message),
                _ => Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_ERROR", message),
            }
        })
    }
}
