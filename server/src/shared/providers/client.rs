use std::fmt::Display;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::http::{HeaderMap, StatusCode};
use bytes::Bytes;
use domain::{Limits, Object};
use engine::bundle::Bundle;
use engine::input::holds_more_values;
use engine::prepare::{PrepareError, Prepared};
use engine::protocol::{LimitField, Protocol, StreamEvent, Upstream};
use futures::{Stream, StreamExt as _};
use reqwest::redirect::Policy;
use reqwest::{RequestBuilder, Response};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::time::timeout;
use url::Url;

use super::credentials::ProviderKeys;
use super::route::CoolDowns;
use crate::platform::settings::ProviderSettings;
use crate::platform::{Error, Result};

/// For how many time-outs a stream may bring nothing but comments, as some do while a model thinks.
const MOST_IDLE_TIMEOUTS: usize = 10;
/// Or those of a burst would keep their buffers long after it.
const MOST_IDLE_CONNECTIONS: usize = 256;

pub(crate) struct Provider {
    pub name: String,
    pub protocol: Protocol,
    pub label: Option<String>,
    pub(super) failover: Vec<String>,
    pub(super) cool_downs: CoolDowns,
    client: reqwest::Client,
    /// What the routes are added to.
    base: Url,
    endpoint: Url,
    credentials: ProviderKeys,
    limit_field: Option<LimitField>,
    stream_usage: bool,
    timeout: Duration,
    answer_bytes: usize,
    answer_values: usize,
}

impl Provider {
    pub fn new(name: &str, settings: &ProviderSettings, limits: &Limits) -> anyhow::Result<Self> {
        let (credentials, headers) = ProviderKeys::new(settings)?;
        // A redirect would carry the prompt to an address that the settings never named.
        let client = reqwest::Client::builder()
            .redirect(Policy::none())
            .default_headers(headers)
            .pool_max_idle_per_host(MOST_IDLE_CONNECTIONS);
        let base = base_url(settings)?;
        Ok(Self {
            name: name.to_owned(),
            protocol: settings.kind,
            label: settings.label.clone(),
            failover: settings.failover.clone(),
            cool_downs: CoolDowns::new(settings.cool_down.0),
            client: client.connect_timeout(settings.connect_timeout.0).build()?,
            endpoint: below(&base, settings.kind.spec().route),
            base,
            credentials,
            limit_field: settings.limit_field(),
            stream_usage: settings.stream_usage,
            timeout: settings.timeout.0,
            answer_bytes: limits.answer_bytes,
            answer_values: limits.bulk_json_values(),
        })
    }

    /// The request as this provider takes it. `options` are in the protocol `from`.
    pub fn upstream(
        &self,
        bundle: &Bundle,
        prepared: &Prepared<'_>,
        options: Object,
        from: Protocol,
    ) -> Result<Upstream> {
        let mut upstream = Upstream::new(bundle, prepared, options, from, self.protocol)?;
        if upstream.messages.is_empty() {
            return Err(PrepareError::NoMessage.into());
        }
        self.limit_field.into_iter().for_each(|field| upstream.name_limit(field));
        if !self.stream_usage {
            upstream.options.shift_remove("stream_options");
        }
        Ok(upstream)
    }

    /// Makes one call and never retries: the callers' SDKs already do. Dropping the future or
    /// the response closes the connection, which is how a provider learns to stop.
    pub async fn send(&self, body: Bytes, headers: HeaderMap) -> Result<Response> {
        let response =
            self.call(self.client.post(self.endpoint.clone()).body(body), headers).await?;
        match response.status() {
            status if status.is_redirection() => {
                Err(self.garbled(format!("it is a redirect ({status}); check `base-url`")))
            }
            _ => Ok(response),
        }
    }

    /// Asks for the list of models, which takes the same key as a call and costs nothing.
    pub async fn list_models(&self) -> Result<Response> {
        self.call(self.client.get(below(&self.base, "models")), HeaderMap::new()).await
    }

    /// None unless the provider counts tokens, and does so now.
    pub async fn count_tokens(&self, request: &Upstream, headers: HeaderMap) -> Option<u64> {
        let url = below(&self.base, self.protocol.spec().count_route?);
        let body = request.to_json();
        let response = self.call(self.client.post(url).body(body), headers).await.ok()?;
        let counted: Value = serde_json::from_str(&self.read_whole(response).await.ok()?).ok()?;
        counted["input_tokens"].as_u64()
    }

    async fn call(&self, request: RequestBuilder, mut headers: HeaderMap) -> Result<Response> {
        self.credentials.add_fresh_key(&mut headers).await.map_err(|why| {
            let message = format!("the key cannot be read (providers.{}.api-key-file)", self.name);
            Error::new(StatusCode::BAD_GATEWAY, "PROVIDER_UNREACHABLE", message).because(why)
        })?;
        self.in_time(request.headers(headers).send()).await?.map_err(|error| self.failed(error))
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
        Ok(self.credentials.hide(text, !response.status().is_success()))
    }

    /// The events that carry data. The time-out is for each silence, so a long answer may run on.
    pub fn events(self: Arc<Self>, response: Response) -> impl Stream<Item = Result<StreamEvent>> {
        // Bytes since the last event: the parser would buffer an endless one for ever.
        let pending = Arc::new(AtomicUsize::new(0));
        let (counter, limit) = (pending.clone(), self.answer_bytes);
        let within_limit = move |chunk: &reqwest::Result<Bytes>| {
            let size = chunk.as_ref().map_or(0, Bytes::len);
            std::future::ready(counter.fetch_add(size, Ordering::Relaxed) + size <= limit)
        };
        async_stream::try_stream! {
            let mut parser = std::pin::pin!(SseByteStream::new(response.bytes_stream().take_while(within_limit)));
            let (mut heard, mut timeouts) = (0, 0);
            loop {
                let Ok(next) = timeout(self.timeout, parser.next()).await else {
                    let before = std::mem::replace(&mut heard, pending.load(Ordering::Relaxed));
                    timeouts += 1;
                    if heard == before || timeouts == MOST_IDLE_TIMEOUTS {
                        Err(self.too_slow())?;
                    }
                    continue;
                };
                let Some(event) = next else { break };
                (heard, timeouts) = (0, 0);
                let event = event.map_err(|_| self.broke_off())?;
                pending.store(0, Ordering::Relaxed);
                if let Some(data) = event.data.filter(|data| !data.is_empty()) {
                    self.check_values(&data)?;
                    yield StreamEvent { name: event.event, data: self.credentials.hide(data, false) };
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

fn base_url(settings: &ProviderSettings) -> anyhow::Result<Url> {
    let spec = settings.kind.spec();
    let mut url = settings.base_url.clone().map_or_else(|| spec.vendor_url.parse(), Ok)?;
    // Anthropic's SDKs leave `/v1` out of a base URL and OpenAI's put it in, so people write both.
    let (path, prefix) = (url.path().trim_end_matches('/'), spec.route_prefix);
    url.set_path(&format!("{}{prefix}/", path.strip_suffix(prefix).unwrap_or(path)));
    for (name, value) in &settings.query {
        url.query_pairs_mut().append_pair(name, value);
    }
    Ok(url)
}

/// Unlike `Url::join`, this keeps the query.
fn below(base: &Url, route: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}{route}", base.path()));
    url
}
