//! Issuing and revoking tokens, and noting when each was last used.

use std::collections::HashMap;

use domain::access::{AccountKind, EventKind, NewToken, Permission, Principal, Token, TokenStatus};
use domain::{Digest, Timestamp, UserName};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use super::Logins;
use super::accounts::{Accounts, LOCK, existing};
use crate::platform::{Error, Result, random_secret};
use crate::store::{self, Tx};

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
    pub async fn create_token(
        &self,
        owner: &UserName,
        grant: NewToken,
        by: Option<&UserName>,
    ) -> Result<IssuedToken> {
        let for_another = by.filter(|by| *by != owner);
        let mut tx = self.write_as(for_another).await?;
        let (user, now) = (existing(&mut tx, owner).await?, self.clock.now());
        if !user.is_active() {
            return Err(Error::unprocessable("USER_DISABLED", format!("{owner} is disabled")));
        }
        // A token for another person, or one that a service makes itself, would let one act as two.
        if by.is_some() && for_another.is_some() != (user.kind == AccountKind::Service) {
            let message =
                "a person makes their own tokens, and an admin those of a service account";
            return Err(Error::forbidden("FORBIDDEN", message));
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
        self.log(&mut tx, owner, (EventKind::TokenCreated, token.describe()), by).await?;
        tx.commit().await?;
        Ok(IssuedToken { secret, token })
    }

    /// Oldest first.
    pub async fn tokens(&self) -> Result<Vec<Token>> {
        drop(self.save_uses().await.inspect_err(Error::log));
        store::accounts::tokens(&mut self.database.read().await?, self.clock.now()).await
    }

    pub async fn revoke_token(&self, id: &str, by: Option<&Principal>) -> Result<Token> {
        let mut tx = self.database.write(LOCK).await?;
        let token = store::accounts::one_token(&mut tx, id, self.clock.now()).await?;
        let token =
            token.ok_or_else(|| Error::not_found("UNKNOWN_TOKEN", "no token has this id"))?;
        if let Some(by) = by.filter(|by| by.user != token.user) {
            by.require(Permission::Administer)?;
        }
        tx.announce().await?;
        let token = self.revoke(&mut tx, token, by.map(|by| &by.user)).await?;
        tx.commit().await.map(|()| token)
    }

    pub(super) async fn revoke(
        &self,
        tx: &mut Tx,
        token: Token,
        by: Option<&UserName>,
    ) -> Result<Token> {
        if token.revoked_at.is_none() {
            self.log(tx, &token.user, (EventKind::TokenRevoked, token.describe()), by).await?;
        }
        store::accounts::revoke_token(tx, &token.id, self.clock.now()).await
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
    /// Everyone's for an admin or an auditor, and otherwise one's own.
    pub async fn tokens(&self, by: &Principal) -> Result<Vec<Token>> {
        let mut tokens = self.accounts.tokens().await?;
        tokens.retain(|token| token.user == by.user || by.may(Permission::Audit));
        Ok(tokens)
    }

    pub async fn create_token(
        &self,
        by: &UserName,
        owner: &UserName,
        grant: NewToken,
    ) -> Result<IssuedToken> {
        grant.registry_scope.iter().try_for_each(|scope| self.settings.require_scope(scope))?;
        let issued = self.accounts.create_token(owner, grant, Some(by)).await?;
        self.snapshots.publish().await;
        Ok(issued)
    }

    pub async fn revoke_token(&self, by: &Principal, id: &str) -> Result<Token> {
        let token = self.accounts.revoke_token(id, Some(by)).await?;
        self.snapshots.publish().await;
        Ok(token)
    }
}
