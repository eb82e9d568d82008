use domain::access::Permission::{Edit, Follow};

use super::routes::Api;
use crate::platform::http::{Caller, Json, Query, Service};
use crate::shipping::Shipping;

#[rustfmt::skip]
pub fn add(routes: Api<Shipping>) -> Api<Shipping> {
    routes
        .about("Shipments")
        .command("/shipments", Edit, "Take a version to a guarded canary, or make a first one live",
            async |it: Service<Shipping>, Caller(by), Json(request)| {
                it.ship(&by, request).await.map(Json)
            })
        .query("/shipments", Follow, "Get how far a version's shipment has come",
            async |it: Service<Shipping>, Caller(by), Query(asked)| {
                it.shipment(&by, &asked).await.map(Json)
            })
}
