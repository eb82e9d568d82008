//! Searching and reading sealed packages, and deciding which are kept.
//! The services record each look in the log.

mod acts;
mod custody;
mod exchange;
mod facts;
mod filter;
mod holds;
mod labels;
mod list;
mod package;
mod proof;

use domain::access::Permission::{Administer, Read};
use server::http::Routes;

pub use labels::{AgreementBadge, Decision, StageBadge, ruling_words};
pub use package::show_with as show_package;

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/evidence", Read, list::show)
        .get("/evidence/packages/{id}", Read, package::show)
        .get("/evidence/packages/{id}/{part}", Read, package::download)
        .post("/evidence/packages/{id}", Administer, package::hold)
        .get("/evidence/custody", Read, custody::show)
        .post("/evidence/holds", Administer, custody::place)
        .post("/evidence/holds/{id}/lift", Administer, custody::lift)
        .post("/evidence/erasures", Administer, custody::erase)
}
