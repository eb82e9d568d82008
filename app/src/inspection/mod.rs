//! The inspector's dashboard, its list of packages, and one prompt line by line.

mod dashboard;
mod filter;
mod findings;
mod labels;
mod list;
mod package;
mod tables;

use domain::access::Permission::{Administer, Read};
use server::http::Routes;

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/inspector", Read, dashboard::show)
        .post("/inspector", Administer, dashboard::reinspect)
        .get("/inspector/packages", Read, list::show)
        .get("/inspector/packages/{id}", Read, package::show)
        .post("/inspector/packages/{id}", Administer, package::reinspect)
}
