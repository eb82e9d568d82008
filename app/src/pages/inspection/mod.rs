//! The inspector's dashboard, its list of packages, and one prompt line by line.

mod dashboard;
mod list;
mod package;

use domain::access::Permission::{Administer, Read, ReadText};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/inspector", Read, dashboard::show)
        .post("/inspector", Administer, dashboard::reinspect)
        .get("/inspector/packages", Read, list::show)
        .get("/inspector/packages/{id}", ReadText, package::show)
        .post("/inspector/packages/{id}", Administer, package::reinspect)
}
