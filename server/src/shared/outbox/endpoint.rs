//! The addresses that the settings name, and one attempt to reach one.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context as _, bail, ensure};
use domain::Timestamp;
use domain::webhook::{Delivery, DeliveryAttempt, Format, SigningSecret, WebhookKind};
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use reqwest::redirect::Policy;
use schemars::JsonSchema;
use serde::Serialize;
use url::Url;

use crate::platform::settings::WebhookSettings;
use crate::platform::{Error, Result, Settings};

pub(crate) struct Endpoints(pub BTreeMap<String, Endpoint>);

pub(crate) struct Endpoint {
    pub summary: EndpointSummary,
    pub timeout: Duration,
    url: Url,
    secret: Option<SigningSecret>,
    client: reqwest::Client,
}

/// What may be shown of an endpoint. Its path may be a secret.
#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct EndpointSummary {
    pub name: String,
    pub origin: String,
    pub format: Format,
    pub signed: bool,
    /// None means every event.
    pub events: Option<Vec<WebhookKind>>,
}

impl Endpoints {
    /// A fault stops the start: a webhook that is silently off would be missed only in an alarm.
    pub fn new(settings: &Settings) -> Result<Self> {
        let open = |(name, each): (&String, &WebhookSettings)| match Endpoint::new(name, each) {
            Ok(endpoint) => Ok((name.clone(), endpoint)),
            Err(fault) => Err(Error::invalid(format!("webhooks.{name}: {fault:#}"))),
        };
        settings.webhooks.iter().map(open).collect::<Result<_>>().map(Self)
    }
}

impl Endpoint {
    fn new(name: &str, settings: &WebhookSettings) -> anyhow::Result<Self> {
        let unset = |variable: &str| format!("{variable} is not set");
        let url: Url = match (&settings.url, &settings.url_env) {
            (Some(url), None) => url.clone(),
            (None, Some(variable)) => {
                let text = settings.variables.url.as_ref().with_context(|| unset(variable))?;
                text.parse().with_context(|| format!("{variable} holds no address"))?
            }
            _ => bail!("give either `url` or `url-env`"),
        };
        ensure!(
            matches!(url.scheme(), "http" | "https"),
            "the address must start with http:// or https://"
        );
        let secret = match &settings.secret_env {
            Some(variable) => {
                let text = settings.variables.secret.as_ref().with_context(|| unset(variable))?;
                Some(text.parse::<SigningSecret>().with_context(|| variable.clone())?)
            }
            None if settings.format == Format::Slack => None,
            None => bail!("`secret-env` must name the variable that holds the signing secret"),
        };
        ensure!(
            settings.events.as_ref().is_none_or(|events| !events.is_empty()),
            "`events` is empty; leave it out to get every event"
        );
        let timeout = settings.timeout.0;
        ensure!(
            !timeout.is_zero() && timeout <= Duration::from_mins(1),
            "`timeout` must be above zero and at most 60s"
        );
        // A redirect would lead to an address that the settings never named.
        let client = reqwest::Client::builder().redirect(Policy::none()).timeout(timeout);
        let client = client.user_agent(concat!("promptgate/", env!("CARGO_PKG_VERSION")));
        let summary = EndpointSummary {
            name: name.to_owned(),
            origin: url.origin().ascii_serialization(),
            format: settings.format,
            signed: secret.is_some(),
            events: settings.events.clone(),
        };
        Ok(Self { summary, timeout, url, secret, client: client.build()? })
    }

    pub fn wants(&self, kind: WebhookKind) -> bool {
        self.summary.events.as_ref().is_none_or(|events| events.contains(&kind))
    }

    /// Also returns the wait that the receiver asks for. Its answer's body is never read.
    pub async fn send(
        &self,
        delivery: &Delivery,
        at: Timestamp,
    ) -> (DeliveryAttempt, Option<Duration>) {
        let seconds = at.micros() / 1_000_000;
        let mut request = self
            .client
            .post(self.url.clone())
            .header(CONTENT_TYPE, "application/json")
            .header("webhook-id", &delivery.id)
            .header("webhook-timestamp", seconds);
        if let Some(secret) = &self.secret {
            let signature = secret.sign(&delivery.id, seconds, &delivery.payload);
            request = request.header("webhook-signature", signature);
        }
        match request.body(delivery.payload.clone()).send().await {
            Ok(answer) => {
                let asked = answer.headers().get(RETRY_AFTER);
                let asked = asked.and_then(|value| value.to_str().ok()?.parse().ok());
                let http_status = Some(answer.status().as_u16());
                (DeliveryAttempt { at, http_status, error: None }, asked.map(Duration::from_secs))
            }
            Err(error) => {
                (DeliveryAttempt { at, http_status: None, error: Some(self.cause(error)) }, None)
            }
        }
    }

    fn cause(&self, error: reqwest::Error) -> String {
        if error.is_timeout() {
            return format!("no answer within {}", humantime::format_duration(self.timeout));
        }
        anyhow::Error::from(error.without_url()).root_cause().to_string()
    }
}
