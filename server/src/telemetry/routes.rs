use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use domain::access::Permission::Read;

use super::{UsageQuery, UsageRow};
use crate::http::{Listed, Query, Routes};
use crate::{Result, Services};

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub fn add(routes: Routes) -> Routes {
    routes.get("/usage", Read, usage)
}

/// At the root, where Prometheus looks by default.
pub fn add_metrics(routes: Routes) -> Routes {
    routes.get("/metrics", Read, metrics)
}

async fn usage(
    State(services): State<Services>,
    Query(asked): Query<UsageQuery>,
) -> Result<Listed<UsageRow>> {
    Ok(Listed("rows", services.usage(&asked).await?))
}

async fn metrics(State(services): State<Services>) -> Result<impl IntoResponse> {
    Ok(([(CONTENT_TYPE, OPEN_METRICS)], services.metrics()?))
}
