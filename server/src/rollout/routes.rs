use axum::extract::State;
use domain::access::Permission::Read;
use domain::rollout::RolloutReport;

use super::outcomes::{Outcome, Taken};
use super::{RolloutList, RolloutsQuery};
use crate::access::Caller;
use crate::http::{Json, Path, Query, Routes};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Guarded rollouts")
        .query("/rollouts", Read, list, "List up to 100 rollouts, running ones first")
        .query("/rollouts/{id}", Read, one, "Get a rollout")
}

async fn list(
    State(services): State<Services>,
    Query(asked): Query<RolloutsQuery>,
) -> Result<Json<RolloutList>> {
    services.rollouts(&asked).await.map(Json)
}

async fn one(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Result<Json<RolloutReport>> {
    services.rollout(&id).await.map(Json)
}

pub async fn outcome(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(outcome): Json<Outcome>,
) -> Result<Json<Taken>> {
    services.report_outcome(&by, &outcome).await.map(Json)
}
