use domain::webhook::Delivery;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Webhooks, sender};
use crate::platform::{Error, Result};
use crate::shared::EndpointSummary;
use crate::store::{self, DeliveryQuery};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct DeliveryPage {
    pub deliveries: Vec<Delivery>,
    /// None on the last page.
    pub next: Option<i64>,
}

impl Webhooks {
    pub fn webhook_endpoints(&self) -> Vec<EndpointSummary> {
        self.outbox.endpoints.0.values().map(|endpoint| endpoint.summary.clone()).collect()
    }

    pub async fn deliveries(&self, asked: &DeliveryQuery) -> Result<DeliveryPage> {
        let mut tx = self.database.read().await?;
        let (deliveries, next) = store::deliveries::page(&mut tx, asked).await?;
        Ok(DeliveryPage { deliveries, next })
    }

    /// Keeps the id, so that a receiver which did get it can tell.
    pub async fn send_again(&self, id: &str) -> Result<Delivery> {
        let mut tx = self.database.write(sender::LOCK).await?;
        let unknown = || Error::not_found("UNKNOWN_DELIVERY", "no delivery in the log has this id");
        let mut delivery = store::deliveries::get(&mut tx, id).await?.ok_or_else(unknown)?;
        if !self.outbox.endpoints.0.contains_key(&delivery.endpoint) {
            let fault = format!("the settings no longer name the endpoint {}", delivery.endpoint);
            return Err(Error::unprocessable("UNKNOWN_ENDPOINT", fault));
        }
        delivery.send_again(self.clock.now());
        store::deliveries::put(&mut tx, &delivery).await?;
        tx.commit().await.map(|()| delivery)
    }
}
