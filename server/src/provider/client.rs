use std::time::Duration;

use anyhow::{Context as _, ensure};
use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use bytes::{Bytes, BytesMut};
use domain::Limits;
use domain::runtime::{Completion, Upstream};
use domain::text::excerpt;
use reqwest::redirect::Policy;
use url::Url;

use crate::settings::{ProviderKind, ProviderSettings};
use crate::{Error, Result};

const OPENAI_URL: &str = "https://api.openai.com/v1";

pub(crate) struct Provider {
    name: String,
    pub label: Option<String>,
    client: reqwest::Client,
    endpoint: Url,
    timeout: Duration,
    answer_bytes: usize,
}

/// A provider's whole answer, whatever its status.
pub(crate) struct Reply {
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Provider {
    pub fn new(name: &str, settings: &ProviderSettings, limits: &Limits) -> anyhow::Result<Self> {
        ensure!(settings.kind == ProviderKind::Openai, "only `kind: openai` is supported");
        let mut headers = HeaderMap::new();
        if let Some(variable) = &settings.api_key_env {
            let key =
                std::env::var(variable).ok().with_context(|| format!("{variable} is not set"))?;
            let mut value = HeaderValue::try_from(format!("Bearer {}", key.trim()))?;
            value.set_sensitive(true);
            headers.insert(AUTHORIZATION, value);
        }
        let mut endpoint = settings.base_url.clone().map_or_else(|| OPENAI_URL.parse(), Ok)?;
        endpoint.set_path(&format!("{}/chat/completions", endpoint.path().trim_end_matches('/')));
        // A redirect would carry the prompt to an address that the settings never named.
        let client = reqwest::Client::builder().redirect(Policy::none()).default_headers(headers);
        Ok(Self {
            name: name.to_owned(),
            label: settings.label.clone(),
            client: client.connect_timeout(settings.connect_timeout.0).build()?,
            endpoint,
            timeout: settings.timeout.0,
            answer_bytes: limits.answer_bytes,
        })
    }

    /// Makes one call and never retries: the callers' SDKs already do.
    pub async fn send(&self, request: &Upstream) -> Result<Reply> {
        let call = self.client.post(self.endpoint.clone()).timeout(self.timeout).json(request);
        let mut response = call.send().await.map_err(|error| self.failed(error))?;
        let mut body = BytesMut::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.failed(error))? {
            if body.len() + chunk.len() > self.answer_bytes {
                return Err(self.garbled(format!(
                    "it is over {} bytes (limits.answer-bytes)",
                    self.answer_bytes
                )));
            }
            body.extend_from_slice(&chunk);
        }
        let status = response.status();
        if status.is_redirection() {
            return Err(self.garbled(format!("it is a redirect ({status}); check `base-url`")));
        }
        if status.is_success() && serde_json::from_slice::<serde::de::IgnoredAny>(&body).is_err() {
            return Err(self.garbled("it is not JSON; check `base-url`"));
        }
        Ok(Reply { status, headers: std::mem::take(response.headers_mut()), body: body.freeze() })
    }

    /// For our own calls, where anything but a completion is an error.
    pub async fn complete(&self, request: &Upstream) -> Result<Completion> {
        let Reply { status, body, .. } = self.send(request).await?;
        let body = String::from_utf8_lossy(&body);
        if !status.is_success() {
            let message =
                format!("the provider `{}` answered {status}: {}", self.name, excerpt(&body, 300));
            return Err(Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_ERROR", message));
        }
        Completion::parse(&body).map_err(|error| self.garbled(error))
    }

    fn failed(&self, error: reqwest::Error) -> Error {
        let name = &self.name;
        let failure = if error.is_timeout() {
            let message =
                format!("the provider `{name}` did not answer in time (providers.{name}.timeout)");
            Error::new(StatusCode::GATEWAY_TIMEOUT, "PROVIDER_TIMEOUT", message)
        } else {
            let message = format!(
                "the provider `{name}` is unreachable or hung up (providers.{name}.base-url)"
            );
            Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_UNREACHABLE", message)
        };
        // The URL may carry a credential.
        failure.because(error.without_url())
    }

    fn garbled(&self, why: impl std::fmt::Display) -> Error {
        let message = format!("the answer of the provider `{}` is unusable: {why}", self.name);
        Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_BAD_ANSWER", message)
    }
}
