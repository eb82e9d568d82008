//! Searching and reading sealed packages, and deciding which are kept.
//! The services record each look in the log.

mod case;
mod custody;
mod list;
mod package;

use domain::access::Permission::{Administer, Audit, Edit, ReadText};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/evidence", ReadText, list::show)
        .get("/evidence/packages/{id}", ReadText, package::show)
        .get("/evidence/packages/{id}/{part}", ReadText, package::download)
        .post("/evidence/packages/{id}", Administer, package::hold)
        .post("/evidence/packages/{id}/case", Edit, case::add)
        .get("/evidence/custody", Audit, custody::show)
        .post("/evidence/holds", Administer, custody::place)
        .post("/evidence/holds/{id}/lift", Administer, custody::lift)
        .post("/evidence/erasures", Administer, custody::erase)
}
