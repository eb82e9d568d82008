//! What a load balancer or a client's generator asks of a node.

use std::sync::Arc;

use axum::http::StatusCode;
use axum::response::{IntoResponse as _, Response};

use super::openapi::{Access, ApiDocument};
use super::routes::Api;
use crate::platform::Runner;
use crate::platform::http::{Json, Service};
use crate::shared::Snapshots;

pub struct NodeStatus {
    pub(crate) runner: Runner,
    pub(crate) api: Arc<ApiDocument>,
    pub(crate) snapshots: Arc<Snapshots>,
}

#[rustfmt::skip]
pub fn add(routes: Api<NodeStatus>) -> Api<NodeStatus> {
    routes
        .about("This node")
        .query("/healthz", Access::Public, "Answer while the process runs", alive)
        .detail(|it| it.text("200", "Alive", "text/plain"))
        .query("/readyz", Access::Public, "Say whether to send requests here", ready)
        .detail(|it| it.text("200", "Ready, or degraded", "text/plain"))
        .detail(|it| it.text("503", "Stopping", "text/plain"))
        .query("/api/v1/openapi.json", Access::Public, "Get this document",
            async |it: Service<NodeStatus>| Json(it.api.get().clone()))
}

async fn alive() -> Response {
    "ok\n".into_response()
}

/// A node listens only once it has a snapshot, and can then serve with or without its database.
async fn ready(status: Service<NodeStatus>) -> Response {
    if status.runner.stopping.is_cancelled() {
        (StatusCode::SERVICE_UNAVAILABLE, "stopping\n").into_response()
    } else if let Some(since) = status.snapshots.stale_since() {
        format!("degraded: without the database, serving the releases of {}\n", since.readable())
            .into_response()
    } else {
        "ready\n".into_response()
    }
}
