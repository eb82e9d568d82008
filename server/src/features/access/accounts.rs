use std::net::IpAddr;
use std::sync::Arc;

use domain::UserName;
use domain::access::{
    AccountEdit, AccountEvent, AccountKind, EditRefusal, EventKind, Grant, NewUser, Password,
    PasswordChange, Token, TokenStatus, User, UserStatus,
};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::login::LOGINS_AT_ONCE;
use super::tokens::Uses;
use super::{Logins, password};
use crate::platform::{Clock, Error, Result};
use crate::shared::Seen;
use crate::store::{self, Database, Tx};

/// One lock for all accounts, or two admins could each step down on the strength of the other.
pub(super) const LOCK: &str = "accounts";

/// Users and tokens. It needs only a database, so the command line can use it with no server.
///
/// Wherever a method takes `by`, None stands for the command line.
#[derive(Clone)]
pub struct Accounts {
    pub(super) database: Database,
    pub(super) clock: Clock,
    pub(super) uses: Arc<Uses>,
    pub(super) logins: Arc<Semaphore>,
}

/// All that is known of one user.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    #[serde(flatten)]
    pub user: User,
    pub is_last_admin: bool,
    /// Those that work.
    pub tokens: Vec<Token>,
    /// The latest, newest first.
    pub events: Vec<AccountEvent>,
}

impl Accounts {
    pub fn new(database: Database, clock: Clock) -> Self {
        Self {
            logins: Semaphore::new(LOGINS_AT_ONCE).into(),
            database,
            clock,
            uses: Arc::default(),
        }
    }

    pub async fn add_user(&self, new: &NewUser, by: Option<&UserName>) -> Result<User> {
        let password_hash = hash_of(new).await?;
        let mut tx = self.write_as(by).await?;
        let user = self.insert_user(&mut tx, new, &password_hash, by).await?;
        tx.commit().await?;
        Ok(user)
    }

    /// None if there is an admin already. Of two people who race, one wins.
    pub(super) async fn add_first_admin(&self, new: &NewUser) -> Result<Option<User>> {
        let password_hash = hash_of(new).await?;
        let mut tx = self.database.write(LOCK).await?;
        if store::accounts::is_set_up(&mut tx).await? {
            return Ok(None);
        }
        let user = self.insert_user(&mut tx, new, &password_hash, None).await?;
        tx.commit().await?;
        Ok(Some(user))
    }

    async fn insert_user(
        &self,
        tx: &mut Tx,
        new: &NewUser,
        password_hash: &str,
        by: Option<&UserName>,
    ) -> Result<User> {
        let user = new.to_user(by, self.clock.now())?;
        if !store::accounts::add_user(tx, &user, password_hash, None).await? {
            let name = &user.name;
            let message = match store::accounts::user(tx, name).await? {
                Some(_) => format!("the user {name} exists already"),
                None => format!("{name} was removed, and the history still uses that name"),
            };
            return Err(Error::conflict("USER_EXISTS", message));
        }
        self.log(tx, &user.name, (EventKind::Created, user.access()), by).await.map(|()| user)
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        store::accounts::users(&mut self.database.read().await?).await
    }

    pub async fn account(&self, name: &UserName) -> Result<Account> {
        let mut tokens = self.tokens().await?;
        tokens.retain(|token| token.user == *name && token.status == TokenStatus::Active);
        let mut tx = self.database.read().await?;
        let user = existing(&mut tx, name).await?;
        let is_last_admin = user.is_last_admin(&store::accounts::users(&mut tx).await?);
        let events = store::account_events::of_user(&mut tx, name).await?;
        Ok(Account { user, is_last_admin, tokens, events })
    }

    pub async fn is_set_up(&self) -> Result<bool> {
        store::accounts::is_set_up(&mut self.database.read().await?).await
    }

    /// Ends the user's logins, and revokes the tokens that they may no longer hold.
    pub async fn edit_user(
        &self,
        name: &UserName,
        edit: AccountEdit,
        by: Option<&UserName>,
        seen: Seen,
    ) -> Result<User> {
        let mut tx = self.write_as(by).await?;
        let before = existing(&mut tx, name).await?;
        if let AccountEdit::Grants(grants) = &edit {
            Grant::check_size(grants)?;
        }
        let user = before.edited(&edit, &store::accounts::users(&mut tx).await?).map_err(
            |why| match why {
                EditRefusal::LastAdmin(_) => Error::conflict("LAST_ADMIN", why),
                _ => Error::unprocessable("ACCOUNT_CANNOT_CHANGE", why),
            },
        )?;
        // Or changing one's password over and over would keep one from being shut out.
        let takes_away = before.is_narrowed_to(&user);
        if !takes_away && seen.0.is_some_and(|generation| generation != before.generation) {
            return Err(Error::changed(format!(
                "Nothing was done, because the account of {name} has changed since you looked. Its changes are listed below."
            )));
        }
        // Recording it would cost the user their logins, and for a day their right to approve the actor.
        if user == before {
            return Ok(user);
        }
        if user.status == UserStatus::Removed {
            store::accounts::set_password(&mut tx, name, "").await?;
        }
        let user = self.record(&mut tx, user, edit.kind(), by).await?;
        tx.commit().await?;
        Ok(user)
    }

