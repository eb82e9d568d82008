use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use domain::UserName;
use domain::access::Permission::{Administer, Read};
use domain::access::{
    Edit, NewToken, NewUser, Password, PasswordChange, Role, Status, Token, User,
};
use schemars::JsonSchema;
use serde::Deserialize;
use tower_sessions::Session;

use super::{Account, Caller, IssuedToken, session};
use crate::http::{Created, Json, Listed, Path, Routes, lists};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    let set = |status| {
        async move |State(services): State<Services>,
                    Caller(by): Caller,
                    Path(name): Path<UserName>| {
            services.edit_user(&by.user, &name, Edit::Status(status)).await.map(Json)
        }
    };
    routes
        .about("Users and tokens")
        .query("/users", Read, users, "List the users")
        .command("/users", Administer, add_user, "Add a user")
        .query("/users/{name}", Read, user, "Get a user, with their tokens and latest events")
        .command("/users/{name}/role", Administer, set_role, "Change a role")
        .command("/users/{name}/disable", Administer, set(Status::Disabled), "Disable a user")
        .command("/users/{name}/enable", Administer, set(Status::Active), "Enable a user again")
        .command("/users/{name}/remove", Administer, set(Status::Removed), "Remove a user for good")
        .command(
            "/users/{name}/password",
            Administer,
            reset_password,
            "Reset another user's password",
        )
        .query("/account", Read, own_account, "Get your own account")
        // The one write that an auditor may make.
        .command("/account/password", Read, change_password, "Change your own password")
        .query("/tokens", Read, tokens, "List the tokens")
        .command("/tokens", Administer, create_token, "Make a token; its secret is shown once")
        .command("/tokens/{id}/revoke", Administer, revoke_token, "Revoke a token")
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

async fn users(State(services): State<Services>) -> Result<Listed<User>> {
    Ok(Listed(services.accounts.users().await?))
}

async fn add_user(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(new): Json<NewUser>,
) -> Result<Created<User>> {
    Ok(Created(services.accounts.add_user(&new, Some(&by.user)).await?))
}

async fn user(
    State(services): State<Services>,
    Path(name): Path<UserName>,
) -> Result<Json<Account>> {
    services.accounts.account(&name).await.map(Json)
}

async fn set_role(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(name): Path<UserName>,
    Json(NewRole { role }): Json<NewRole>,
) -> Result<Json<User>> {
    services.edit_user(&by.user, &name, Edit::Role(role)).await.map(Json)
}

async fn reset_password(
    State(services): State<Services>,
    Caller(by): Caller,
    Path(name): Path<UserName>,
    Json(Reset { password }): Json<Reset>,
) -> Result<Json<User>> {
    services.accounts.reset_password(&name, &password, Some(&by.user)).await.map(Json)
}

async fn own_account(
    State(services): State<Services>,
    Caller(by): Caller,
) -> Result<Json<Account>> {
    services.accounts.account(&by.user).await.map(Json)
}

async fn change_password(
    State(services): State<Services>,
    Caller(by): Caller,
    cookie: Session,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    Json(change): Json<PasswordChange>,
) -> Result<Json<User>> {
    session::change_password(&services, &cookie, &by, &change, peer.ip()).await.map(Json)
}

async fn tokens(State(services): State<Services>) -> Result<Listed<Token>> {
    Ok(Listed(services.accounts.tokens().await?))
}

async fn create_token(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(grant): Json<NewToken>,
) -> Result<Created<IssuedToken>> {
    Ok(Created(services.create_token(&by.user, grant).await?))
}

async fn revoke_token(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Result<Json<Token>> {
    services.revoke_token(&id).await.map(Json)
}
