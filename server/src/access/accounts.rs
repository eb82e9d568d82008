use axum::http::StatusCode;
use domain::access::{AccountChange, NewToken, NewUser, Token, User};
use domain::{Digest, UserName};
use serde::Serialize;

use super::{password, store};
use crate::store::{Database, Tx};
use crate::{Clock, Error, Result, random_secret};

/// Lets secret scanners and people recognise a token.
pub(super) const TOKEN_PREFIX: &str = "pgt_";
const LOCK: &str = "accounts";

/// Users and tokens. It needs only a database, so the command line can use it with no server.
#[derive(Clone)]
pub struct Accounts {
    pub(super) database: Database,
    pub(super) clock: Clock,
}

/// The only time that a token's secret is known.
#[derive(Serialize)]
pub struct IssuedToken {
    #[serde(rename = "token")]
    pub secret: String,
    #[serde(flatten)]
    pub token: Token,
}

impl Accounts {
    pub fn new(database: Database, clock: Clock) -> Self {
        Self { database, clock }
    }

    /// `creator` is None on the command line.
    pub async fn add_user(&self, new: &NewUser, creator: Option<&UserName>) -> Result<User> {
        let password_hash = password::hash(new.password.reveal()).await?;
        let mut tx = self.database.write(LOCK).await?;
        let user = self.insert_user(&mut tx, new, password_hash, creator).await?;
        tx.commit().await?;
        Ok(user)
    }

    /// None if there is an admin already. Of two people who race, one wins.
    pub(super) async fn add_first_admin(&self, new: &NewUser) -> Result<Option<User>> {
        let password_hash = password::hash(new.password.reveal()).await?;
        let mut tx = self.database.write(LOCK).await?;
        if store::has_admin(&mut tx).await? {
            return Ok(None);
        }
        let user = self.insert_user(&mut tx, new, password_hash, None).await?;
        tx.commit().await?;
        Ok(Some(user))
    }

    async fn insert_user(
        &self,
        tx: &mut Tx,
        new: &NewUser,
        password_hash: String,
        creator: Option<&UserName>,
    ) -> Result<User> {
        let created_by = creator.map(ToString::to_string);
        let user = User {
            name: new.name.clone(),
            role: new.role,
            created_by,
            created_at: self.clock.now(),
        };
        if !store::add_user(tx, &user, password_hash).await? {
            return Err(Error::new(
                StatusCode::CONFLICT,
                "USER_EXISTS",
                format!("the user {} exists already", user.name),
            ));
        }
        if let Some(actor) = user.created_by.clone() {
            store::note_change(tx, &user.name, &AccountChange { actor, at: user.created_at })
                .await?;
        }
        Ok(user)
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        store::users(&mut self.database.read().await?).await
    }

    pub async fn has_admin(&self) -> Result<bool> {
        store::has_admin(&mut self.database.read().await?).await
    }

    pub async fn create_token(&self, owner: &UserName, grant: NewToken) -> Result<IssuedToken> {
        let mut tx = self.database.write(LOCK).await?;
        let unknown = || Error::not_found("UNKNOWN_USER", format!("there is no user {owner}"));
        let (user, _) = store::user(&mut tx, owner).await?.ok_or_else(unknown)?;
        grant.validate(user.role)?;

        // 256 random bits cannot be guessed, so a fast hash protects them as well as a slow one.
        let secret = format!("{TOKEN_PREFIX}{}", random_secret::<32>());
        let hash = Digest::of(&secret);
        let token = Token {
            id: hash.short().to_string(),
            user: user.name,
            grant,
            created_at: self.clock.now(),
            revoked_at: None,
        };
        store::add_token(&mut tx, &token, hash).await?;
        tx.announce().await?;
        tx.commit().await?;
        Ok(IssuedToken { secret, token })
    }

    pub async fn tokens(&self) -> Result<Vec<Token>> {
        store::tokens(&mut self.database.read().await?).await
    }

    pub async fn revoke_token(&self, id: &str) -> Result<Token> {
        let mut tx = self.database.write(LOCK).await?;
        let token = store::revoke_token(&mut tx, id, self.clock.now()).await?;
        let token =
            token.ok_or_else(|| Error::not_found("UNKNOWN_TOKEN", "no token has this id"))?;
        tx.announce().await?;
        tx.commit().await?;
        Ok(token)
    }
}
