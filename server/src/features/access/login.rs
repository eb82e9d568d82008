//! Checking a password, with a limit on guesses, and making the first admin.

use std::net::IpAddr;
use std::time::Duration;

use axum::http::StatusCode;
use domain::access::{NewUser, Password, Role, User};
use domain::{Digest, UserName};

use super::accounts::Accounts;
use super::{Logins, password};
use crate::platform::{Error, Result};
use crate::store;

const WINDOW: Duration = Duration::from_mins(15);
const GUESSES_FROM_ONE_ADDRESS: i64 = 5;
/// Higher, so that one stranger cannot lock a user out from everywhere.
const GUESSES_FROM_ALL_ADDRESSES: i64 = 25;
/// Each waits for the database and for a hash, so a flood must be turned away before both.
pub(super) const LOGINS_AT_ONCE: usize = 32;

impl Accounts {
    /// None for a wrong password, and alike for a user who is unknown or disabled.
    pub(super) async fn check_password(
        &self,
        name: &UserName,
        password: &str,
        from: IpAddr,
    ) -> Result<Option<User>> {
        let _place = self.logins.try_acquire().map_err(|_| {
            let message = "too many people are signing in at once; try again in a moment";
            Error::new(StatusCode::TOO_MANY_REQUESTS, "LOGIN_THROTTLED", message)
        })?;
        let (user, stored) =
            store::accounts::user(&mut self.database.read().await?, name).await?.unzip();
        // Counted for each generation, so that a reset lets a locked-out user straight in.
        let account = format!("{name} {}", user.as_ref().map_or(0, |user| user.generation));
        // Hashed, because people type passwords into the name field.
        let subjects = [format!("{account} {from}"), account].map(Digest::of);
        self.count_guess(subjects).await?;

        let stored = stored.filter(|hash| !hash.is_empty());
        let right =
            password::matches(engine::text::head(password, Password::MAX_CHARS + 1), stored)
                .await?;
        let Some(user) = user.filter(|user| right && user.is_active()) else { return Ok(None) };

        let mut tx = self.database.write("login").await?;
        store::sessions::forget_guesses(&mut tx, subjects).await?;
        tx.commit().await?;
        Ok(Some(user))
    }

    /// Counts before the password is checked, so that parallel guesses cannot outrun the limit.
    /// The count is in the database, where all nodes share it.
    async fn count_guess(&self, subjects: [Digest; 2]) -> Result<()> {
        let now = self.clock.now();
        let mut tx = self.database.write("login").await?;
        for (subject, allowed) in
            subjects.into_iter().zip([GUESSES_FROM_ONE_ADDRESS, GUESSES_FROM_ALL_ADDRESSES])
        {
            if store::sessions::add_guess(&mut tx, subject, now, WINDOW).await? > allowed {
                let message = "there were too many wrong passwords; try again in 15 minutes";
                return Err(Error::new(StatusCode::TOO_MANY_REQUESTS, "LOGIN_THROTTLED", message));
            }
        }
        tx.commit().await
    }
}

impl Logins {
    pub async fn check_login(&self, name: &str, password: &str, from: IpAddr) -> Result<User> {
        if !self.settings.takes_passwords() {
            return Err(Error::forbidden("PASSWORDS_OFF", "passwords are switched off here"));
        }
        let message = "the user name or the password is wrong";
        let wrong = || Error::new(StatusCode::UNAUTHORIZED, "WRONG_LOGIN", message);
        let name: UserName = name.parse().map_err(|_| wrong())?;
        self.accounts.check_password(&name, password, from).await?.ok_or_else(wrong)
    }

    /// The secret of the set-up link. It is the same on every node, and None once it is not needed.
    pub async fn setup_code(&self) -> Result<Option<String>> {
        let is_open = self.settings.takes_passwords() && !self.accounts.is_set_up().await?;
        Ok(is_open.then(|| self.keys.derive("set-up").to_string()))
    }

    pub async fn check_setup_code(&self, code: &str) -> Result<()> {
        // Comparing hashes leaks nothing through its timing.
        let right =
            self.setup_code().await?.is_some_and(|ours| Digest::of(ours) == Digest::of(code));
        if right { Ok(()) } else { Err(setup_closed()) }
    }

    pub async fn set_up(&self, code: &str, name: UserName, password: Password) -> Result<User> {
        self.check_setup_code(code).await?;
        self.accounts
            .add_first_admin(&NewUser::person(name, Role::Admin, password))
            .await?
            .ok_or_else(setup_closed)
    }
}

fn setup_closed() -> Error {
    Error::forbidden("SETUP_CLOSED", "this set-up link is wrong, or has been used")
}