    /// Ends the user's logins, and lifts a stop on guesses. Their tokens stay.
    pub async fn reset_password(
        &self,
        name: &UserName,
        new: &Password,
        by: Option<&UserName>,
    ) -> Result<User> {
        // Or an unattended browser or a leaked token would be enough to take the account over.
        if by == Some(name) {
            let message = "to change your own password, give the current one";
            return Err(Error::unprocessable("OWN_PASSWORD", message));
        }
        let hash = password::hash(new.reveal()).await?;
        let mut tx = self.write_as(by).await?;
        let user = existing(&mut tx, name).await?;
        if user.kind != AccountKind::Password {
            return Err(Error::unprocessable(
                "ACCOUNT_CANNOT_CHANGE",
                format!("{name} has no password"),
            ));
        }
        store::accounts::set_password(&mut tx, name, &hash).await?;
        let user = self.record(&mut tx, user, EventKind::PasswordReset, by).await?;
        tx.commit().await?;
        Ok(user)
    }

    /// A wrong current password counts as a guess, as it does at a login.
    pub(super) async fn change_password(
        &self,
        name: &UserName,
        change: &PasswordChange,
        from: IpAddr,
    ) -> Result<User> {
        let wrong = || Error::unprocessable("WRONG_PASSWORD", "the current password is wrong");
        let proven = self.check_password(name, &change.current_password, from).await?;
        let proven = proven.ok_or_else(wrong)?;
        let hash = password::hash(change.new_password.reveal()).await?;
        let mut tx = self.database.write(LOCK).await?;
        let user = existing(&mut tx, name).await?;
        // A reset that came while the hashes were worked out must not be undone.
        if user.generation != proven.generation {
            return Err(wrong());
        }
        store::accounts::set_password(&mut tx, name, &hash).await?;
        let user = self.record(&mut tx, user, EventKind::PasswordChanged, Some(name)).await?;
        tx.commit().await?;
        Ok(user)
    }

    /// Looks at the actor again under the lock, or two admins could disable each other.
    pub(super) async fn write_as(&self, by: Option<&UserName>) -> Result<Tx> {
        let mut tx = self.database.write(LOCK).await?;
        if let Some(name) = by
            && !store::accounts::user(&mut tx, name)
                .await?
                .is_some_and(|(user, _)| user.administers())
        {
            return Err(Error::forbidden("FORBIDDEN", "you are no longer an admin"));
        }
        Ok(tx)
    }

    /// Stores a changed account, ends its logins, and revokes the tokens that it may no longer hold.
    pub(super) async fn record(
        &self,
        tx: &mut Tx,
        user: User,
        kind: EventKind,
        by: Option<&UserName>,
    ) -> Result<User> {
        let user = User { generation: user.generation + 1, ..user };
        store::accounts::update_user(tx, &user).await?;
        tx.announce().await?;
        self.log(tx, &user.name, (kind, user.access()), by).await?;
        let keeps = |token: &Token| kind != EventKind::RoleWithdrawn && user.may_hold(&token.grant);
        for token in store::accounts::tokens(tx, self.clock.now()).await? {
            if token.user == user.name && !keeps(&token) {
                self.revoke(tx, token, by).await?;
            }
        }
        Ok(user)
    }

    pub(super) async fn log(
        &self,
        tx: &mut Tx,
        user: &UserName,
        (kind, detail): (EventKind, String),
        by: Option<&UserName>,
    ) -> Result<()> {
        let (actor, at) = (by.map(ToString::to_string), self.clock.now());
        store::account_events::add(tx, user, AccountEvent { kind, detail, actor, at }).await
    }
}

/// Empty, which no password matches, for an account that has none.
async fn hash_of(new: &NewUser) -> Result<String> {
    match &new.password {
        Some(password) => password::hash(password.reveal()).await,
        None => Ok(String::new()),
    }
}

impl Logins {
    pub async fn add_user(&self, by: &UserName, new: &NewUser) -> Result<User> {
        self.check_scopes(new.grants.as_deref().unwrap_or_default())?;
        self.accounts.add_user(new, Some(by)).await
    }

    fn check_scopes(&self, grants: &[Grant]) -> Result<()> {
        grants.iter().flat_map(|it| &it.scopes).try_for_each(|it| self.settings.require_scope(it))
    }

    /// Returns only when this node's next request will see the change.
    pub async fn edit_user(
        &self,
        by: &UserName,
        name: &UserName,
        edit: AccountEdit,
        seen: Seen,
    ) -> Result<User> {
        if let AccountEdit::Grants(grants) = &edit {
            self.check_scopes(grants)?;
        }
        let user = self.accounts.edit_user(name, edit, Some(by), seen).await?;
        self.snapshots.publish().await;
        Ok(user)
    }
}

pub(super) async fn existing(tx: &mut Tx, name: &UserName) -> Result<User> {
    let unknown = || Error::not_found("UNKNOWN_USER", format!("there is no user {name}"));
    Ok(store::accounts::user(tx, name).await?.ok_or_else(unknown)?.0)
}
