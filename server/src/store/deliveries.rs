//! The outbox, which is also the delivery log.

use domain::Timestamp;
use domain::webhook::{Delivery, DeliveryStatus};
use engine::input::blank_as_none;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::Tx;
use super::query::{sql, to_private_body};
use crate::platform::Result;

/// How many finished deliveries are kept for each endpoint.
const LOG_LENGTH: usize = 1000;

pub async fn put(tx: &mut Tx, delivery: &Delivery) -> Result<()> {
    sql("INSERT INTO deliveries (delivery_id, endpoint, status, due_at, body)
         VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (delivery_id) DO UPDATE SET status = $3, due_at = $4, body = $5")
    .with((delivery.id.as_str(), delivery.endpoint.as_str(), delivery.status.to_string()))
    .with((delivery.next_attempt_at, to_private_body(delivery)?))
    .run(tx)
    .await
}

pub async fn get(tx: &mut Tx, id: &str) -> Result<Option<Delivery>> {
    sql("SELECT body FROM deliveries WHERE delivery_id = $1").bind(id).body(tx).await
}

pub async fn endpoints_due(tx: &mut Tx, now: Timestamp) -> Result<Vec<String>> {
    let query = sql("SELECT DISTINCT endpoint FROM deliveries WHERE due_at <= $1").bind(now);
    query.column(tx).await
}

pub async fn next_due(tx: &mut Tx, endpoint: &str, now: Timestamp) -> Result<Option<Delivery>> {
    let query = sql("SELECT body FROM deliveries WHERE endpoint = $1 AND due_at <= $2
         ORDER BY due_at, id LIMIT 1");
    query.with((endpoint, now)).body(tx).await
}

pub async fn page(tx: &mut Tx, asked: &DeliveryQuery) -> Result<(Vec<Delivery>, Option<i64>)> {
    let query = sql("SELECT id, body FROM deliveries WHERE TRUE")
        .and("endpoint =", asked.endpoint.as_deref().filter(|name| !name.is_empty()))
        .and("status =", asked.status.map(|status| status.to_string()));
    query.page(tx, asked.before, asked.size).await
}

pub async fn trim(tx: &mut Tx, endpoint: &str) -> Result<()> {
    let query = sql("DELETE FROM deliveries WHERE endpoint = $1 AND due_at IS NULL AND id <= (
             SELECT id FROM deliveries WHERE endpoint = $1 AND due_at IS NULL
             ORDER BY id DESC LIMIT 1 OFFSET $2)");
    query.with((endpoint, LOG_LENGTH)).run(tx).await
}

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
