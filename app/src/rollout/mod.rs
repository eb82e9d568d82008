//! Guarded rollouts: the list, one rollout's page, and the guard's part of the canary form.

mod detail;
mod figures;
mod form;
mod list;

use domain::access::Permission::Read;
use server::http::Routes;

pub use form::GuardFields;
pub use list::RolloutsCard;

pub fn add(routes: Routes) -> Routes {
    routes.get("/rollouts", Read, list::show).get("/rollouts/{id}", Read, detail::show)
}
