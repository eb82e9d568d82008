use domain::access::Permission::{Administer, Audit};

use super::routes::Api;
use crate::features::webhook::Webhooks;
use crate::platform::http::{Json, Listed, Path, Query, Service, lists};
use crate::shared::EndpointSummary;

#[rustfmt::skip]
pub fn add(routes: Api<Webhooks>) -> Api<Webhooks> {
    routes
        .about("Webhooks")
        .query("/webhooks", Audit, "List the endpoints",
            async |it: Service<Webhooks>| Listed(it.webhook_endpoints()))
        .query("/webhooks/deliveries", Audit, "List deliveries, newest first",
            async |it: Service<Webhooks>, Query(asked)| it.deliveries(&asked).await.map(Json))
        .command("/webhooks/deliveries/{id}/resend", Administer, "Send a delivery again",
            async |it: Service<Webhooks>, Path::<String>(id)| it.send_again(&id).await.map(Json))
}

lists!(EndpointSummary => "endpoints");
