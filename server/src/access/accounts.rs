use std::net::IpAddr;
use std::sync::Arc;

use axum::http::StatusCode;
use domain::UserName;
use domain::access::{
    AccountEvent, Edit, EventKind, NewUser, Password, PasswordChange, Status, Token, TokenStatus,
    User,
};
use schemars::JsonSchema;
use serde::Serialize;
use tokio::sync::Semaphore;

use super::login::LOGINS_AT_ONCE;
use super::tokens::Uses;
use super::{password, store};
use crate::store::{Database, Tx};
use crate::{Clock, Error, Result, Services};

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
        let password_hash = password::hash(new.password.reveal()).await?;
        let mut tx = self.write_as(by).await?;
        let user = self.insert_user(&mut tx, new, password_hash, by).await?;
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
        by: Option<&UserName>,
    ) -> Result<User> {
        let user = User {
            name: new.name.clone(),
            role: new.role,
            status: Status::Active,
            created_by: by.map(ToString::to_string),
            created_at: self.clock.now(),
            last_login_at: None,
            generation: 0,
        };
        if !store::add_user(tx, &user, password_hash).await? {
            let name = &user.name;
            let message = match store::user(tx, name).await? {
                Some(_) => format!("the user {name} exists already"),
                None => format!("{name} was removed, and the history still uses that name"),
            };
            return Err(Error::new(StatusCode::CONFLICT, "USER_EXISTS", message));
        }
        store::add_event(tx, &user.name, EventKind::Created, by, user.created_at).await?;
        Ok(user)
    }

    pub async fn users(&self) -> Result<Vec<User>> {
        store::users(&mut self.database.read().await?).await
    }

    pub async fn account(&self, name: &UserName) -> Result<Account> {
        let mut tokens = self.tokens().await?;
        tokens.retain(|token| token.user == *name && token.status == TokenStatus::Active);
        let mut tx = self.database.read().await?;
        let user = existing(&mut tx, name).await?;
        let is_last_admin = user.is_last_admin(&store::users(&mut tx).await?);
        Ok(Account { user, is_last_admin, tokens, events: store::events(&mut tx, name).await? })
    }

    pub async fn has_admin(&self) -> Result<bool> {
        store::has_admin(&mut self.database.read().await?).await
    }

    /// Ends the user's logins, and revokes the tokens that they may no longer hold.
    pub async fn edit_user(
        &self,
        name: &UserName,
        edit: Edit,
        by: Option<&UserName>,
    ) -> Result<User> {
        let mut tx = self.write_as(by).await?;
        let before = existing(&mut tx, name).await?;
        let user = before
            .edited(edit, &store::users(&mut tx).await?)
            .map_err(|last| Error::new(StatusCode::CONFLICT, "LAST_ADMIN", last))?;
        // Recording it would cost the user their logins, and their standing as a second person.
        if user == before {
            return Ok(user);
        }
        let now = self.clock.now();
        for token in store::tokens(&mut tx, now).await? {
            if token.user == user.name && !user.may_hold(&token.grant) {
                store::revoke_token(&mut tx, &token.id, now).await?;
            }
        }
        if user.status == Status::Removed {
            store::set_password(&mut tx, name, "").await?;
        }
        let user = self.record(&mut tx, user, edit.kind(), by).await?;
        tx.announce().await?;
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
        store::set_password(&mut tx, name, &hash).await?;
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
        store::set_password(&mut tx, name, &hash).await?;
        let user = self.record(&mut tx, user, EventKind::PasswordChanged, Some(name)).await?;
        tx.commit().await?;
        Ok(user)
    }

    /// Looks at the actor again under the lock, or two admins could disable each other.
    async fn write_as(&self, by: Option<&UserName>) -> Result<Tx> {
        let mut tx = self.database.write(LOCK).await?;
        if let Some(name) = by
            && !store::user(&mut tx, name).await?.is_some_and(|(user, _)| user.administers())
        {
            return Err(Error::new(
                StatusCode::FORBIDDEN,
                "FORBIDDEN",
                "you are no longer an admin",
            ));
        }
        Ok(tx)
    }

    async fn record(
        &self,
        tx: &mut Tx,
        user: User,
        kind: EventKind,
        by: Option<&UserName>,
    ) -> Result<User> {
        let user = User { generation: user.generation + 1, ..user };
        store::update_user(tx, &user).await?;
        store::add_event(tx, &user.name, kind, by, self.clock.now()).await?;
        Ok(user)
    }
}

impl Services {
    /// Returns only when this node's next request will see the change.
    pub async fn edit_user(&self, by: &UserName, name: &UserName, edit: Edit) -> Result<User> {
        let user = self.accounts.edit_user(name, edit, Some(by)).await?;
        self.publish().await;
        Ok(user)
    }
}

pub(super) async fn existing(tx: &mut Tx, name: &UserName) -> Result<User> {
    let unknown = || Error::not_found("UNKNOWN_USER", format!("there is no user {name}"));
    Ok(store::user(tx, name).await?.ok_or_else(unknown)?.0)
}
