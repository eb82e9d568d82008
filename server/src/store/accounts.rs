use std::collections::HashMap;
use std::sync::Arc;

use domain::access::{
    AccountChange, AccountEvent, EventKind, NewToken, Principal, Role, Token, User,
};
use domain::{Digest, Timestamp, UserName};

use super::database::Tx;
use super::query::{from_body, parsed, row, sql, to_body};
use crate::platform::Result;

row! {
    struct UserRow {
        name: String,
        role: String,
        status: String,
        password_hash: String,
        created_by: Option<String>,
        created_at: i64,
        last_login_at: Option<i64>,
        generation: i64,
    }
}

impl UserRow {
    fn user(&self) -> Result<User> {
        Ok(User {
            name: parsed(&self.name)?,
            role: parsed(&self.role)?,
            status: parsed(&self.status)?,
            created_by: self.created_by.clone(),
            created_at: Timestamp::from_micros(self.created_at),
            last_login_at: self.last_login_at.map(Timestamp::from_micros),
            generation: self.generation,
        })
    }
}

row! {
    struct TokenRow {
        id: String,
        user_name: String,
        body: String,
        created_at: i64,
        last_used_at: Option<i64>,
        revoked_at: Option<i64>,
    }
}

/// Returns false if the name is taken.
pub async fn add_user(tx: &mut Tx, user: &User, password_hash: String) -> Result<bool> {
    let added = sql("INSERT INTO users (name, role, password_hash, created_by, created_at) VALUES ($1, $2, $3, $4, $5)
         ON CONFLICT (name) DO NOTHING")
        .with((&user.name, user.role.to_string(), password_hash, user.created_by.clone()))
        .bind(user.created_at);
    Ok(added.execute(tx).await? == 1)
}

pub async fn update_user(tx: &mut Tx, user: &User) -> Result<()> {
    sql("UPDATE users SET role = $2, status = $3, generation = $4 WHERE name = $1")
        .with((&user.name, user.role.to_string(), user.status.to_string(), user.generation))
        .run(tx)
        .await
}

pub async fn set_password(tx: &mut Tx, name: &UserName, hash: &str) -> Result<()> {
    let update = sql("UPDATE users SET password_hash = $2 WHERE name = $1");
    update.with((name, hash)).run(tx).await
}

pub async fn note_login(tx: &mut Tx, name: &UserName, at: Timestamp) -> Result<()> {
    let update = sql("UPDATE users SET last_login_at = $2 WHERE name = $1");
    update.with((name, at)).run(tx).await
}

/// A user who has not been removed, and the hash of their password.
pub async fn user(tx: &mut Tx, name: &UserName) -> Result<Option<(User, String)>> {
    let row: Option<UserRow> = sql("SELECT * FROM users WHERE name = $1 AND status <> 'REMOVED'")
        .bind(name)
        .optional(tx)
        .await?;
    row.map(|row| Ok((row.user()?, row.password_hash))).transpose()
}

pub async fn users(tx: &mut Tx) -> Result<Vec<User>> {
    let query = sql("SELECT * FROM users WHERE status <> 'REMOVED' ORDER BY created_at, name");
    query.all(tx).await?.iter().map(UserRow::user).collect()
}

pub async fn has_admin(tx: &mut Tx) -> Result<bool> {
    let query = sql("SELECT name FROM users WHERE role = $1 LIMIT 1").bind(Role::Admin.to_string());
    Ok(query.optional::<(String,)>(tx).await?.is_some())
}

pub async fn add_event(
    tx: &mut Tx,
    user: &UserName,
    kind: EventKind,
    actor: Option<&UserName>,
    at: Timestamp,
) -> Result<()> {
    sql("INSERT INTO account_events (user_name, kind, actor, changed_at) VALUES ($1, $2, $3, $4)")
        .with((user, kind.to_string(), actor, at))
        .run(tx)
        .await
}

/// The latest, newest first.
pub async fn events(tx: &mut Tx, user: &UserName) -> Result<Vec<AccountEvent>> {
    let query = sql("SELECT kind, actor, changed_at FROM account_events
         WHERE user_name = $1 ORDER BY id DESC LIMIT 100");
    let event = |(kind, actor, at): (String, Option<String>, i64)| {
        Ok(AccountEvent { kind: parsed(&kind)?, actor, at: Timestamp::from_micros(at) })
    };
    query.bind(user).all(tx).await?.into_iter().map(event).collect()
}

/// What other people did to an account.
///
/// Follows the chain, or an account made by an account that one made would count as a stranger's.
pub async fn changes_to(
    tx: &mut Tx,
    user: &UserName,
    since: Timestamp,
) -> Result<Vec<AccountChange>> {
    let query = sql("WITH RECURSIVE chain (actor, changed_at) AS (
            SELECT actor, changed_at FROM account_events WHERE user_name = $1 AND changed_at >= $2
            UNION
            SELECT earlier.actor, earlier.changed_at FROM account_events AS earlier
            JOIN chain ON earlier.user_name = chain.actor WHERE earlier.changed_at >= $2
        )
        SELECT actor, changed_at FROM chain WHERE actor <> $1");
    let rows = query.with((user, since)).all(tx).await?;
    Ok(rows
        .into_iter()
        .map(|(actor, at)| AccountChange { actor, at: Timestamp::from_micros(at) })
        .collect())
}

pub async fn add_token(tx: &mut Tx, token: &Token, secret_hash: Digest) -> Result<()> {
    sql("INSERT INTO tokens (id, secret_hash, user_name, body, created_at) VALUES ($1, $2, $3, $4, $5)")
        .with((token.id.as_str(), secret_hash, &token.user, to_body(&token.grant)?))
        .bind(token.created_at)
        .run(tx).await
}

pub async fn tokens(tx: &mut Tx, now: Timestamp) -> Result<Vec<Token>> {
    let rows = sql("SELECT * FROM tokens ORDER BY created_at, id").all(tx).await?;
    rows.into_iter().map(|row| token(row, now)).collect()
}

pub async fn revoke_token(tx: &mut Tx, id: &str, at: Timestamp) -> Result<Option<Token>> {
    let update =
        sql("UPDATE tokens SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1 RETURNING *");
    update.with((id, at)).optional(tx).await?.map(|row| token(row, at)).transpose()
}

/// Never moves the time back: nodes save in no particular order.
pub async fn note_use(tx: &mut Tx, secret_hash: Digest, at: Timestamp) -> Result<()> {
    let update = sql("UPDATE tokens SET last_used_at = $2
         WHERE secret_hash = $1 AND (last_used_at IS NULL OR last_used_at < $2)");
    update.with((secret_hash, at)).run(tx).await
}

fn token(row: TokenRow, now: Timestamp) -> Result<Token> {
    let grant: NewToken = from_body(&row.body)?;
    let revoked_at = row.revoked_at.map(Timestamp::from_micros);
    Ok(Token {
        id: row.id,
        user: parsed(&row.user_name)?,
        status: grant.status(revoked_at, now),
        grant,
        created_at: Timestamp::from_micros(row.created_at),
        last_used_at: row.last_used_at.map(Timestamp::from_micros),
        revoked_at,
    })
}

/// Expired ones too: a snapshot may outlive any expiry, so each request checks that.
pub async fn valid_tokens(tx: &mut Tx) -> Result<HashMap<Digest, Arc<Principal>>> {
    let query = sql(
        "SELECT secret_hash, name, role, body FROM tokens JOIN users ON name = user_name WHERE revoked_at IS NULL",
    );
    let entry = |(hash, user, role, grant): (String, String, String, String)| {
        let (user, role, token) = (parsed(&user)?, parsed(&role)?, Some(from_body(&grant)?));
        let principal = Principal { user, role, token };
        Ok((parsed(&hash)?, Arc::new(principal)))
    };
    query.all(tx).await?.into_iter().map(entry).collect()
}
