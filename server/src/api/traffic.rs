use domain::access::Permission::Read;

use super::routes::Api;
use crate::features::traffic::TrafficReports;
use crate::platform::http::{Caller, Json, Query, Service};

#[rustfmt::skip]
pub fn add(routes: Api<TrafficReports>) -> Api<TrafficReports> {
    routes.about("Usage")
        .query("/traffic", Read, "Count requests, failures, latency and cost over time",
            async |it: Service<TrafficReports>, Caller(by), Query(asked)| {
                it.traffic(&by, &asked).await.map(Json)
            })
}
