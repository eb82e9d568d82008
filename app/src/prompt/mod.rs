//! What each version of a prompt is made of, and what it has used.

mod figures;
mod usage;

use domain::access::Permission::Read;
use server::http::Routes;

pub fn add(routes: Routes) -> Routes {
    routes.get("/prompts", Read, usage::show)
}
