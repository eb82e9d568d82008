//! Guarded rollouts: the list, and one rollout's page.

mod detail;
mod list;

use domain::access::Permission::Read;

use crate::page::Pages;

pub fn add(routes: Pages) -> Pages {
    routes.get("/rollouts", Read, list::show).get("/rollouts/{id}", Read, detail::show)
}
