use domain::access::Reach;
use domain::release::{ShipRequest, Shipment, VersionQuery};
use domain::{PromptKey, Timestamp};

use super::database::Tx;
use super::query::{sql, to_private_body};
use crate::platform::Result;

/// With the number of the save that it was read at.
pub async fn get(tx: &mut Tx, release: &VersionQuery) -> Result<Option<(i64, Shipment)>> {
    let query = sql(
        "SELECT turn, body FROM shipments WHERE prompt_key = $1 AND scope = $2 AND version = $3",
    );
    let query = query.with((&release.prompt_key, &release.registry_scope, &release.prompt_version));
    let row: Option<(i64, String)> = query.optional(tx).await?;
    row.map(|(turn, body)| Ok((turn, tx.body(&body)?))).transpose()
}

pub async fn running(tx: &mut Tx) -> Result<Vec<(i64, Shipment)>> {
    let query = sql("SELECT turn, body FROM shipments WHERE running ORDER BY started_at");
    let rows: Vec<(i64, String)> = query.all(tx).await?;
    rows.iter().map(|(turn, body)| Ok((*turn, tx.body(body)?))).collect()
}

/// Newest first, at most 100.
pub async fn latest(
    tx: &mut Tx,
    key: Option<&PromptKey>,
    since: Option<Timestamp>,
    reach: &Reach,
) -> Result<Vec<Shipment>> {
    let query = sql("SELECT body FROM shipments WHERE TRUE")
        .and("prompt_key =", key)
        .and("started_at >=", since);
    query.within(reach).then(" ORDER BY started_at DESC LIMIT 100").bodies(tx).await
}

/// Saves it as the turn after `read`, unless another has saved since. A first one was read at 0.
pub async fn put(tx: &mut Tx, read: i64, shipment: &Shipment) -> Result<bool> {
    let ShipRequest { prompt_key, registry_scope, prompt_version, .. } = &shipment.request;
    let upsert =
        sql("INSERT INTO shipments (prompt_key, scope, version, running, started_at, turn, body)
         VALUES ($1, $2, $3, $4, $5, $6, $7)
         ON CONFLICT (prompt_key, scope, version) DO UPDATE
         SET running = $4, started_at = $5, turn = $6, body = $7 WHERE shipments.turn < $6");
    let upsert = upsert.with((prompt_key, registry_scope, prompt_version, shipment.is_running()));
    Ok(upsert.with((shipment.started_at, read + 1, to_private_body(shipment)?)).execute(tx).await?
        == 1)
}
