//! The list of prompts, and one prompt's page.

mod detail;
mod list;
mod snippets;
mod suite;

use domain::access::Permission::{Administer, Edit, Read};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/prompts", Read, list::show)
        .get("/snippets", Read, snippets::show)
        .post("/drafts", Edit, list::start_draft)
        .get("/prompts/detail", Read, detail::show)
        .post("/prompts/suite", Edit, suite::upload)
        .post("/prompts/policy", Administer, suite::set_policy)
}
