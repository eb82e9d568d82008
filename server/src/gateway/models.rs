use engine::protocol::MODEL_PREFIX;
use serde_json::{Value, json};

use super::select::Gateway;
use crate::platform::http::{Caller, Json, Service};

/// The prompts that this token can call, with the fields that either vendor's SDK expects.
pub(crate) async fn list_models(gateway: Service<Gateway>, Caller(by): Caller) -> Json<Value> {
    let snapshot = gateway.snapshots.current();
    let served = snapshot.deployments.iter().filter_map(|(key, deployment)| {
        let active = deployment.registry.serving(&by.runtime_scope(key, None).ok()?).active?;
        (!deployment.registry.archived).then_some((key, active.updated_at))
    });
    let models = served.map(|(key, since)| {
        json!({
            "id": format!("{MODEL_PREFIX}{key}"),
            "object": "model",
            "created": since.micros() / 1_000_000,
            "owned_by": "promptgate",
            "type": "model",
            "display_name": key,
            "created_at": since,
        })
    });
    let models: Vec<Value> = models.collect();
    let [first, last] =
        [models.first(), models.last()].map(|model| model.map(|model| &model["id"]));
    Json(
        json!({ "object": "list", "data": models, "has_more": false, "first_id": first, "last_id": last }),
    )
}
