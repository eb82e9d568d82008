use domain::input::blank_as_none;
use domain::webhook::{Delivery, DeliveryStatus, Event, Notice};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{EndpointSummary, sender, store};
use crate::release::VersionQuery;
use crate::store::Tx;
use crate::{Error, Result, Services};

const DEFAULT_PAGE: usize = 50;
const LARGEST_PAGE: usize = 200;

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct DeliveryQuery {
    pub endpoint: Option<String>,
    #[serde(deserialize_with = "blank_as_none")]
    pub status: Option<DeliveryStatus>,
    /// The `next` of the page before.
    pub before: Option<i64>,
    pub size: Option<usize>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeliveryPage {
    pub deliveries: Vec<Delivery>,
    /// None on the last page.
    pub next: Option<i64>,
}

impl Services {
    /// Queues a notice for each endpoint that wants it. It is sent only if `tx` commits.
    ///
    /// It takes no lock, so it may be called anywhere in a writing transaction.
    pub(crate) async fn notify(&self, tx: &mut Tx, notice: &Notice) -> Result<()> {
        let (now, url) = (self.now(), self.page_for(notice));
        for (name, endpoint) in &self.webhooks.0 {
            if !endpoint.wants(notice.kind()) {
                continue;
            }
            let delivery = Delivery {
                id: format!("msg_{}", uuid::Uuid::new_v4().simple()),
                endpoint: name.clone(),
                event: notice.kind(),
                prompt_key: notice.prompt_key.clone(),
                summary: notice.summary(),
                payload: notice.body(endpoint.summary.format, now, url.as_deref()).to_string(),
                queued_at: now,
                status: DeliveryStatus::Pending,
                next_attempt_at: Some(now),
                failures: 0,
                attempts: Vec::new(),
            };
            store::put(tx, &delivery).await?;
        }
        Ok(())
    }

    pub(crate) async fn notify_each(
        &self,
        tx: &mut Tx,
        notices: impl IntoIterator<Item = Notice>,
    ) -> Result<()> {
        for notice in notices {
            self.notify(tx, &notice).await?;
        }
        Ok(())
    }

    /// None unless the settings say where people reach the console.
    fn page_for(&self, notice: &Notice) -> Option<String> {
        self.settings.public_url.as_ref()?;
        let path = match &notice.event {
            Event::ApprovalWanted { .. } | Event::ApprovalDecided { .. } => "/approvals".to_owned(),
            Event::EvaluationFailed { evaluation_id, .. } => {
                format!("/evaluations/{evaluation_id}")
            }
            Event::InspectionFailed { package_ids, .. } => {
                format!("/inspector/packages/{}", package_ids.first()?)
            }
            _ => {
                let release = VersionQuery {
                    registry_scope: notice.registry_scope.clone().unwrap_or_default(),
                    prompt_key: notice.prompt_key.clone(),
                    prompt_version: notice.prompt_version.clone()?,
                };
                format!("/releases/detail?{}", serde_urlencoded::to_string(release).ok()?)
            }
        };
        Some(self.settings.console_url(self.settings.listen) + &path)
    }

    pub fn webhook_endpoints(&self) -> Vec<EndpointSummary> {
        self.webhooks.0.values().map(|endpoint| endpoint.summary.clone()).collect()
    }

    pub async fn deliveries(&self, asked: &DeliveryQuery) -> Result<DeliveryPage> {
        let size = asked.size.unwrap_or(DEFAULT_PAGE).clamp(1, LARGEST_PAGE);
        let endpoint = asked.endpoint.clone().filter(|name| !name.is_empty());
        let asked = DeliveryQuery { endpoint, ..asked.clone() };
        let mut rows = store::page(&mut self.database.read().await?, &asked, size + 1).await?;
        let next = (rows.len() > size).then(|| rows[size - 1].0);
        rows.truncate(size);
        Ok(DeliveryPage { deliveries: rows.into_iter().map(|(_, row)| row).collect(), next })
    }

    /// Keeps the id, so that a receiver which did get it can tell.
    pub async fn send_again(&self, id: &str) -> Result<Delivery> {
        let mut tx = self.database.write(sender::LOCK).await?;
        let unknown = || Error::not_found("UNKNOWN_DELIVERY", "no delivery in the log has this id");
        let mut delivery = store::get(&mut tx, id).await?.ok_or_else(unknown)?;
        if !self.webhooks.0.contains_key(&delivery.endpoint) {
            let fault = format!("the settings no longer name the endpoint {}", delivery.endpoint);
            return Err(Error::unprocessable("UNKNOWN_ENDPOINT", fault));
        }
        delivery.send_again(self.now());
        store::put(&mut tx, &delivery).await?;
        tx.commit().await.map(|()| delivery)
    }
}
