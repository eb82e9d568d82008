use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::middleware::{from_fn, from_fn_with_state};
use axum::response::{IntoResponse, Response};
use domain::access::Permission::Read;
use leptos::prelude::provide_context;
use leptos::server_fn::ServerFn as _;
use server::api::{Access, Routes};
use server::{Error, Node};

use crate::assets::{self, Islands};
use crate::islands::CountWaiting;
use crate::links;
use crate::page::{Page, refuse, show_errors};
use crate::pages::{
    access, admin, authoring, comparison, evaluation, evidence, home, inspection, prompt, quality,
    release, rollout,
};

/// Every page, form, asset and server function, each with who may call it.
pub fn routes(node: &Arc<Node>, islands: Islands) -> Routes {
    assets::install(islands);
    let own = node.clone();
    let pages = node
        .routes()
        .using(node)
        .refusing(move |error, request| refuse(error, &own, request))
        .answering_repeats(true)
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
        quality::add,
        release::add,
        rollout::add,
    ];
    let pages = features.iter().fold(pages, |routes, add| add(routes)).map(|router| {
        let own = node.clone();
        let resume = from_fn_with_state(node.clone(), access::resume);
        router
            .route_layer(from_fn(show_errors))
            .route_layer(resume)
            .route_layer(from_fn(crate::text::speak))
            .method_not_allowed_fallback(move |request: Parts| {
                only_a_form(Page::new(&own, &request), request.method)
            })
    });
    // Mounted one by one, so that a new server function is unreachable until it is listed here.
    let functions = node.routes().using(node).post(CountWaiting::PATH, Read, call);
    pages.merge(functions).using(&())
}

/// The server functions that exist, whether or not they are mounted.
pub fn server_function_paths() -> impl Iterator<Item = &'static str> {
    leptos::server_fn::axum::server_fn_paths().map(|(path, _)| path)
}

/// The address bar keeps a form's address, and pressing Enter there asks for it as a page.
async fn only_a_form(page: Page, method: Method) -> Response {
    if method == Method::GET {
        return page.redirect(links::HOME);
    }
    let message = t!("this-route-does-not-take");
    Error::new(StatusCode::METHOD_NOT_ALLOWED, "METHOD_NOT_ALLOWED", message).into_response()
}

async fn call(State(node): State<Arc<Node>>, request: Request) -> impl IntoResponse {
    leptos_axum::handle_server_fns_with_context(move || provide_context(node.clone()), request)
        .await
}
