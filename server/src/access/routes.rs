use std::net::SocketAddr;

use axum::extract::{ConnectInfo, State};
use axum::http::StatusCode;
use domain::UserName;
use domain::access::Permission::{Administer, Read};
use domain::access::{
    Edit, NewToken, NewUser, Password, PasswordChange, Role, Status, Token, User,
};
use serde::Deserialize;
use tower_sessions::Session;

use super::{Account, Caller, IssuedToken, session};
use crate::http::{Json, Listed, Path, Routes};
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
        .get("/users", Read, users)
        .post("/users", Administer, add_user)
        .get("/users/{name}", Read, user)
        .post("/users/{name}/role", Administer, set_role)
        .post("/users/{name}/disable", Administer, set(Status::Disabled))
        .post("/users/{name}/enable", Administer, set(Status::Active))
        .post("/users/{name}/remove", Administer, set(Status::Removed))
        .post("/users/{name}/password", Administer, reset_password)
        .get("/account", Read, own_account)
        // The one write that an auditor may make.
        .post("/account/password", Read, change_password)
        .get("/tokens", Read, tokens)
        .post("/tokens", Administer, create_token)
        .post("/tokens/{id}/revoke", Administer, revoke_token)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewRole {
    role: Role,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Reset {
    password: Password,
}

async fn users(State(services): State<Services>) -> Result<Listed<User>> {
    Ok(Listed("users", services.accounts.users().await?))
}

async fn add_user(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(new): Json<NewUser>,
) -> Result<(StatusCode, Json<User>)> {
    Ok((StatusCode::CREATED, Json(services.accounts.add_user(&new, Some(&by.user)).await?)))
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
    Ok(Listed("tokens", services.accounts.tokens().await?))
}

async fn create_token(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(grant): Json<NewToken>,
) -> Result<(StatusCode, Json<IssuedToken>)> {
    Ok((StatusCode::CREATED, Json(services.create_token(&by.user, grant).await?)))
}

async fn revoke_token(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Result<Json<Token>> {
    services.revoke_token(&id).await.map(Json)
}
