//! Empties the outbox. Each endpoint has a lease of its own, so a slow one holds up no other.

use std::collections::BTreeMap;
use std::time::Duration;

use domain::webhook::{Attempt, Delivery, DeliveryStatus};
use tokio_util::task::AbortOnDropHandle;

use super::store;
use crate::store::Lease;
use crate::{Result, Services};

const POLL_INTERVAL: Duration = Duration::from_millis(500);
/// How much longer than one attempt a lease lasts.
const LEASE_MARGIN: Duration = Duration::from_secs(30);
/// Orders the sender's writes and "send again".
pub(super) const LOCK: &str = "deliveries";

impl Services {
    pub(crate) async fn keep_sending_webhooks(self) {
        if self.webhooks.0.is_empty() {
            return;
        }
        let mut senders: BTreeMap<String, AbortOnDropHandle<()>> = BTreeMap::new();
        loop {
            tokio::time::sleep(POLL_INTERVAL).await;
            senders.retain(|_, sender| !sender.is_finished());
            // The snapshot's poll already reports a database that is away.
            for name in self.endpoints_due().await.unwrap_or_default() {
                senders.entry(name.clone()).or_insert_with(|| {
                    AbortOnDropHandle::new(self.tasks.spawn(self.clone().take_turn(name)))
                });
            }
        }
    }

    async fn endpoints_due(&self) -> Result<Vec<String>> {
        store::endpoints_due(&mut self.database.read().await?, self.now()).await
    }

    async fn take_turn(self, name: String) {
        if let Err(error) = self.send_due(&name).await {
            error.log();
        }
    }

    async fn send_due(&self, name: &str) -> Result<()> {
        let endpoint = self.webhooks.0.get(name);
        let span = endpoint.map_or(Duration::ZERO, |endpoint| endpoint.timeout) + LEASE_MARGIN;
        let Some(lease) = self.lease(&format!("webhook:{name}"), span).await? else {
            return Ok(());
        };
        while let Some(delivery) = self.next_due(name).await? {
            let at = self.now();
            let (attempt, retry_after) = match endpoint {
                Some(endpoint) => endpoint.send(&delivery, at).await,
                // Retried like any failure, since a node with newer settings may know it.
                None => {
                    let error = Some("the settings no longer name this endpoint".to_owned());
                    (Attempt { at, http_status: None, error }, None)
                }
            };
            if !self.record_attempt(&lease, &delivery.id, attempt, retry_after).await? {
                break;
            }
        }
        lease.give_up().await
    }

    async fn next_due(&self, name: &str) -> Result<Option<Delivery>> {
        store::next_due(&mut self.database.read().await?, name, self.now()).await
    }

    /// False when another node has taken the endpoint over.
    async fn record_attempt(
        &self,
        lease: &Lease,
        id: &str,
        attempt: Attempt,
        retry_after: Option<Duration>,
    ) -> Result<bool> {
        let mut tx = self.database.write(LOCK).await?;
        if !lease.renew(&mut tx).await? {
            return Ok(false);
        }
        if let Some(mut delivery) = store::get(&mut tx, id).await? {
            delivery.record(attempt, retry_after);
            if delivery.status == DeliveryStatus::Failed {
                tracing::warn!("gave up on the webhook {id} to {}", delivery.endpoint);
            }
            store::put(&mut tx, &delivery).await?;
            store::trim(&mut tx, &delivery.endpoint).await?;
        }
        tx.commit().await.map(|()| true)
    }
}
