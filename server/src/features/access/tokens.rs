//! Issuing and revoking tokens, and noting when each was last used.

use std::collections::HashMap;

use domain::access::{NewToken, Token, TokenStatus};
use domain::{Digest, Timestamp, UserName};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use super::Logins;
use super::accounts::{Accounts, LOCK, existing};
use crate::platform::{Error, Result, random_secret};
use crate::store;

/// Lets secret scanners and people recognise a token.
pub(super) const TOKEN_PREFIX: &str = "pgt_";

/// The only time that a token's secret is known.
#[derive(Serialize, JsonSchema)]
pub struct IssuedToken {
    #[serde(rename = "token")]
    pub secret: String,
    #[serde(flatten)]
    pub token: Token,
}

/// The latest uses that the database has not heard of, by the hash of the secret.
#[derive(Default)]
pub(super) struct Uses(Mutex<HashMap<Digest, Timestamp>>);

impl Uses {
    pub fn note(&self, token: Digest, at: Timestamp) {
        self.0.lock().insert(token, at);
    }
}

impl Accounts {
    pub async fn create_token(&self, owner: &UserName, grant: NewToken) -> Result<IssuedToken> {
        let mut tx = self.database.write(LOCK).await?;
        let (user, now) = (existing(&mut tx, owner).await?, self.clock.now());
        if !user.is_active() {
            return Err(Error::unprocessable("USER_DISABLED", format!("{owner} is disabled")));
        }
        grant.validate(user.role, now)?;

        // 256 random bits cannot be guessed, so a fast hash protects them as well as a slow one.
        let secret = format!("{TOKEN_PREFIX}{}", random_secret::<32>());
        let hash = Digest::of(&secret);
        let token = Token {
            id: hash.short().to_string(),
            user: user.name,
            grant,
            status: TokenStatus::Active,
            created_at: now,
            last_used_at: None,
            revoked_at: None,
        };
        store::accounts::add_token(&mut tx, &token, hash).await?;
        tx.announce().await?;
        tx.commit().await?;
        Ok(IssuedToken { secret, token })
    }

    /// Oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        drop(self.save_uses().await.inspect_err(Error::log));
        store::accounts::tokens(&mut self.database.read().await?, self.clock.now()).await
    }

    pub async fn revoke_token(&self, id: &str) -> Result<Token> {
        let mut tx = self.database.write(LOCK).await?;
        let token = store::accounts::revoke_token(&mut tx, id, self.clock.now()).await?;
        let token =
            token.ok_or_else(|| Error::not_found("UNKNOWN_TOKEN", "no token has this id"))?;
        tx.announce().await?;
        tx.commit().await?;
        Ok(token)
    }

    /// What cannot be saved stays in memory for the next time. Saving a use twice does no harm.
    pub(crate) async fn save_uses(&self) -> Result<()> {
        let uses = self.uses.0.lock().clone();
        if uses.is_empty() {
            return Ok(());
        }
        let mut tx = self.database.write(LOCK).await?;
        for (token, at) in &uses {
            store::accounts::note_use(&mut tx, *token, *at).await?;
        }
        tx.commit().await?;
        self.uses.0.lock().retain(|token, at| uses.get(token) != Some(at));
        Ok(())
    }
}

impl Logins {
    /// Only for oneself: a token for someone else would let one person act as two.
    pub async fn create_token(&self, by: &UserName, grant: NewToken) -> Result<IssuedToken> {
        let issued = self.accounts.create_token(by, grant).await?;
        self.snapshots.publish().await;
        Ok(issued)
    }

    pub async fn revoke_token(&self, id: &str) -> Result<Token> {
        let token = self.accounts.revoke_token(id).await?;
        self.snapshots.publish().await;
        Ok(token)
    }
}
