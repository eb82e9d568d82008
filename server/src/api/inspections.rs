use domain::access::Permission::{Administer, Read, ReadText};

use super::routes::Api;
use crate::features::inspection::Inspector;
use crate::platform::Result;
use crate::platform::http::{Caller, Json, Path, Query, Service};
use crate::store::{Period, Progress};

/// Nested under `/prompt-inspection`.
#[rustfmt::skip]
pub fn add(routes: Api<Inspector>) -> Api<Inspector> {
    routes
        .about("Inspector")
        .query("/overview", Read, "Get the dashboard's figures",
            async |it: Service<Inspector>, Caller(by), Query(period)| {
                it.inspection_overview(&by, &period).await.map(Json)
            })
        .query("/packages", Read, "List inspected packages",
            async |it: Service<Inspector>, Caller(by), Query(asked)| {
                it.inspected_packages(&by, &asked).await.map(Json)
            })
        .query("/packages/{id}", ReadText, "Inspect a package afresh, without saving",
            async |it: Service<Inspector>, Caller(by), Path::<String>(id)| {
                it.inspection(&by, &id).await.map(Json)
            })
        .command("/packages/{id}/reinspect", Administer, "Inspect a package again, and save that",
            async |it: Service<Inspector>, Caller(by), Path::<String>(id)| {
                it.reinspect(&by, &id).await.map(Json)
            })
        .query("/reinspections", Read, "Count a period's packages that wait",
            async |it: Service<Inspector>, Caller(by), Query(period)| {
                it.reinspection_progress(&by, &period).await.map(Json)
            })
        .command("/reinspections", Administer, "Inspect a period again", reinspect_period)
}

/// The period comes in the query, or else in the body.
async fn reinspect_period(
    inspector: Service<Inspector>,
    Caller(by): Caller,
    Query(in_query): Query<Period>,
    in_body: Result<Json<Period>>,
) -> Result<Json<Progress>> {
    let period = if in_query.from.or(in_query.to).is_some() { in_query } else { in_body?.0 };
    inspector.reinspect_period(&by, &period).await.map(Json)
}
