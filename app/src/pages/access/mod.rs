//! The first admin, and signing in and out.

mod login;
mod resume;
mod setup;

use server::api::Access;

use crate::page::Pages;

pub use resume::resume;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/login", Access::Public, login::show)
        .post("/login", Access::Public, login::submit)
        .post("/logout", Access::Public, login::leave)
        .get("/setup", Access::Public, setup::show)
        .post("/setup", Access::Public, setup::submit)
}
