//! The list of prompts, and one prompt's page.

mod detail;
mod list;
mod suite;

use domain::access::Permission::{Administer, Read};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/prompts", Read, list::show)
        .post("/drafts", Administer, list::start_draft)
        .get("/prompts/detail", Read, detail::show)
        .post("/prompts/suite", Administer, suite::upload)
        .post("/prompts/policy", Administer, suite::set_policy)
}
