use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse as _, Response};
use domain::access::Permission::Read;

use super::{UsagePage, UsageQuery};
use crate::http::{Json, Query, Routes};
use crate::{Result, Services};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn add(routes: Routes) -> Routes {
    routes.about("Usage").query("/usage", Read, usage, "List each version's tokens and cost")
}

/// At the root, where Prometheus looks by default.
pub fn add_metrics(routes: Routes) -> Routes {
    routes
        .query("/metrics", Read, metrics, "Get this node's metrics")
        .detail(|it| it.text("200", "OpenMetrics", "application/openmetrics-text"))
}

async fn usage(
    State(services): State<Services>,
    Query(asked): Query<UsageQuery>,
) -> Result<Json<UsagePage>> {
    services.usage(&asked).await.map(Json)
}

async fn metrics(State(services): State<Services>) -> Result<Response> {
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], services.metrics()?).into_response())
}
