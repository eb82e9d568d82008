//! Searching and reading sealed packages, and deciding which are kept.
//! The services record each look in the log.

mod case;
mod custody;
mod list;
mod package;

use domain::access::Permission::{Administer, Read};

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/evidence", Read, list::show)
        .get("/evidence/packages/{id}", Read, package::show)
        .get("/evidence/packages/{id}/{part}", Read, package::download)
        .post("/evidence/packages/{id}", Administer, package::hold)
        .post("/evidence/packages/{id}/case", Administer, case::add)
        .get("/evidence/custody", Read, custody::show)
        .post("/evidence/holds", Administer, custody::place)
        .post("/evidence/holds/{id}/lift", Administer, custody::lift)
        .post("/evidence/erasures", Administer, custody::erase)
}
