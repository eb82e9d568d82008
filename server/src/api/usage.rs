use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse as _, Response};
use domain::access::Permission::{Audit, Read};

use super::routes::Api;
use crate::features::usage::UsageReports;
use crate::platform::Result;
use crate::platform::http::{Caller, Json, Query, Service};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

#[rustfmt::skip]
pub fn add(routes: Api<UsageReports>) -> Api<UsageReports> {
    routes.about("Usage")
        .query("/usage", Read, "List each version's tokens and cost",
            async |it: Service<UsageReports>, Caller(by), Query(asked)| {
                it.usage(&by, &asked).await.map(Json)
            })
}

/// At the root, where Prometheus looks by default.
pub fn add_metrics(routes: Api<UsageReports>) -> Api<UsageReports> {
    routes
        .query("/metrics", Audit, "Get this node's metrics", metrics)
        .detail(|it| it.text("200", "OpenMetrics", "application/openmetrics-text"))
}

async fn metrics(usage: Service<UsageReports>) -> Result<Response> {
    usage
        .telemetry
        .note_state(usage.snapshots.stale_since().is_some(), usage.memory.reserved_bytes());
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], usage.telemetry.metrics()?).into_response())
}
