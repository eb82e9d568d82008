//! The HTTP surface: how routes are guarded, how requests are read, and how they fit together.

mod answers;
mod extract;
mod multipart;
mod problem;
mod routes;
mod serve;

use axum::extract::State;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, StatusCode};
use axum::response::{IntoResponse as _, Response};
use tower_http::set_header::SetResponseHeaderLayer;

pub(crate) use answers::lists;
pub use answers::{Accepted, Created, Decided, Item, Listed};
pub use extract::{Form, Json, Path, Query};
pub use multipart::Multipart;
pub(crate) use problem::Problem;
pub use routes::{Access, Refuse, RouteSpec, Routes};
pub use serve::serve;

use crate::{
    Services, access, admin, authoring, bundle, evaluation, evidence, inspection, langfuse,
    release, rollout, runtime, telemetry, webhook,
};

/// The admin API answers under both, so that requests written for Contexa work unchanged.
const ADMIN_PREFIXES: [&str; 2] = ["/api/v1", "/contexa/admin/api"];

/// The whole application: API, gateway, health checks, and the given console.
pub fn application(services: &Services, console: Routes) -> Routes {
    let api = || Routes::new(services, |error, _, _| error.into_response());
    let features = [
        release::routes::add,
        rollout::routes::add,
        bundle::routes::add,
        authoring::routes::add,
        evaluation::routes::add,
        evidence::routes::add,
        inspection::routes::add,
        telemetry::routes::add,
        webhook::routes::add,
        access::routes::add,
        admin::routes::add,
    ];
    let admin = || features.iter().fold(api(), |routes, add| add(routes));
    let for_people = ADMIN_PREFIXES
        .iter()
        .fold(console, |routes, prefix| routes.nest(prefix, admin()))
        .or_not_found()
        .map(|router| {
            router
                .layer(access::session_layer(services))
                .layer(SetResponseHeaderLayer::if_not_present(
                    CACHE_CONTROL,
                    HeaderValue::from_static("no-store"),
                ))
                .layer(SetResponseHeaderLayer::overriding(
                    X_CONTENT_TYPE_OPTIONS,
                    HeaderValue::from_static("nosniff"),
                ))
        });
    let node = api()
        .about("This node")
        .query("/healthz", Access::Public, alive, "Answer while the process runs")
        .detail(|it| it.text("200", "Alive", "text/plain"))
        .query("/readyz", Access::Public, ready, "Say whether to send requests here")
        .detail(|it| it.text("200", "Ready", "text/plain"))
        .detail(|it| it.text("503", "Stopping", "text/plain"))
        .query("/api/v1/openapi.json", Access::Public, openapi, "Get this document");
    // Merged beside the layers: the request path pays for no session.
    let all = runtime::routes::routes(services)
        .merge(for_people)
        .merge(langfuse::routes(services))
        .merge(telemetry::routes::add_metrics(node));
    let once = all.specs().iter().filter(|route| !route.path.starts_with(ADMIN_PREFIXES[1]));
    services.api.covers(once.cloned().collect(), services.settings.base_path.as_str());
    all
}

async fn alive() -> Response {
    "ok\n".into_response()
}

/// A node listens only once it has a snapshot, and can then serve with or without its database.
async fn ready(State(services): State<Services>) -> Response {
    if services.stopping.is_cancelled() {
        (StatusCode::SERVICE_UNAVAILABLE, "stopping\n").into_response()
    } else {
        "ready\n".into_response()
    }
}

async fn openapi(State(services): State<Services>) -> Json<serde_json::Value> {
    Json(services.api.get().clone())
}
