//! Issuing and revoking tokens, and noting when each was last used.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use domain::access::{NewToken, Token, TokenStatus};
use domain::{Digest, Timestamp, UserName};
use schemars::JsonSchema;
use serde::Serialize;

use super::accounts::{LOCK, existing};
use super::{Accounts, store};
use crate::{Error, Result, Services, random_secret};

/// Lets secret scanners and people recognise a token.
pub(super) const TOKEN_PREFIX: &str = "pgt_";
const SAVE_INTERVAL: Duration = Duration::from_secs(30);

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
        self.unsaved().insert(token, at);
    }

    fn unsaved(&self) -> MutexGuard<'_, HashMap<Digest, Timestamp>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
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
        store::add_token(&mut tx, &token, hash).await?;
        tx.announce().await?;
        tx.commit().await?;
        Ok(IssuedToken { secret, token })
    }

    /// Oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        self.save_uses().await;
        store::tokens(&mut self.database.read().await?, self.clock.now()).await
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

    /// What cannot be saved stays in memory for the next time. Saving a use twice does no harm.
    pub(crate) async fn save_uses(&self) {
        let uses = self.uses.unsaved().clone();
        if uses.is_empty() {
            return;
        }
        let save = async {
            let mut tx = self.database.write(LOCK).await?;
            for (token, at) in &uses {
                store::note_use(&mut tx, *token, *at).await?;
            }
            tx.commit().await
        };
        match save.await {
            Ok(()) => self.uses.unsaved().retain(|token, at| uses.get(token) != Some(at)),
            Err(error) => error.log(),
        }
    }
}

impl Services {
    /// Only for oneself: a token for someone else would let one person act as two.
    pub async fn create_token(&self, by: &UserName, grant: NewToken) -> Result<IssuedToken> {
        let issued = self.accounts.create_token(by, grant).await?;
        self.publish().await;
        Ok(issued)
    }

    pub async fn revoke_token(&self, id: &str) -> Result<Token> {
        let token = self.accounts.revoke_token(id).await?;
        self.publish().await;
        Ok(token)
    }

    pub(crate) async fn keep_saving_token_uses(self) {
        loop {
            tokio::time::sleep(SAVE_INTERVAL).await;
            self.accounts.save_uses().await;
        }
    }
}
