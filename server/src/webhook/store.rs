//! The outbox, which is also the delivery log.

use domain::Timestamp;
use domain::webhook::Delivery;

use super::DeliveryQuery;
use crate::Result;
use crate::store::{Tx, from_body, sql, to_body};

/// How many finished deliveries are kept for each endpoint.
const LOG_LENGTH: usize = 1000;

pub async fn put(tx: &mut Tx, delivery: &Delivery) -> Result<()> {
    sql("INSERT INTO deliveries (delivery_id, endpoint, status, due_at, body)
         VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (delivery_id) DO UPDATE SET status = $3, due_at = $4, body = $5")
    .bind(delivery.id.as_str())
    .bind(delivery.endpoint.as_str())
    .bind(delivery.status.to_string())
    .bind(delivery.next_attempt_at)
    .bind(to_body(delivery)?)
    .execute(tx)
    .await
    .map(drop)
}

pub async fn get(tx: &mut Tx, id: &str) -> Result<Option<Delivery>> {
    sql("SELECT body FROM deliveries WHERE delivery_id = $1").bind(id).body(tx).await
}

pub async fn endpoints_due(tx: &mut Tx, now: Timestamp) -> Result<Vec<String>> {
    let query = sql("SELECT DISTINCT endpoint FROM deliveries WHERE due_at <= $1").bind(now);
    Ok(query.all::<(String,)>(tx).await?.into_iter().map(|(name,)| name).collect())
}

pub async fn next_due(tx: &mut Tx, endpoint: &str, now: Timestamp) -> Result<Option<Delivery>> {
    let query = sql("SELECT body FROM deliveries WHERE endpoint = $1 AND due_at <= $2
         ORDER BY due_at, id LIMIT 1");
    query.bind(endpoint).bind(now).body(tx).await
}

/// Newest first, each with its row's id.
pub async fn page(tx: &mut Tx, asked: &DeliveryQuery, size: usize) -> Result<Vec<(i64, Delivery)>> {
    let rows: Vec<(i64, String)> = sql("SELECT id, body FROM deliveries WHERE")
        .push(" id <", asked.before.unwrap_or(i64::MAX))
        .and("endpoint =", asked.endpoint.as_deref())
        .and("status =", asked.status.map(|status| status.to_string()))
        .push(" ORDER BY id DESC LIMIT", size)
        .all(tx)
        .await?;
    rows.into_iter().map(|(id, body)| Ok((id, from_body(&body)?))).collect()
}

pub async fn trim(tx: &mut Tx, endpoint: &str) -> Result<()> {
    let query = sql("DELETE FROM deliveries WHERE endpoint = $1 AND due_at IS NULL AND id <= (
             SELECT id FROM deliveries WHERE endpoint = $1 AND due_at IS NULL
             ORDER BY id DESC LIMIT 1 OFFSET $2)");
    query.bind(endpoint).bind(LOG_LENGTH).execute(tx).await.map(drop)
}
