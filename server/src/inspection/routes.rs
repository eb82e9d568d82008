use axum::extract::State;
use domain::access::Permission::{Administer, Read};

use super::{
    InspectedPage, InspectionQuery, InspectionView, Overview, Period, Progress, Reinspected,
};
use crate::access::Caller;
use crate::http::{Json, Path, Query, Routes};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Inspector")
        .query("/prompt-inspection/overview", Read, overview, "Get the dashboard's figures")
        .query("/prompt-inspection/packages", Read, packages, "List inspected packages")
        .query(
            "/prompt-inspection/packages/{id}",
            Read,
            package,
            "Inspect a package afresh, without saving",
        )
        .command(
            "/prompt-inspection/packages/{id}/reinspect",
            Administer,
            reinspect,
            "Inspect a package again, and save that",
        )
        .query(
            "/prompt-inspection/reinspections",
            Read,
            progress,
            "Count a period's packages that wait",
        )
        .command(
            "/prompt-inspection/reinspections",
            Administer,
            reinspect_period,
            "Inspect a period again",
        )
}

async fn overview(
    State(services): State<Services>,
    Query(period): Query<Period>,
) -> Result<Json<Overview>> {
    services.inspection_overview(&period).await.map(Json)
}

async fn packages(
    State(services): State<Services>,
    Query(asked): Query<InspectionQuery>,
) -> Result<Json<InspectedPage>> {
    services.inspected_packages(&asked).await.map(Json)
}

async fn package(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
) -> Result<Json<InspectionView>> {
    services.inspection(&by, &id).await.map(Json)
}

async fn reinspect(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(id): Path<String>,
) -> Result<Json<Reinspected>> {
    services.reinspect(&by, &id).await.map(Json)
}

async fn progress(
    State(services): State<Services>,
    Query(period): Query<Period>,
) -> Result<Json<Progress>> {
    services.reinspection_progress(&period).await.map(Json)
}

/// The period comes in the query, or else in the body.
async fn reinspect_period(
    State(services): State<Services>,
    Query(in_query): Query<Period>,
    in_body: Result<Json<Period>>,
) -> Result<Json<Progress>> {
    let period = if in_query.from.or(in_query.to).is_some() { in_query } else { in_body?.0 };
    services.reinspect_period(&period).await.map(Json)
}
