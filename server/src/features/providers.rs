//! The providers as an admin sees them, and a test of the way to one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use engine::protocol::Protocol;
use engine::text::excerpt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::platform::settings::{ProviderSettings, without_secrets};
use crate::platform::{Error, Result, Settings};
use crate::shared::{Provider, Providers};

/// Someone is waiting, and a provider's own time-out allows for a long answer.
const PATIENCE: Duration = Duration::from_secs(15);
/// Someone is typing.
const LIST_PATIENCE: Duration = Duration::from_secs(3);
const MOST_MODELS: usize = 500;
const NO_KEY: &str = "a variable that `api-key-env` or `headers-env` names held no usable key when this node started";

#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ProviderSummary {
    pub name: String,
    pub kind: Protocol,
    /// Without its secrets. None means the vendor's own.
    pub base_url: Option<String>,
    pub label: Option<String>,
    pub has_key: bool,
    /// Why this node cannot use it.
    pub fault: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum ConnectionOutcome {
    Connected,
    /// Something answers, though not with a list of models. Calls may work all the same.
    Unconfirmed,
    KeyRefused,
    Failed,
}

/// It never quotes an error's body, in which providers repeat the key.
#[derive(Debug, Clone, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ConnectionTest {
    pub outcome: ConnectionOutcome,
    pub detail: String,
    pub models: Vec<String>,
    pub elapsed_ms: u128,
}

#[derive(Deserialize)]
struct ModelList {
    data: Vec<Model>,
}

#[derive(Deserialize)]
struct Model {
    id: String,
}

pub struct Connections {
    pub(crate) settings: Arc<Settings>,
    pub(crate) providers: Arc<Providers>,
}

impl Connections {
    pub fn provider_summaries(&self) -> Vec<ProviderSummary> {
        let summary = |(name, each): (&String, &ProviderSettings)| {
            let is_usable = self.providers.named(name).is_some();
            ProviderSummary {
                name: name.clone(),
                kind: each.kind,
                base_url: each.base_url.as_ref().map(|url| without_secrets(url.as_str())),
                label: each.label.clone(),
                has_key: is_usable
                    && (each.api_key_env.is_some()
                        || each.api_key_file.is_some()
                        || !each.headers_env.is_empty()),
                fault: (!is_usable).then_some(NO_KEY),
            }
        };
        self.settings.providers.iter().map(summary).collect()
    }

    /// As a prompt names them. A provider that lists none, or not in time, is left out.
    pub async fn models(&self) -> Vec<String> {
        let of = async |name: &String| {
            let test =
                tokio::time::timeout(LIST_PATIENCE, self.test_provider(name)).await.ok()?.ok()?;
            Some(test.models.iter().map(|id| format!("{name}/{id}")).collect::<Vec<_>>())
        };
        let lists = futures::future::join_all(self.settings.providers.keys().map(of)).await;
        lists.into_iter().flatten().flatten().collect()
    }

    /// A test that fails is an answer, and no error.
    pub async fn test_provider(&self, name: &str) -> Result<ConnectionTest> {
        if !self.settings.providers.contains_key(name) {
            let message = format!("the settings name no provider {:?}", excerpt(name, 60));
            return Err(Error::not_found("UNKNOWN_PROVIDER", message));
        }
        let Some(provider) = self.providers.named(name) else {
            return Ok(ConnectionTest::new(ConnectionOutcome::Failed, NO_KEY));
        };
        let started = Instant::now();
        let test = match tokio::time::timeout(PATIENCE, ask(provider)).await {
            Ok(Ok(test)) => test,
            Ok(Err(error)) => {
                error.log();
                ConnectionTest::new(ConnectionOutcome::Failed, error.message)
            }
            Err(_) => {
                ConnectionTest::new(ConnectionOutcome::Failed, format!("no answer in {PATIENCE:?}"))
            }
        };
        Ok(ConnectionTest { elapsed_ms: started.elapsed().as_millis(), ..test })
    }
}

impl ConnectionTest {
    fn new(outcome: ConnectionOutcome, detail: impl Into<String>) -> Self {
        Self { outcome, detail: detail.into(), models: Vec::new(), elapsed_ms: 0 }
    }
}

async fn ask(provider: &Provider) -> Result<ConnectionTest> {
    let response = provider.list_models().await?;
    let status = response.status();
    if status.is_success()
        && let Ok(ModelList { data }) = serde_json::from_str(&provider.read_whole(response).await?)
    {
        let models = data.iter().take(MOST_MODELS).map(|model| excerpt(&model.id, 200)).collect();
        let test = ConnectionTest::new(
            ConnectionOutcome::Connected,
            "it answered with its list of models",
        );
        return Ok(ConnectionTest { models, ..test });
    }
    let (outcome, advice) = match status {
        StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN => (
            ConnectionOutcome::KeyRefused,
            "check the key in the variable that `api-key-env` names",
        ),
        _ if status.is_redirection() => {
            (ConnectionOutcome::Failed, "no redirect is followed, so check `base-url`")
        }
        _ if status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS => {
            (ConnectionOutcome::Failed, "it may be down or busy")
        }
        _ => (
            ConnectionOutcome::Unconfirmed,
            "either it does not list its models, or `base-url` is wrong",
        ),
    };
    Ok(ConnectionTest::new(outcome, format!("it answered {status} and listed no models: {advice}")))
}
