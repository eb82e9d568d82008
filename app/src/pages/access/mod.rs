//! The first admin, and signing in and out.

mod login;
mod resume;
mod setup;

use server::api::Access;
use server::features::access::OIDC_CALLBACK;

use crate::page::Pages;

pub use resume::resume;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/login", Access::Public, login::show)
        .post("/login", Access::Public, login::submit)
        .get("/login/oidc", Access::Public, login::begin_oidc)
        .get(OIDC_CALLBACK, Access::Public, login::finish_oidc)
        .post("/logout", Access::Public, login::leave)
        .post("/language", Access::Public, login::choose_language)
        .get("/setup", Access::Public, setup::show)
        .post("/setup", Access::Public, setup::submit)
}
