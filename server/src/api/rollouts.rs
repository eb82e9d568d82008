use domain::access::Permission::{Read, Serve};

use super::routes::Api;
use crate::features::rollout::Rollouts;
use crate::platform::http::{Caller, Json, Path, Query, Service};

#[rustfmt::skip]
pub fn add(routes: Api<Rollouts>) -> Api<Rollouts> {
    routes
        .about("Guarded rollouts")
        .query("/rollouts", Read, "List up to 100 rollouts, running ones first",
            async |it: Service<Rollouts>, Query(asked)| it.rollouts(&asked).await.map(Json))
        .query("/rollouts/{id}", Read, "Get a rollout",
            async |it: Service<Rollouts>, Path::<String>(id)| it.rollout(&id).await.map(Json))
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
