//! The demo's traffic goes through the server's own routes, as an application's would.

use std::time::Duration;

use backon::{ConstantBuilder, Retryable as _};
use reqwest::RequestBuilder;
use serde_json::{Value, json};

use crate::failure::{Failure, Result};

/// The demo's own server, as its first admin, for one prompt.
#[derive(Clone, Copy)]
pub struct DemoClient<'a> {
    pub http: &'a reqwest::Client,
    pub url: &'a str,
    pub token: &'a str,
    pub key: &'a str,
}

impl DemoClient<'_> {
    pub async fn release(&self, version: &str, state: &str, percent: Option<u8>) -> Result<Value> {
        let step = json!({
            "promptKey": self.key,
            "promptVersion": version,
            "targetReleaseStatus": state,
            "canaryPercent": percent,
            "rationale": "Set up by the demo",
        });
        self.post("/api/v1/prompt-quality/releases/transition", &step).await
    }

    pub async fn evaluate(&self, version: &str) -> Result<()> {
        let asked = json!({ "promptKey": self.key, "promptVersion": version });
        let run = self.post("/api/v1/evaluations", &asked).await?;
        let id = run["evaluationId"].as_str().unwrap_or_default();
        self.wait_for(&format!("/api/v1/evaluations/{id}"), "/finishedAt").await
    }

    /// Calls the gateway. `ours` is the request's `promptgate` field.
    pub async fn ask(&self, ours: Value) -> Result<()> {
        let call = json!({ "model": format!("prompt/{}", self.key), "promptgate": ours });
        self.post("/v1/chat/completions", &call).await.map(drop)
    }

    /// Until the answer at `path` has a value at this JSON Pointer, for up to a minute.
    pub async fn wait_for(&self, path: &str, pointer: &str) -> Result<()> {
        let look = || async {
            let body = self.send(self.http.get(format!("{}{path}", self.url))).await?;
            let is_there = body.pointer(pointer).is_some_and(|value| !value.is_null());
            is_there
                .then_some(())
                .ok_or_else(|| Failure::bad_input(format!("{}: no {pointer} at {path}", self.key)))
        };
        look.retry(
            ConstantBuilder::new().with_delay(Duration::from_millis(50)).with_max_times(1200),
        )
        .await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Result<Value> {
        self.send(self.http.post(format!("{}{path}", self.url)).json(body)).await
    }

    async fn send(&self, request: RequestBuilder) -> Result<Value> {
        let response = request.bearer_auth(self.token).send().await.map_err(Failure::bad_input)?;
        let accepted = response.status().is_success();
        let body: Value = response.json().await.map_err(Failure::bad_input)?;
        if accepted { Ok(body) } else { Err(Failure::bad_input(format!("{}: {body}", self.key))) }
    }
}
