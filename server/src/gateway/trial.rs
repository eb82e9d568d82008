//! A call from the playground, passed on piece by piece.

use std::sync::Arc;

use axum::http::{HeaderMap, StatusCode};

use domain::usage::Purpose;
use engine::bundle::Bundle;
use engine::prepare::PromptInput;
use engine::protocol::{Protocol, Usage};
use futures::Stream;

use super::call::{Call, ModelCalls, WholeAnswer};
use super::failover::Reply;
use super::own_calls::Question;
use super::stream::StreamFailure;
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
            let run_id = random_secret::<12>();
            let question = Question::new(&bundle, &input, Purpose::Playground, &run_id);
            let mut call = calls.own_request(question, true)?.start(&calls, None);
            let mut stream = match call.ask(&HeaderMap::new(), Some((Protocol::OpenAi, true))).await? {
                Reply::Stream(stream) => stream,
                Reply::Whole(WholeAnswer { status, body, .. }) => {
                    Err(refused(&call, &format!("{status}: {}", Protocol::error_message(&body))))?
                }
            };
            let mut told = 0;
            while stream.advance(&mut call).await.map_err(|failure| explain(&call, failure))? {
                stream.ready.clear();
                let text = stream.relay.answer().text[told..].to_owned();
                told += text.len();
                yield TrialEvent::Text(text);
            }
            // Its tool calls, which follow the text.
            let whole = stream.relay.answer().completion();
            yield TrialEvent::Text(whole.text[told..].to_owned());
            yield TrialEvent::Done { latency_ms: started.elapsed().as_millis() as u64, usage: whole.usage };
        }
    }
}

fn explain(call: &Call, failure: StreamFailure) -> Error {
    match failure {
        StreamFailure::Reported(_, fault) => refused(call, &fault.message),
        StreamFailure::Other(error) => error,
    }
}

fn refused(call: &Call, said: &str) -> Error {
    let message = format!("the provider `{}` answered {said}", call.route.provider.name);
    Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_ERROR", message)
}
