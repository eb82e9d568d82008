//! The first admin, and signing in and out.

mod login;
mod setup;

use server::http::{Access, Routes};

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/login", Access::Public, login::show)
        .post("/login", Access::Public, login::submit)
        .post("/logout", Access::Public, login::leave)
        .get("/setup", Access::Public, setup::show)
        .post("/setup", Access::Public, setup::submit)
}
