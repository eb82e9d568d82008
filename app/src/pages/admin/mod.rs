//! Users, tokens, providers, webhooks and settings, the API's reference, and one's own account.

mod account;
mod frame;
mod providers;
mod reference;
mod schema;
mod settings;
mod tokens;
mod user;
mod users;
mod webhooks;

use domain::access::Permission::{Administer, Read};

use crate::links::WEBHOOKS;
use crate::page::{Page, Pages};

pub fn add(routes: Pages) -> Pages {
    routes
        .get("/admin", Read, async |page: Page| page.redirect(users::PATH))
        .get(users::PATH, Read, users::show)
        .post(users::PATH, Administer, users::add)
        .get(user::PATH, Read, user::show)
        .post(user::PATH, Administer, user::submit)
        .get(tokens::PATH, Read, tokens::show)
        .post(tokens::PATH, Administer, tokens::create)
        .post("/admin/tokens/{id}/revoke", Administer, tokens::revoke)
        .get(providers::PATH, Read, providers::show)
        .post(providers::PATH, Administer, providers::test)
        .get(WEBHOOKS, Read, webhooks::show)
        .post("/admin/webhooks/{id}/resend", Administer, webhooks::resend)
        .get(settings::PATH, Read, settings::show)
        .get(reference::PATH, Read, reference::show)
        .get(account::PATH, Read, account::show)
        // The one form that an auditor may send.
        .post(account::PATH, Read, account::submit)
}
