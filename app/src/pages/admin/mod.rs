//! Users, tokens, providers, webhooks and settings, the API's reference, and one's own account.

mod account;
mod audit;
mod frame;
mod grants;
mod providers;
mod reference;
mod schema;
mod settings;
mod tokens;
mod user;
mod users;
mod webhooks;

use axum::response::Response;
use domain::access::Permission::{Administer, Audit, Edit, Read};
use server::platform::http::Caller;

use crate::links::WEBHOOKS;
use crate::page::{Page, Pages};

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/admin", Read, first_page)
        .get(users::PATH, Audit, users::show)
        .post(users::PATH, Administer, users::add)
        .get(user::PATH, Audit, user::show)
        .post(user::PATH, Administer, user::submit)
        .post(grants::PATH, Administer, grants::submit)
        .get(audit::PATH, Audit, audit::show)
        .post(audit::PATH, Administer, audit::rotate)
        .get(tokens::PATH, Read, tokens::show)
        .post(tokens::PATH, Edit, tokens::create)
        .post("/admin/tokens/{id}/revoke", Edit, tokens::revoke)
        .get(providers::PATH, Audit, providers::show)
        .post(providers::PATH, Administer, providers::test)
        .get(WEBHOOKS, Audit, webhooks::show)
        .post("/admin/webhooks/{id}/resend", Administer, webhooks::resend)
        .get(settings::PATH, Audit, settings::show)
        .get(reference::PATH, Read, reference::show)
        .get(account::PATH, Read, account::show)
        // The one form that an auditor may send.
        .post(account::PATH, Read, account::submit)
}

async fn first_page(page: Page, Caller(by): Caller) -> Response {
    page.redirect(if by.may(Audit) { users::PATH } else { tokens::PATH })
}
