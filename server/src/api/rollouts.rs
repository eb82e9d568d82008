use domain::access::Permission::{Follow, Serve};

use super::routes::Api;
use crate::features::rollout::Rollouts;
use crate::platform::http::{Caller, Json, Path, Query, Service};

#[rustfmt::skip]
pub fn add(routes: Api<Rollouts>) -> Api<Rollouts> {
    routes
        .about("Guarded rollouts")
        .query("/rollouts", Follow, "List up to 100 rollouts, running ones first",
            async |it: Service<Rollouts>, Caller(by), Query(asked)| {
                it.rollouts(&by, &asked).await.map(Json)
            })
        .query("/rollouts/{id}", Follow, "Get a rollout",
            async |it: Service<Rollouts>, Caller(by), Path::<String>(id)| {
                it.rollout(&by, &id).await.map(Json)
            })
}

pub fn add_outcomes(routes: Api<Rollouts>) -> Api<Rollouts> {
    routes.about("Runtime").command(
        "/api/v1/outcomes",
        Serve,
        "Say how an answer turned out",
        async |it: Service<Rollouts>, Caller(by), Json(outcome)| {
            it.report_outcome(&by, &outcome).await.map(Json)
        },
    )
}
