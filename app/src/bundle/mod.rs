//! What a bundle holds, and how two differ.

mod compare;
mod manifest;

use domain::access::Permission::Read;
use server::http::Routes;

pub use manifest::ManifestCard;

pub fn add(routes: Routes) -> Routes {
    routes.get("/releases/compare", Read, compare::show)
}
