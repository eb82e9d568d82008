//! Argon2id with OWASP's parameters, which are the crate's defaults.

use argon2::Argon2;
use argon2::password_hash::{PasswordHasher as _, PasswordVerifier as _};
use tokio::sync::Semaphore;

use crate::platform::{Error, Result};

/// Each hash takes 19 MiB and a core. A flood of logins must leave both for the gateway.
static TURNS: Semaphore = Semaphore::const_new(2);

pub(super) async fn hash(password: &str) -> Result<String> {
    let password = password.to_owned();
    let hashed = in_turn(move || {
        Argon2::default().hash_password(password.as_bytes()).map(|hash| hash.to_string())
    });
    hashed.await?.map_err(|error| Error::internal(anyhow::anyhow!("hashing a password: {error}")))
}

/// Takes as long with no stored hash, so that the time does not tell whether a user exists.
pub(super) async fn matches(password: &str, stored: Option<String>) -> Result<bool> {
    let Some(stored) = stored else { return hash(password).await.map(|_| false) };
    let password = password.to_owned();
    in_turn(move || Argon2::default().verify_password(password.as_bytes(), stored.as_str()).is_ok())
        .await
}

async fn in_turn<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let turn = TURNS.acquire().await.map_err(Error::internal)?;
    // The turn moves into the task, which runs on even if the caller hangs up.
    let task = tokio::task::spawn_blocking(move || (work(), turn));
    Ok(task.await.map_err(Error::internal)?.0)
}
