//! The list of prompts, and the tabs of one.

mod case;
mod edit;
mod list;
mod overview;
mod snippets;
mod suite;
mod versions;

use domain::PromptKey;
use domain::access::Permission::{Administer, Edit, Read};
use serde::Deserialize;

use crate::page::Pages;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct PromptQuery {
    prompt_key: PromptKey,
}

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/prompts", Read, list::show)
        .get("/snippets", Read, snippets::show)
        .post("/drafts", Edit, list::start_draft)
        .get("/prompts/detail", Read, overview::show)
        .post("/prompts/ship", Edit, overview::ship)
        .get("/prompts/edit", Read, edit::show)
        .get("/prompts/versions", Read, versions::show)
        .get("/prompts/tests", Read, suite::show)
        .get("/prompts/cases.jsonl", Read, suite::download)
        .post("/prompts/suite", Edit, suite::upload)
        .post("/prompts/policy", Administer, suite::set_policy)
        .get("/prompts/case", Read, case::show)
        .post("/prompts/case", Edit, case::submit)
}
