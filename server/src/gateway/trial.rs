//! A call from the playground, passed on piece by piece.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};
use domain::Object;
use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::prepare::PromptInput;
use engine::protocol::{Protocol, Relay, StreamFault, Usage};
use futures::{Stream, StreamExt as _};

use super::call::{Call, ModelCalls};
use crate::platform::{Error, Result, random_secret};

#[derive(Debug, Clone)]
pub enum TrialEvent {
    Text(String),
    /// The last item, unless there is an error.
    Done {
        latency_ms: u64,
        usage: Option<Usage>,
    },
}

impl ModelCalls {
    /// Dropping the stream cancels the call.
    pub fn try_out(
        self: &Arc<Self>,
        bundle: Arc<Bundle>,
        input: PromptInput,
    ) -> impl Stream<Item = Result<TrialEvent>> + use<> {
        let calls = self.clone();
        async_stream::try_stream! {
            let started = std::time::Instant::now();
            let (mut call, response) = calls.open_trial(&bundle, &input).await?;
            let provider = call.provider.clone();
            let mut relay = Relay::new(provider.protocol(), Protocol::OpenAi, true, calls.clock.now());
            let (mut events, mut told) = (std::pin::pin!(provider.events(response)), 0);
            while !relay.has_ended() {
                let Some(event) = events.next().await else { break };
                let event = provider.check_size(relay.answer().size()).and(event);
                let event = event.inspect_err(|error| call.failed(error.code))?;
                call.heard(&event);
                relay.accept(event).map_err(|fault| explain(fault, &mut call))?;
                let text = relay.answer().text[told..].to_owned();
                told += text.len();
                yield TrialEvent::Text(text);
            }
            relay.end().map_err(|fault| explain(fault, &mut call))?;
            call.answered(relay.answer());
            // Its tool calls, which follow the text.
            let whole = relay.answer().completion();
            yield TrialEvent::Text(whole.text[told..].to_owned());
            yield TrialEvent::Done { latency_ms: started.elapsed().as_millis() as u64, usage: whole.usage };
        }
    }

    async fn open_trial(
        self: &Arc<Self>,
        bundle: &Bundle,
        input: &PromptInput,
    ) -> Result<(Call, reqwest::Response)> {
        let streamed = (Protocol::OpenAi, Object::from_iter([("stream".to_owned(), true.into())]));
        let request =
            self.own_request(bundle, input, streamed, Purpose::Playground, &random_secret::<12>())?;
        let mut call = request.start(self, None)?;
        let response = call.send(HeaderMap::new()).await?;
        if response.status().is_success() {
            return Ok((call, response));
        }
        let refusal = call.read_whole(response).await?;
        Err(refused(
            &call,
            &format!("{}: {}", refusal.status, Protocol::error_message(&refusal.body)),
        ))
    }
}

fn explain(fault: StreamFault, call: &mut Call) -> Error {
    let error = match fault {
        StreamFault::Reported(event) => refused(call, &Protocol::error_message(&event.data)),
        StreamFault::NotJson => call.provider.garbled("an event is not JSON"),
        StreamFault::Cut => call.provider.broke_off(),
    };
    call.failed(error.code);
    error
}

fn refused(call: &Call, said: &str) -> Error {
    let message = format!("the provider `{}` answered {said}", call.provider.name);
    Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_ERROR", message)
}
