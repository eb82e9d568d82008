use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::access::Permission::{Administer, Read};
use domain::release::Reason;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::report::Report;
use super::{
    Comparison, ComparisonQuery, Erased, ErasureRequest, EvidenceStatus, ExportQuery, Hold,
    HoldInForce, HoldRequest, LoggedAct, PackagePage, PackageQuery, PackageView,
};
use crate::access::Caller;
use crate::http::{Created, Json, Listed, Path, Query, Routes, lists};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Evidence")
        .query(
            "/evidence/status",
            Read,
            status,
            "Get the checkpoint, the public key, gaps and disk use",
        )
        .query("/evidence/packages", Read, packages, "List packages, newest first")
        .query("/evidence/packages/{id}", Read, package, "Read a package; the read is logged")
        .query("/evidence/export", Read, export, "Export the log and its packages")
        .detail(|it| it.text("200", "JSON Lines", "application/jsonl"))
        .query("/evidence/acts", Read, acts, "List reads, exports, holds and deletions")
        .query("/evidence/holds", Read, holds, "List the legal holds")
        .command("/evidence/holds", Administer, place_hold, "Place a legal hold")
        .command("/evidence/holds/{id}/lift", Administer, lift_hold, "Lift a hold")
        .command("/evidence/erasures", Administer, erase, "Erase a user's packages")
        .query("/prompt-quality/releases/compare", Read, compare, "Compare two versions")
}

lists!(LoggedAct => "acts", HoldInForce => "holds");

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Before {
    before: Option<i64>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Why {
    reason: Reason,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Reported {
    package_id: String,
}

/// Mounted with the runtime routes.
pub async fn report(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(report): Json<Report>,
) -> Result<Json<Reported>> {
    Ok(Json(Reported { package_id: services.report_evidence(&by, report).await? }))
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
) -> Result<Response> {
    let headers = [
        (CONTENT_TYPE, "application/jsonl"),
        (CONTENT_DISPOSITION, "attachment; filename=\"evidence.jsonl\""),
    ];
    Ok((headers, Body::from_stream(services.export(&by, asked).await?)).into_response())
}

async fn acts(
    State(services): State<Services>,
    Query(asked): Query<Before>,
) -> Result<Listed<LoggedAct>> {
    Ok(Listed(services.evidence_acts(asked.before).await?))
}

async fn holds(State(services): State<Services>) -> Result<Listed<HoldInForce>> {
    Ok(Listed(services.holds().await?))
}

async fn place_hold(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(terms): Json<HoldRequest>,
) -> Result<Created<HoldInForce>> {
    Ok(Created(services.place_hold(&by, terms).await?))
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
