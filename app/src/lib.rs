//! The console: pages that the server renders whole, and a few islands that run in the browser.
//!
//! Every form is a plain POST, so all of it works without JavaScript. Handlers and server
//! functions only call services. Just `islands` is compiled to WebAssembly.

#![recursion_limit = "256"]

mod islands;

#[cfg(feature = "ssr")]
#[macro_use]
mod text;

#[cfg(feature = "ssr")]
mod assets;
#[cfg(feature = "ssr")]
mod cards;
#[cfg(feature = "ssr")]
mod components;
#[cfg(feature = "ssr")]
mod fields;
#[cfg(feature = "ssr")]
mod links;
#[cfg(feature = "ssr")]
mod page;
#[cfg(feature = "ssr")]
mod pages;
#[cfg(feature = "ssr")]
mod routes;

#[cfg(feature = "ssr")]
pub use {
    assets::Islands,
    routes::{routes, server_function_paths},
};

#[cfg(feature = "hydrate")]
#[wasm_bindgen::prelude::wasm_bindgen]
pub fn hydrate() {
    let base = leptos::prelude::document().body().and_then(|body| body.get_attribute("data-base"));
    leptos::server_fn::client::set_server_url(base.unwrap_or_default().leak());
    leptos::mount::hydrate_islands();
}
