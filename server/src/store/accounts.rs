use std::collections::HashMap;
use std::sync::Arc;

use domain::access::{NewToken, Principal, Role, Token, User};
use domain::{Digest, Timestamp, UserName};

use super::database::Tx;
use super::query::{from_body, parsed, row, sql, to_body};
use crate::platform::Result;

row! {
    struct UserRow {
        name: String,
        kind: String, role: String, grants: String, status: String,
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
            kind: parsed(&self.kind)?,
            role: parsed(&self.role)?,
            grants: from_body(&self.grants)?,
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
pub async fn add_user(
    tx: &mut Tx,
    user: &User,
    password_hash: &str,
    subject: Option<Digest>,
) -> Result<bool> {
    let added = sql("INSERT INTO users (name, role, password_hash, created_by, created_at, kind, grants, subject)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT (name) DO NOTHING")
    .with((&user.name, user.role.to_string(), password_hash, user.created_by.clone()))
    .with((user.created_at, user.kind.to_string(), to_body(&user.grants)?, subject));
    Ok(added.execute(tx).await? == 1)
}

pub async fn update_user(tx: &mut Tx, user: &User) -> Result<()> {
    sql("UPDATE users SET role = $2, status = $3, generation = $4, grants = $5 WHERE name = $1")
        .with((&user.name, user.role.to_string(), user.status.to_string(), user.generation))
        .bind(to_body(&user.grants)?)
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

/// Whom the identity provider knows by this, even if they have been removed.
pub async fn by_subject(tx: &mut Tx, subject: Digest) -> Result<Option<User>> {
    let row = sql("SELECT * FROM users WHERE subject = $1").bind(subject).optional(tx).await?;
    row.as_ref().map(UserRow::user).transpose()
}

/// The person of this name or, for a service account, all who have made its tokens.
pub async fn people_behind(tx: &mut Tx, name: &str) -> Result<Vec<User>> {
    let query = sql("SELECT * FROM users WHERE kind <> 'SERVICE' AND (name = $1 OR name IN
         (SELECT actor FROM account_events WHERE user_name = $1 AND kind = 'TOKEN_CREATED'))");
    query.bind(name).all(tx).await?.iter().map(UserRow::user).collect()
}

/// The identity provider may take the last admin's role, and that must not open the set-up again.
pub async fn is_set_up(tx: &mut Tx) -> Result<bool> {
    let query = sql("SELECT name FROM users WHERE role = $1 OR kind = 'OIDC' LIMIT 1");
    Ok(query.bind(Role::Admin.to_string()).optional::<(String,)>(tx).await?.is_some())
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

pub async fn one_token(tx: &mut Tx, id: &str, now: Timestamp) -> Result<Option<Token>> {
    let row = sql("SELECT * FROM tokens WHERE id = $1").bind(id).optional(tx).await?;
    row.map(|row| token(row, now)).transpose()
}

pub async fn revoke_token(tx: &mut Tx, id: &str, at: Timestamp) -> Result<Token> {
    let update =
        sql("UPDATE tokens SET revoked_at = COALESCE(revoked_at, $2) WHERE id = $1 RETURNING *");
    token(update.with((id, at)).one(tx).await?, at)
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
        "SELECT secret_hash, name, role, grants, body FROM tokens JOIN users ON name = user_name WHERE revoked_at IS NULL",
    );
    let entry = |(hash, user, role, grants, grant): (String, String, String, String, String)| {
        let (user, role, token) = (parsed(&user)?, parsed(&role)?, Some(from_body(&grant)?));
        let principal = Principal { user, role, grants: from_body(&grants)?, token };
        Ok((parsed(&hash)?, Arc::new(principal)))
    };
    query.all(tx).await?.into_iter().map(entry).collect()
}
