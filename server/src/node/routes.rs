//! Where each group of routes is mounted, and which service its handlers get.

use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use domain::access::Permission;
use tokio::net::TcpListener;
use tower_http::set_header::SetResponseHeaderLayer;

use super::Node;
use crate::api::{self, Routes};
use crate::features::access::session_layer;
use crate::platform::http::serve;

/// The admin API answers under both, so that requests written for Contexa work unchanged.
const ADMIN_PREFIXES: [&str; 2] = ["/api/v1", "/contexa/admin/api"];

impl Node {
    /// An empty group of routes.
    pub fn routes(&self) -> Routes {
        Routes::new(self.logins.clone(), self.repeats.clone())
    }

    /// The whole application: API, gateway, health checks, and the given console.
    pub fn application(&self, console: Routes) -> Routes {
        let nest = |routes: Routes, prefix: &&str| routes.nest(prefix, self.admin_api());
        let with_sessions = ADMIN_PREFIXES.iter().fold(console, nest);
        let with_sessions =
            with_sessions.in_bulk_for(Permission::Publish).or_not_found().map(|router| {
                let [no_store, nosniff] = ["no-store", "nosniff"].map(HeaderValue::from_static);
                router
                    .layer(session_layer(&self.logins))
                    .layer(SetResponseHeaderLayer::if_not_present(CACHE_CONTROL, no_store))
                    .layer(SetResponseHeaderLayer::overriding(X_CONTENT_TYPE_OPTIONS, nosniff))
            });
        // Merged beside those layers: the request path pays for no session.
        let all = (self.routes())
            .merge(api::evidence::add_reports(self.routes().using(&self.evidence)))
            .merge(api::rollouts::add_outcomes(self.routes().using(&self.rollouts)))
            .merge(api::quality::add_scores(self.routes().using(&self.quality)))
            .merge(api::runtime::add(
                self.routes().limited_by(&self.token_limits).using(&self.gateway),
            ))
            .merge(with_sessions)
            .merge(api::langfuse::add(self.routes().using(&self.langfuse)))
            .merge(api::langfuse_scores::add(self.routes().using(&self.quality)))
            .merge(api::usage::add_metrics(
                api::health::add(self.routes().using(&self.status)).using(&self.usage),
            ));
        let documented =
            all.specs().iter().filter(|route| !route.path.starts_with(ADMIN_PREFIXES[1]));
        self.api.covers(documented.cloned().collect(), self.settings.base_path.as_str());
        all
    }

    fn admin_api(&self) -> Routes {
        let routes = || self.routes().answering_repeats(true);
        routes()
            .nest("/prompt-quality/releases", api::releases::add(routes().using(&self.releases)))
            .merge(api::rollouts::add(routes().using(&self.rollouts)))
            .merge(api::shipments::add(routes().using(&self.shipping)))
            .merge(api::traffic::add(routes().using(&self.traffic)))
            .merge(api::quality::add(routes().using(&self.quality)))
            .merge(api::bundles::add(routes().using(&self.authoring)))
            .merge(api::drafts::add(routes().using(&self.authoring)))
            .merge(api::evaluations::add(routes().using(&self.evaluations)))
            .merge(api::evidence::add(routes().using(&self.evidence)))
            .nest("/prompt-inspection", api::inspections::add(routes().using(&self.inspector)))
            .merge(api::usage::add(routes().using(&self.usage)))
            .merge(api::webhooks::add(routes().using(&self.webhooks)))
            .merge(api::users::add(routes().using(&self.logins)))
            .merge(api::keys::add(routes().using(&self.keys)))
            .merge(api::providers::add(routes().using(&self.connections)))
    }

    /// Serves until `shutdown` resolves and the open requests have ended, or their time is up.
    pub async fn serve(
        &self,
        routes: Routes,
        listener: TcpListener,
        shutdown: impl Future<Output = ()>,
    ) {
        serve(&self.settings, &self.memory, routes.into_router(), listener, shutdown).await
    }
}
