use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::DefaultBodyLimit;
use axum::http::{HeaderMap, Uri};
use axum::response::{IntoResponse, Response};
use futures::FutureExt as _;
use futures::future::BoxFuture;
use serde_json::{Value, json};
use tokio::net::TcpListener;

/// One request, as the provider saw it.
#[derive(Debug, Clone)]
pub struct Received {
    pub path: String,
    /// With its question mark, if there is one.
    pub query: String,
    pub headers: HeaderMap,
    /// The exact bytes.
    pub text: String,
    pub json: Value,
}

type Script = Arc<dyn Fn(Received) -> BoxFuture<'static, Response> + Send + Sync>;

/// A provider on loopback. Until it is given a script, it repeats the last message.
#[derive(Clone)]
pub struct MockProvider {
    /// Ends in `/v1`.
    pub url: String,
    received: Arc<Mutex<Vec<Received>>>,
    script: Arc<Mutex<Script>>,
}

impl MockProvider {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let echo: Script =
            Arc::new(|request| async move { completion(request.last_message()) }.boxed());
        let provider = Self {
            url: format!("http://{}/v1", listener.local_addr().unwrap()),
            received: Arc::default(),
            script: Arc::new(Mutex::new(echo)),
        };
        let state = provider.clone();
        let handler = async move |uri: Uri, headers: HeaderMap, text: String| {
            let json = serde_json::from_str(&text).unwrap_or_default();
            let query = uri.query().map(|query| format!("?{query}")).unwrap_or_default();
            let request = Received { path: uri.path().to_owned(), query, headers, text, json };
            state.received.lock().unwrap().push(request.clone());
            let script = state.script.lock().unwrap().clone();
            script(request).await
        };
        let router = Router::new().fallback(handler).layer(DefaultBodyLimit::disable());
        tokio::spawn(axum::serve(listener, router).into_future());
        provider
    }

    pub fn answer_with<F>(&self, script: impl Fn(Received) -> F + Send + Sync + 'static)
    where
        F: Future<Output: IntoResponse> + Send + 'static,
    {
        *self.script.lock().unwrap() =
            Arc::new(move |request| script(request).map(IntoResponse::into_response).boxed());
    }

    pub fn received(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }
}

impl Received {
    pub fn last_message(&self) -> &str {
        let last = self.json["messages"].as_array().and_then(|messages| messages.last());
        last.and_then(|message| message["content"].as_str()).unwrap_or_default()
    }
}

/// A chat completion that says `text`.
pub fn completion(text: &str) -> Response {
    let answer = json!({
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "mock-model",
        "choices": [{ "index": 0, "message": { "role": "assistant", "content": text }, "finish_reason": "stop" }],
        "usage": { "prompt_tokens": 11, "completion_tokens": 2, "total_tokens": 13 },
    });
    axum::Json(answer).into_response()
}
