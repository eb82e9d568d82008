use axum::extract::State;
use axum::http::StatusCode;
use domain::access::Permission::{Administer, Read};
use domain::access::{NewToken, NewUser, Token, User};

use super::{Caller, IssuedToken};
use crate::http::{Json, Listed, Path, Routes};
use crate::{Result, Services};

pub fn add(routes: Routes) -> Routes {
    routes
        .get("/users", Read, users)
        .post("/users", Administer, add_user)
        .get("/tokens", Read, tokens)
        .post("/tokens", Administer, create_token)
        .post("/tokens/{id}/revoke", Administer, revoke_token)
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

async fn tokens(State(services): State<Services>) -> Result<Listed<Token>> {
    Ok(Listed("tokens", services.accounts.tokens().await?))
}

/// Only for oneself: a token for someone else would let one person act as two.
async fn create_token(
    State(services): State<Services>,
    Caller(by): Caller,
    Json(grant): Json<NewToken>,
) -> Result<(StatusCode, Json<IssuedToken>)> {
    let issued = services.accounts.create_token(&by.user, grant).await?;
    services.publish().await;
    Ok((StatusCode::CREATED, Json(issued)))
}

async fn revoke_token(
    State(services): State<Services>,
    Path(id): Path<String>,
) -> Result<Json<Token>> {
    let token = services.accounts.revoke_token(&id).await?;
    services.publish().await;
    Ok(Json(token))
}
