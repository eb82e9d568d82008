//! A notification is queued in the transaction of the change that it tells of, and sent afterwards.

mod endpoint;

use std::sync::Arc;

use domain::release::VersionQuery;
use domain::webhook::{Delivery, DeliveryStatus, Notification, WebhookEvent};

use crate::platform::{Clock, Result, Settings};
use crate::store::{self, Tx};

pub use endpoint::EndpointSummary;
pub(crate) use endpoint::Endpoints;

pub struct Outbox {
    pub(crate) settings: Arc<Settings>,
    pub(crate) clock: Clock,
    pub(crate) endpoints: Arc<Endpoints>,
}

impl Outbox {
    /// Queues a notification for each endpoint that wants it. It is sent only if `tx` commits.
    ///
    /// It takes no lock, so it may be called anywhere in a writing transaction.
    pub(crate) async fn notify(&self, tx: &mut Tx, notice: &Notification) -> Result<()> {
        let (now, url) = (self.clock.now(), self.page_for(notice));
        for (name, endpoint) in &self.endpoints.0 {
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
            store::deliveries::put(tx, &delivery).await?;
        }
        Ok(())
    }

    pub(crate) async fn notify_each(
        &self,
        tx: &mut Tx,
        notices: impl IntoIterator<Item = Notification>,
    ) -> Result<()> {
        for notice in notices {
            self.notify(tx, &notice).await?;
        }
        Ok(())
    }

    /// None unless the settings say where people reach the console.
    fn page_for(&self, notice: &Notification) -> Option<String> {
        self.settings.public_url.as_ref()?;
        let path = match &notice.event {
            WebhookEvent::ApprovalWanted { .. } | WebhookEvent::ApprovalDecided { .. } => {
                "/approvals".to_owned()
            }
            WebhookEvent::EvaluationFailed { evaluation_id, .. } => {
                format!("/evaluations/{evaluation_id}")
            }
            WebhookEvent::QualityRegression { .. } | WebhookEvent::QualityFell { .. } => {
                format!(
                    "/quality?{}",
                    serde_urlencoded::to_string([("promptKey", &notice.prompt_key)]).ok()?
                )
            }
            WebhookEvent::InspectionFailed { package_ids, .. } => {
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
}
