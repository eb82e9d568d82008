use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use domain::access::Permission::{Administer, Read};
use domain::release::Reason;
use serde::Deserialize;
use serde_json::{Value, json};

use super::report::Report;
use super::{
    Comparison, ComparisonQuery, Erased, ErasureRequest, EvidenceStatus, ExportQuery, Hold,
    HoldInForce, HoldRequest, LoggedAct, PackagePage, PackageQuery, PackageView,
};
use crate::access::Caller;
use crate::http::{Json, Listed, Path, Query, Routes};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/evidence/status", Read, status)
        .get("/evidence/packages", Read, packages)
        .get("/evidence/packages/{id}", Read, package)
        .get("/evidence/export", Read, export)
        .get("/evidence/acts", Read, acts)
        .get("/evidence/holds", Read, holds)
        .post("/evidence/holds", Administer, place_hold)
        .post("/evidence/holds/{id}/lift", Administer, lift_hold)
        .post("/evidence/erasures", Administer, erase)
        .get("/prompt-quality/releases/compare", Read, compare)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Before {
    before: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Why {
    reason: Reason,
}

/// Mounted with the runtime routes.
pub async fn report(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(report): Json<Report>,
) -> Result<Json<Value>> {
    Ok(Json(json!({ "packageId": services.report_evidence(&by, report).await? })))
}

async fn status(State(services): State<Services>) -> Result<Json<EvidenceStatus>> {
    services.evidence_status().await.map(Json)
}

async fn packages(
    State(services): State<Services>,
    Caller(by): Caller,
    Query(asked): Query<PackageQuery>,
) -> Result<Json<PackagePage>> {
    services.packages(&by, &asked).await.map(Json)
}

async fn package(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
) -> Result<Json<PackageView>> {
    services.package(&by, &id).await.map(Json)
}

async fn export(
    State(services): State<Services>,
    Caller(by): Caller,
    Query(asked): Query<ExportQuery>,
) -> Result<impl IntoResponse> {
    let headers = [
        (CONTENT_TYPE, "application/jsonl"),
        (CONTENT_DISPOSITION, "attachment; filename=\"evidence.jsonl\""),
    ];
    Ok((headers, Body::from_stream(services.export(&by, asked).await?)))
}

async fn acts(
    State(services): State<Services>,
    Query(asked): Query<Before>,
) -> Result<Listed<LoggedAct>> {
    Ok(Listed("acts", services.evidence_acts(asked.before).await?))
}

async fn holds(State(services): State<Services>) -> Result<Listed<HoldInForce>> {
    Ok(Listed("holds", services.holds().await?))
}

async fn place_hold(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(terms): Json<HoldRequest>,
) -> Result<(StatusCode, Json<HoldInForce>)> {
    Ok((StatusCode::CREATED, Json(services.place_hold(&by, terms).await?)))
}

async fn lift_hold(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
    Json(why): Json<Why>,
) -> Result<Json<Hold>> {
    services.lift_hold(&by, &id, &why.reason).await.map(Json)
}

async fn erase(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(request): Json<ErasureRequest>,
) -> Result<Json<Erased>> {
    services.erase(&by, &request).await.map(Json)
}

async fn compare(
    State(services): State<Services>,
    Caller(by): Caller,
    Query(asked): Query<ComparisonQuery>,
) -> Result<Json<Comparison>> {
    services.comparison(&by, &asked).await.map(Json)
}
