use std::collections::HashMap;
use std::sync::Arc;

use domain::access::{AccountChange, Principal, Role, Token, User};
use domain::{Digest, Timestamp, UserName};
use sqlx::FromRow;

use crate::Result;
use crate::store::{Tx, from_body, parsed, sql, to_body};

#[derive(FromRow)]
struct UserRow {
    name: String,
    role: String,
    password_hash: String,
    created_by: Option<String>,
    created_at: i64,
}

impl UserRow {
    fn user(&self) -> Result<User> {
        Ok(User {
            name: parsed(&self.name)?,
            role: parsed(&self.role)?,
            created_by: self.created_by.clone(),
            created_at: Timestamp::from_micros(self.created_at),
        })
    }
}

#[derive(FromRow)]
struct TokenRow {
    id: String,
    user_name: String,
    body: String,
    created_at: i64,
    revoked_at: Option<i64>,
}

/// Returns false if the name is taken.
pub async fn add_user(tx: &mut Tx, user: &User, password_hash: String) -> Result<bool> {
    let added = sql("INSERT INTO users (name, role, password_hash, created_by, created_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (name) DO NOTHING")
    .bind(&user.name)
    .bind(user.role.to_string())
    .bind(password_hash)
    .bind(user.created_by.clone())
    .bind(user.created_at);
    Ok(added.execute(tx).await? == 1)
}

/// A user, and the hash of their password.
pub async fn user(tx: &mut Tx, name: &UserName) -> Result<Option<(User, String)>> {
    let row: Option<UserRow> =
        sql("SELECT * FROM users WHERE name = $1").bind(name).optional(tx).await?;
    row.map(|row| Ok((row.user()?, row.password_hash))).transpose()
}

pub async fn users(tx: &mut Tx) -> Result<Vec<User>> {
    sql("SELECT * FROM users ORDER BY created_at, name")
        .all(tx)
        .await?
        .iter()
        .map(UserRow::user)
        .collect()
}

pub async fn has_admin(tx: &mut Tx) -> Result<bool> {
    let query = sql("SELECT name FROM users WHERE role = $1 LIMIT 1").bind(Role::Admin.to_string());
    Ok(query.optional::<(String,)>(tx).await?.is_some())
}

pub async fn note_change(tx: &mut Tx, user: &UserName, change: &AccountChange) -> Result<()> {
    let insert =
        sql("INSERT INTO account_changes (user_name, actor, changed_at) VALUES ($1, $2, $3)");
    insert.bind(user).bind(change.actor.as_str()).bind(change.at).execute(tx).await.map(drop)
}

/// Follows the chain, or an account made by an account that one made would count as a stranger's.
pub async fn changes_to(
    tx: &mut Tx,
    user: &UserName,
    since: Timestamp,
) -> Result<Vec<AccountChange>> {
    let query = sql("WITH RECURSIVE chain (actor, changed_at) AS (
            SELECT actor, changed_at FROM account_changes WHERE user_name = $1 AND changed_at >= $2
            UNION
            SELECT earlier.actor, earlier.changed_at FROM account_changes AS earlier
            JOIN chain ON earlier.user_name = chain.actor WHERE earlier.changed_at >= $2
        )
        SELECT actor, changed_at FROM chain");
    let rows = query.bind(user).bind(since).all(tx).await?;
    Ok(rows
        .into_iter()
        .map(|(actor, at)| AccountChange { actor, at: Timestamp::from_micros(at) })
        .collect())
}

pub async fn add_token(tx: &mut Tx, token: &Token, secret_hash: Digest) -> Result<()> {
    sql("INSERT INTO tokens (id, secret_hash, user_name, body, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(token.id.as_str())
        .bind(secret_hash)
        .bind(&token.user)
        .bind(to_body(&token.grant)?)
        .bind(token.created_at)
        .execute(tx)
        .await
        .map(drop)
}

pub async fn tokens(tx: &mut Tx) -> Result<Vec<Token>> {
    sql("SELECT * FROM tokens ORDER BY created_at, id")
        .all(tx)
        .await?
        .into_iter()
        .map(token)
        .collect()
}

pub async fn revoke_token(tx: &mut Tx, id: &str, at: Timestamp) -> Result<Option<Token>> {
    let update =
        sql("UPDATE tokens SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1 RETURNING *");
    update.bind(id).bind(at).optional(tx).await?.map(token).transpose()
}

fn token(row: TokenRow) -> Result<Token> {
    Ok(Token {
        id: row.id,
        user: parsed(&row.user_name)?,
        grant: from_body(&row.body)?,
        created_at: Timestamp::from_micros(row.created_at),
        revoked_at: row.revoked_at.map(Timestamp::from_micros),
    })
}

pub async fn valid_tokens(tx: &mut Tx) -> Result<HashMap<Digest, Arc<Principal>>> {
    let query = sql(
        "SELECT secret_hash, name, role, body FROM tokens JOIN users ON name = user_name WHERE revoked_at IS NULL",
    );
    let entry = |(hash, user, role, grant): (String, String, String, String)| {
        let principal = Principal {
            user: parsed(&user)?,
            role: parsed(&role)?,
            token: Some(from_body(&grant)?),
        };
        Ok((parsed(&hash)?, Arc::new(principal)))
    };
    query.all(tx).await?.into_iter().map(entry).collect()
}
