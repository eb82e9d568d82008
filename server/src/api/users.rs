use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use domain::UserName;
use domain::access::Permission::{Administer, Read};
use domain::access::{AccountEdit, Password, PasswordChange, Role, Token, User, UserStatus};
use schemars::JsonSchema;
use serde::Deserialize;
use tower_sessions::Session;

use super::routes::Api;
use crate::features::access::Logins;
use crate::platform::Result;
use crate::platform::http::{Caller, Created, Json, Listed, Path, Service, lists};
use crate::shared::Seen;

#[rustfmt::skip]
pub fn add(routes: Api<Logins>) -> Api<Logins> {
    let set = |status| {
        async move |logins: Service<Logins>, Caller(by): Caller, Path(name): Path<UserName>| {
            logins
                .edit_user(&by.user, &name, AccountEdit::Status(status), Seen::default())
                .await
                .map(Json)
        }
    };
    routes
        .about("Users and tokens")
        .query("/users", Read, "List the users",
            async |it: Service<Logins>| it.accounts.users().await.map(Listed))
        .command("/users", Administer, "Add a user",
            async |it: Service<Logins>, Caller(by), Json(new)| {
                it.accounts.add_user(&new, Some(&by.user)).await.map(Created)
            })
        .query("/users/{name}", Read, "Get a user, with their tokens and latest events",
            async |it: Service<Logins>, Path(name)| it.accounts.account(&name).await.map(Json))
        .command("/users/{name}/role", Administer, "Change a role", set_role)
        .command("/users/{name}/disable", Administer, "Disable a user", set(UserStatus::Disabled))
        .command("/users/{name}/enable", Administer, "Enable a user again", set(UserStatus::Active))
        .command("/users/{name}/remove", Administer, "Remove a user for good",
            set(UserStatus::Removed))
        .command("/users/{name}/password", Administer, "Reset another user's password",
            async |it: Service<Logins>, Caller(by), Path(name), Json(Reset { password })| {
                it.accounts.reset_password(&name, &password, Some(&by.user)).await.map(Json)
            })
        .query("/account", Read, "Get your own account",
            async |it: Service<Logins>, Caller(by)| it.accounts.account(&by.user).await.map(Json))
        // The one write that an auditor may make.
        .command("/account/password", Read, "Change your own password", change_password)
        .query("/tokens", Read, "List the tokens",
            async |it: Service<Logins>| it.accounts.tokens().await.map(Listed))
        .command("/tokens", Administer, "Make a token; its secret is shown once",
            async |it: Service<Logins>, Caller(by), Json(grant)| {
                it.create_token(&by.user, grant).await.map(Created)
            })
        .command("/tokens/{id}/revoke", Administer, "Revoke a token",
            async |it: Service<Logins>, Path::<String>(id)| it.revoke_token(&id).await.map(Json))
}

lists!(User => "users", Token => "tokens");

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewRole {
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reset {
    password: Password,
}

async fn set_role(
    logins: Service<Logins>,
    Caller(by): Caller,
    Path(name): Path<UserName>,
    Json(NewRole { role }): Json<NewRole>,
) -> Result<Json<User>> {
    logins.edit_user(&by.user, &name, AccountEdit::Role(role), Seen::default()).await.map(Json)
}

async fn change_password(
    logins: Service<Logins>,
    Caller(by): Caller,
    cookie: Session,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Json(change): Json<PasswordChange>,
) -> Result<Json<User>> {
    crate::features::access::change_password(&logins, &cookie, &by, &change, peer.ip())
        .await
        .map(Json)
}
