//! The list of prompts, and one prompt's page.

mod detail;
mod figures;
mod list;
mod snippets;
mod suite;
mod usage;

use domain::access::Permission::{Administer, Read};
use server::http::Routes;

pub use list::show_list;

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/prompts", Read, list::show)
        .get("/prompts/detail", Read, detail::show)
        .post("/prompts/suite", Administer, suite::upload)
        .post("/prompts/policy", Administer, suite::set_policy)
}
