use axum::extract::State;
use domain::access::Permission::{Administer, Read};
use domain::webhook::Delivery;

use super::{DeliveryPage, DeliveryQuery, EndpointSummary};
use crate::http::{Json, Listed, Path, Query, Routes};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes.get("/webhooks", Read, endpoints).get("/webhooks/deliveries", Read, deliveries).post(
        "/webhooks/deliveries/{id}/resend",
        Administer,
        resend,
    )
}

async fn endpoints(State(services): State<Services>) -> Listed<EndpointSummary> {
    Listed("endpoints", services.webhook_endpoints())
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
