use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use domain::UserName;
use domain::access::Permission::{Administer, Audit, Edit, Read};
use domain::access::{AccountEdit, Grant, Password, PasswordChange, Role, Token, User, UserStatus};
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
        .query("/users", Audit, "List the users",
            async |it: Service<Logins>| it.accounts.users().await.map(Listed))
        .command("/users", Administer, "Add a user",
            async |it: Service<Logins>, Caller(by), Json(new)| {
                it.add_user(&by.user, &new).await.map(Created)
            })
        .query("/users/{name}", Audit, "Get a user, with their tokens and latest events",
            async |it: Service<Logins>, Path(name)| it.accounts.account(&name).await.map(Json))
        .command("/users/{name}/role", Administer, "Change a role", set_role)
        .command("/users/{name}/grants", Administer, "Replace an editor's or a releaser's grants",
            set_grants)
        .command("/users/{name}/tokens", Administer, "Make a token of a service account",
            async |it: Service<Logins>, Caller(by), Path(name), Json(grant)| {
                it.create_token(&by.user, &name, grant).await.map(Created)
            })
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
        .query("/tokens", Read, "List the tokens: all, or else your own",
            async |it: Service<Logins>, Caller(by)| {
                it.tokens(&by).await.map(Listed)
            })
        .command("/tokens", Edit, "Make a token; its secret is shown once",
            async |it: Service<Logins>, Caller(by), Json(grant)| {
                it.create_token(&by.user, &by.user, grant).await.map(Created)
            })
        .command("/tokens/{id}/revoke", Edit, "Revoke a token; only an admin may revoke another's",
            async |it: Service<Logins>, Caller(by), Path::<String>(id)| {
                it.revoke_token(&by, &id).await.map(Json)
            })
}

lists!(User => "users", Token => "tokens");

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewRole {
    role: Role,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewGrants {
    grants: Vec<Grant>,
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

async fn set_grants(
    logins: Service<Logins>,
    Caller(by): Caller,
    Path(name): Path<UserName>,
    Json(NewGrants { grants }): Json<NewGrants>,
) -> Result<Json<User>> {
    logins.edit_user(&by.user, &name, AccountEdit::Grants(grants), Seen::default()).await.map(Json)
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
