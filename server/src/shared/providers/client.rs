use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::Context as _;
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use bytes::Bytes;
use domain::{Limits, Object};
use engine::bundle::Bundle;
use engine::input::holds_more_values;
use engine::prepare::{PrepareError, Prepared};
use engine::protocol::{LimitField, Protocol, StreamEvent, Upstream};
use futures::{Stream, StreamExt as _};
use reqwest::Response;
use reqwest::redirect::Policy;
use sse_stream::SseByteStream;
use tokio::time::timeout;
use url::Url;

use crate::platform::settings::{ProviderKind, ProviderSettings};
use crate::platform::{Error, Result};

pub(crate) struct Provider {
    pub name: String,
    pub kind: ProviderKind,
    pub label: Option<String>,
    client: reqwest::Client,
    endpoint: Url,
    key: Option<String>,
    limit_field: Option<LimitField>,
    timeout: Duration,
    answer_bytes: usize,
    answer_values: usize,
}

impl Provider {
    pub fn new(name: &str, settings: &ProviderSettings, limits: &Limits) -> anyhow::Result<Self> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        let (key_header, key_prefix) = match settings.kind {
            ProviderKind::Openai => ("authorization", "Bearer "),
            ProviderKind::Anthropic => {
                headers.insert("anthropic-version", HeaderValue::from_static("2023-06-01"));
                ("x-api-key", "")
            }
        };
        let mut secret = None;
        if let Some(variable) = &settings.api_key_env {
            let key =
                std::env::var(variable).ok().with_context(|| format!("{variable} is not set"))?;
            let mut value = HeaderValue::try_from(format!("{key_prefix}{}", key.trim()))?;
            value.set_sensitive(true);
            headers.insert(key_header, value);
            secret = Some(key.trim().to_owned()).filter(|key| !key.is_empty());
        }
        // A redirect would carry the prompt to an address that the settings never named.
        let client = reqwest::Client::builder().redirect(Policy::none()).default_headers(headers);
        Ok(Self {
            name: name.to_owned(),
            kind: settings.kind,
            label: settings.label.clone(),
            client: client.connect_timeout(settings.connect_timeout.0).build()?,
            endpoint: endpoint(settings)?,
            key: secret,
            limit_field: settings.limit_field(),
            timeout: settings.timeout.0,
            answer_bytes: limits.answer_bytes,
            answer_values: limits.bulk_json_values(),
        })
    }

    pub fn protocol(&self) -> Protocol {
        self.kind.protocol()
    }

    /// The request as this provider takes it. `options` are in the protocol `from`.
    pub fn upstream(
        &self,
        bundle: &Bundle,
        prepared: &Prepared<'_>,
        options: Object,
        from: Protocol,
    ) -> Result<Upstream> {
        let mut upstream = Upstream::new(bundle, prepared, options, from, self.protocol())?;
        if upstream.messages.is_empty() {
            return Err(PrepareError::NoMessage.into());
        }
        self.limit_field.into_iter().for_each(|field| upstream.name_limit(field));
        Ok(upstream)
    }

    /// Makes one call and never retries: the callers' SDKs already do. Dropping the future or
    /// the response closes the connection, which is how a provider learns to stop.
    pub async fn send(&self, body: Bytes, headers: HeaderMap) -> Result<Response> {
        let call = self.client.post(self.endpoint.clone()).headers(headers).body(body).send();
        let response = self.in_time(call).await?.map_err(|error| self.failed(error))?;
        match response.status() {
            status if status.is_redirection() => {
                Err(self.garbled(format!("it is a redirect ({status}); check `base-url`")))
            }
            _ => Ok(response),
        }
    }

    /// Asks for the list of models, which takes the same key as a call and costs nothing.
    pub async fn list_models(&self) -> Result<Response> {
        let call = match self.kind {
            ProviderKind::Openai => "chat/completions",
            ProviderKind::Anthropic => "messages",
        };
        let mut url = self.endpoint.clone();
        let base = self.endpoint.path().strip_suffix(call).unwrap_or("/");
        url.set_path(&format!("{base}models"));
        self.in_time(self.client.get(url).send()).await?.map_err(|error| self.failed(error))
    }

    pub async fn read_whole(&self, mut response: Response) -> Result<String> {
        let mut body = Vec::new();
        let read = async {
            while let Some(chunk) = response.chunk().await.map_err(|error| self.failed(error))? {
                self.check_size(body.len() + chunk.len())?;
                body.extend_from_slice(&chunk);
            }
            Ok::<_, Error>(())
        };
        self.in_time(read).await??;
        let text = String::from_utf8(body).map_err(|_| self.garbled("it is not UTF-8"))?;
        self.check_values(&text)?;
        Ok(self.without_key(text, !response.status().is_success()))
    }

    /// An error may quote the key, and a caller must not learn it that way.
    fn without_key(&self, text: String, is_error: bool) -> String {
        // A short one may be a dummy, and a word of an answer.
        let Some(key) = self.key.as_deref().filter(|key| is_error || key.len() >= 16) else {
            return text;
        };
        let hide = |text: String, key: &str| {
            if text.contains(key) { text.replace(key, "[hidden]") } else { text }
        };
        hide(hide(text, key), &key.replace('/', "\\/"))
    }

    /// The events that carry data. The time-out is for each silence, so a long answer may run on.
    pub fn events(&self, response: Response) -> impl Stream<Item = Result<StreamEvent>> {
        // Bytes since the last event: the parser would buffer an endless one for ever.
        let pending = Arc::new(AtomicUsize::new(0));
        let (counter, limit) = (pending.clone(), self.answer_bytes);
        let within_limit = move |chunk: &reqwest::Result<Bytes>| {
            let size = chunk.as_ref().map_or(0, Bytes::len);
            std::future::ready(counter.fetch_add(size, Ordering::Relaxed) + size <= limit)
        };
        async_stream::try_stream! {
            let mut parser = std::pin::pin!(SseByteStream::new(response.bytes_stream().take_while(within_limit)));
            while let Some(event) = self.in_time(parser.next()).await? {
                let event = event.map_err(|_| self.broke_off())?;
                pending.store(0, Ordering::Relaxed);
                if let Some(data) = event.data.filter(|data| !data.is_empty()) {
                    self.check_values(&data)?;
                    yield StreamEvent { name: event.event, data: self.without_key(data, false) };
                }
            }
            self.check_size(pending.load(Ordering::Relaxed))?;
        }
    }

    pub fn check_size(&self, bytes: usize) -> Result<()> {
        let limit = self.answer_bytes;
        if bytes <= limit {
            Ok(())
        } else {
            Err(self.garbled(format!("it is over {limit} bytes (limits.answer-bytes)")))
        }
    }

    fn check_values(&self, json: &str) -> Result<()> {
        let most = self.answer_values;
        if holds_more_values(json, most) {
            let setting = Limits::BULK_SETTING;
            return Err(self.garbled(format!("it holds over {most} values ({setting})")));
        }
        Ok(())
    }

    async fn in_time<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        timeout(self.timeout, work).await.map_err(|_| self.too_slow())
    }

    fn too_slow(&self) -> Error {
        let name = &self.name;
        let message =
            format!("the provider `{name}` did not answer in time (providers.{name}.timeout)");
        Error::new(StatusCode::GATEWAY_TIMEOUT, "PROVIDER_TIMEOUT", message)
    }

    fn failed(&self, error: reqwest::Error) -> Error {
        let name = &self.name;
        let message =
            format!("the provider `{name}` is unreachable or hung up (providers.{name}.base-url)");
        // The URL may carry a credential.
        Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_UNREACHABLE", message)
            .because(error.without_url())
    }

    pub fn broke_off(&self) -> Error {
        let message = format!(
            "the stream of the provider `{}` broke off before the answer was complete",
            self.name
        );
        Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_STREAM_BROKEN", message)
    }

    /// Gives no detail, which could quote the answer.
    pub fn unreadable(&self) -> Error {
        self.garbled("it is not JSON of the protocol; check `kind` and `base-url`")
    }

    pub fn garbled(&self, why: impl Display) -> Error {
        let message = format!("the answer of the provider `{}` is unusable: {why}", self.name);
        Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_BAD_ANSWER", message)
    }
}

fn endpoint(settings: &ProviderSettings) -> anyhow::Result<Url> {
    let vendor = match settings.kind {
        ProviderKind::Openai => "https://api.openai.com/v1",
        ProviderKind::Anthropic => "https://api.anthropic.com",
    };
    let mut url = settings.base_url.clone().map_or_else(|| vendor.parse(), Ok)?;
    let base = url.path().trim_end_matches('/');
    let path = match settings.kind {
        ProviderKind::Openai => format!("{base}/chat/completions"),
        // Anthropic's SDKs leave `/v1` out of a base URL and OpenAI's put it in, so people write both.
        ProviderKind::Anthropic => {
            format!("{}/v1/messages", base.strip_suffix("/v1").unwrap_or(base))
        }
    };
    url.set_path(&path);
    Ok(url)
}
