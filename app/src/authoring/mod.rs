//! Writing a prompt, and trying it beside the live version.

mod answer;
mod drafts;
mod editor;
mod input;
mod playground;
mod preview;

use domain::access::Permission::{Administer, Read};
use server::http::Routes;

pub use drafts::{Drafts, EditButton};

pub fn add(routes: Routes) -> Routes {
    routes
        .post("/drafts", Administer, drafts::start)
        .get("/drafts/{id}", Read, editor::show)
        .post("/drafts/{id}", Administer, editor::submit)
        .post("/drafts/{id}/preview", Administer, editor::preview)
        .get("/playground", Read, playground::show)
        .post("/playground", Administer, playground::submit)
        .post("/playground/answer", Administer, playground::stream)
}
