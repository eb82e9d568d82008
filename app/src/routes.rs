use axum::extract::{Request, State};
use axum::response::IntoResponse;
use domain::access::Permission::Read;
use leptos::prelude::provide_context;
use leptos::server_fn::ServerFn as _;
use server::Services;
use server::http::{Access, Routes};

use crate::assets::{self, Islands};
use crate::islands::CountWaiting;
use crate::page::{Page, refuse};
use crate::{
    access, admin, authoring, comparison, evaluation, evidence, home, inspection, links, prompt,
    release, rollout, webhook,
};

/// Every page, form, asset and server function, each with who may call it.
pub fn routes(services: &Services, islands: Islands) -> Routes {
    assets::install(islands);
    let pages = Routes::new(services, refuse)
        .get("/", Read, async |page: Page| page.redirect(links::HOME))
        .get(links::HOME, Read, home::show)
        .get("/assets/{build}/{name}", Access::Public, assets::serve);
    let features = [
        access::add,
        admin::add,
        authoring::add,
        comparison::add,
        evaluation::add,
        evidence::add,
        inspection::add,
        prompt::add,
        release::add,
        rollout::add,
        webhook::add,
    ];
    let pages = features.iter().fold(pages, |routes, add| add(routes));
    // Mounted one by one, so that a new server function is unreachable until it is listed here.
    let functions = Routes::new(services, |error, _, _| error.into_response()).post(
        CountWaiting::PATH,
        Read,
        call,
    );
    pages.merge(functions)
}

/// The server functions that exist, whether or not they are mounted.
pub fn server_function_paths() -> impl Iterator<Item = &'static str> {
    leptos::server_fn::axum::server_fn_paths().map(|(path, _)| path)
}

async fn call(State(services): State<Services>, request: Request) -> impl IntoResponse {
    leptos_axum::handle_server_fns_with_context(move || provide_context(services.clone()), request)
        .await
}
