//! Empties the outbox. Each endpoint has a lease of its own, so a slow one holds up no other.

use std::sync::Arc;
use std::time::Duration;

use domain::webhook::{Delivery, DeliveryAttempt, DeliveryStatus};

use super::Webhooks;
use crate::platform::{Error, Result};
use crate::store::{self, Lease};

/// How much longer than one attempt a lease lasts.
const LEASE_MARGIN: Duration = Duration::from_secs(30);
/// Orders the sender's writes and "send again".
pub(super) const LOCK: &str = "deliveries";

impl Webhooks {
    /// One round: starts a sender for each endpoint with a delivery due, unless one is running.
    pub(crate) async fn start_senders(self: &Arc<Self>) -> Result<()> {
        let now = self.clock.now();
        let due = store::deliveries::endpoints_due(&mut self.database.read().await?, now).await?;
        let mut senders = self.senders.lock();
        senders.retain(|_, sender| !sender.is_finished());
        for name in due {
            let webhooks = self.clone();
            senders.entry(name.clone()).or_insert_with(|| {
                self.runner.spawn_until_stop(async move {
                    drop(webhooks.send_due(&name).await.inspect_err(Error::log));
                })
            });
        }
        Ok(())
    }

    async fn send_due(&self, name: &str) -> Result<()> {
        let endpoint = self.outbox.endpoints.0.get(name);
        let span = endpoint.map_or(Duration::ZERO, |endpoint| endpoint.timeout) + LEASE_MARGIN;
        let Some(lease) =
            self.database.lease(&self.clock, &format!("webhook:{name}"), span).await?
        else {
            return Ok(());
        };
        while let Some(delivery) = self.next_due(name).await? {
            let at = self.clock.now();
            let (attempt, retry_after) = match endpoint {
                Some(endpoint) => endpoint.send(&delivery, at).await,
                // Retried like any failure, since a node with newer settings may know it.
                None => {
                    let error = Some("the settings no longer name this endpoint".to_owned());
                    (DeliveryAttempt { at, http_status: None, error }, None)
                }
            };
            if !self.record_attempt(&lease, &delivery.id, attempt, retry_after).await? {
                break;
            }
        }
        lease.give_up().await
    }

    async fn next_due(&self, name: &str) -> Result<Option<Delivery>> {
        store::deliveries::next_due(&mut self.database.read().await?, name, self.clock.now()).await
    }

    /// False when another node has taken the endpoint over.
    async fn record_attempt(
        &self,
        lease: &Lease,
        id: &str,
        attempt: DeliveryAttempt,
        retry_after: Option<Duration>,
    ) -> Result<bool> {
        let mut tx = self.database.write(LOCK).await?;
        if !lease.renew(&mut tx).await? {
            return Ok(false);
        }
        if let Some(mut delivery) = store::deliveries::get(&mut tx, id).await? {
            delivery.record(attempt, retry_after);
            if delivery.status == DeliveryStatus::Failed {
                tracing::warn!("gave up on the webhook {id} to {}", delivery.endpoint);
            }
            store::deliveries::put(&mut tx, &delivery).await?;
            store::deliveries::trim(&mut tx, &delivery.endpoint).await?;
        }
        tx.commit().await.map(|()| true)
    }
}
