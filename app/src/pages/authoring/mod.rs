//! Writing a prompt, and trying it beside the live version.

mod answer;
mod editor;
mod inputs;
mod models;
mod playground;
mod versions;

use domain::access::Permission::{Edit, Read};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/drafts/{id}", Read, editor::show)
        .post("/drafts/{id}", Edit, editor::submit)
        .post("/drafts/{id}/preview", Edit, editor::preview)
        .get(crate::links::MODELS, Edit, models::list)
        .get("/playground", Read, playground::show)
        .post("/playground", Edit, playground::submit)
        .post("/playground/answer", Edit, playground::stream)
}
