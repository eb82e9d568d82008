use axum::extract::State;
use domain::access::Permission::{Administer, Read};
use domain::webhook::Delivery;

use super::{DeliveryPage, DeliveryQuery, EndpointSummary};
use crate::http::{Json, Listed, Path, Query, Routes, lists};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .about("Webhooks")
        .query("/webhooks", Read, endpoints, "List the endpoints")
        .query("/webhooks/deliveries", Read, deliveries, "List deliveries, newest first")
        .command("/webhooks/deliveries/{id}/resend", Administer, resend, "Send a delivery again")
}

lists!(EndpointSummary => "endpoints");

async fn endpoints(State(services): State<Services>) -> Listed<EndpointSummary> {
    Listed(services.webhook_endpoints())
}

async fn deliveries(
    State(services): State<Services>,
    Query(asked): Query<DeliveryQuery>,
) -> Result<Json<DeliveryPage>> {
    services.deliveries(&asked).await.map(Json)
}

async fn resend(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Result<Json<Delivery>> {
    services.send_again(&id).await.map(Json)
}
