//! Writing a prompt, and trying it beside the live version.

mod answer;
mod editor;
mod input;
mod playground;

use domain::access::Permission::{Administer, Read};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/drafts/{id}", Read, editor::show)
        .post("/drafts/{id}", Administer, editor::submit)
        .post("/drafts/{id}/preview", Administer, editor::preview)
        .get("/playground", Read, playground::show)
        .post("/playground", Administer, playground::submit)
        .post("/playground/answer", Administer, playground::stream)
}
