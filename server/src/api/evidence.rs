use axum::body::Body;
use axum::extract::RawQuery;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse as _, Response};
use domain::access::Permission::{Administer, Audit, Read, ReadText, Serve};
use domain::release::Reason;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::routes::Api;
use crate::features::evidence::{EvidenceReport, SealedEvidence};
use crate::platform::http::{Caller, Created, Json, Listed, Path, Query, Service, lists};
use crate::platform::{Error, Result};
use crate::shared::LoggedAct;
use crate::store::{HoldInForce, PackageQuery};

#[rustfmt::skip]
pub fn add(routes: Api<SealedEvidence>) -> Api<SealedEvidence> {
    routes
        .about("Evidence")
        .query("/evidence/status", Audit, "Get the checkpoint, the public key, gaps and disk use",
            async |it: Service<SealedEvidence>| it.evidence_status().await.map(Json))
        .query("/evidence/packages", ReadText, "List packages, newest first",
            async |it: Service<SealedEvidence>, Caller(by), Query(asked)| {
                it.packages(&by, &asked).await.map(Json)
            })
        .query("/evidence/packages/{id}", ReadText, "Read a package; the read is logged",
            async |it: Service<SealedEvidence>, Caller(by), Path::<String>(id)| {
                it.log.package(&by, &id).await.map(Json)
            })
        .query("/evidence/export", Audit, "Export the log and its packages", export)
        .detail(|it| it.text("200", "JSON Lines", "application/jsonl"))
        .detail(|it| it.without(&["before", "size"]))
        .query("/evidence/acts", Audit, "List reads, exports, holds and deletions",
            async |it: Service<SealedEvidence>, Query::<Before>(asked)| {
                it.evidence_acts(asked.before).await.map(Listed)
            })
        .query("/audit", Audit, "List the changes of users, grants, tokens and keys",
            async |it: Service<SealedEvidence>, Query::<Before>(asked)| {
                it.log.changes(asked.before).await.map(Json)
            })
        .query("/evidence/holds", Audit, "List the legal holds",
            async |it: Service<SealedEvidence>| it.holds().await.map(Listed))
        .command("/evidence/holds", Administer, "Place a legal hold",
            async |it: Service<SealedEvidence>, Caller(by), Json(terms)| {
                it.place_hold(&by, terms).await.map(Created)
            })
        .command("/evidence/holds/{id}/lift", Administer, "Lift a hold",
            async |it: Service<SealedEvidence>, Caller(by), Path::<String>(id), Json::<Why>(why)| {
                it.lift_hold(&by, &id, &why.reason).await.map(Json)
            })
        .command("/evidence/erasures", Administer, "Erase a user's packages",
            async |it: Service<SealedEvidence>, Caller(by), Json(request)| {
                it.erase(&by, &request).await.map(Json)
            })
        .query("/prompt-quality/releases/compare", Read, "Compare two versions",
            async |it: Service<SealedEvidence>, Caller(by), Query(asked)| {
                it.comparison(&by, &asked).await.map(Json)
            })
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

/// A runtime route. A report holds a whole request, its messages and its answer.
pub fn add_reports(routes: Api<SealedEvidence>) -> Api<SealedEvidence> {
    let summary = "Report what was sent after a render";
    routes.about("Runtime").command("/api/v1/evidence", Serve, summary, report).in_bulk_for(Serve)
}

async fn report(
    evidence: Service<SealedEvidence>,
    Caller(by): Caller,
    Json(report): Json<EvidenceReport>,
) -> Result<Json<Reported>> {
    Ok(Json(Reported { package_id: evidence.report_evidence(&by, report).await? }))
}

async fn export(
    evidence: Service<SealedEvidence>,
    Caller(by): Caller,
    RawQuery(raw): RawQuery,
    Query(asked): Query<PackageQuery>,
) -> Result<Response> {
    // An unset shell variable must not widen the export to everyone.
    let mut given = url::form_urlencoded::parse(raw.as_deref().unwrap_or_default().as_bytes());
    if given.any(|(_, value)| value.trim().is_empty()) {
        return Err(Error::invalid("a parameter is empty; leave it out to export all"));
    }
    let headers = [
        (CONTENT_TYPE, "application/jsonl"),
        (CONTENT_DISPOSITION, "attachment; filename=\"evidence.jsonl\""),
    ];
    Ok((headers, Body::from_stream(evidence.export(&by, asked).await?)).into_response())
}
