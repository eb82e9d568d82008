//! The webhooks' endpoints and their delivery log.

mod log;

use domain::access::Permission::{Administer, Read};
use server::http::Routes;

pub fn add(routes: Routes) -> Routes {
    routes.get("/admin/webhooks", Read, log::show).post(
        "/admin/webhooks/{id}/resend",
        Administer,
        log::resend,
    )
}
