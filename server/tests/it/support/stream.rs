//! A streamed call in which the test plays the provider, piece by piece.

use std::io;
use std::sync::Mutex;

use axum::body::Body;
use axum::http::Method;
use futures::channel::mpsc;
use serde_json::json;
use server::testing::TestApp;

pub struct OpenStream {
    pub provider: mpsc::UnboundedSender<io::Result<Vec<u8>>>,
    pub caller: reqwest::Response,
}

/// A chunk that says `text`, as one event.
pub fn chunk(text: &str) -> String {
    format!("data: {}\n\n", json!({ "choices": [{ "index": 0, "delta": { "content": text } }] }))
}

impl OpenStream {
    pub async fn of(app: &TestApp, key: &str) -> Self {
        let (provider, pieces) = mpsc::unbounded();
        let pieces = Mutex::new(Some(pieces));
        app.provider.answer_with(move |_| {
            std::future::ready(Body::from_stream(pieces.lock().unwrap().take().unwrap()))
        });
        let request = json!({ "model": format!("prompt/{key}"), "stream": true, "promptgate": { "variables": { "ticket": "hello" } } });
        let caller = app
            .admin
            .request(Method::POST, "/v1/chat/completions")
            .json(&request)
            .send()
            .await
            .unwrap();
        Self { provider, caller }
    }

    pub fn say(&self, bytes: impl Into<Vec<u8>>) {
        self.provider.unbounded_send(Ok(bytes.into())).unwrap();
    }

    pub async fn hear(&mut self) -> String {
        String::from_utf8(self.caller.chunk().await.unwrap().unwrap().into()).unwrap()
    }

    /// All that the caller still gets, while the provider stays connected.
    pub async fn rest(self) -> String {
        self.caller.text().await.unwrap()
    }
}
