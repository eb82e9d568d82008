//! Being signed in to the console.

use std::net::IpAddr;
use std::time::Duration;

use domain::access::{AccountKind, PasswordChange, Principal, User};
use domain::{Timestamp, UserName};
use serde::{Deserialize, Serialize};
use tower_sessions::cookie::SameSite;
use tower_sessions::{Expiry, Session, SessionManagerLayer};

use super::Logins;
use crate::platform::{Error, Result, Settings};
use crate::store::{self, LIFETIME, Sessions};

const IDLE_LIMIT: Duration = Duration::from_mins(30);
/// Activity is noted this coarsely, so that reading a page is seldom a write.
const ACTIVITY_STEP: Duration = Duration::from_mins(1);
const KEY: &str = "login";

#[derive(Serialize, Deserialize)]
struct Login {
    user: UserName,
    #[serde(default)]
    generation: i64,
    since: Timestamp,
    active_at: Timestamp,
}

pub async fn sign_in(logins: &Logins, session: &Session, user: &User) -> Result<()> {
    // A new id, in case someone else planted or saw the old one.
    session.cycle_id().await?;
    let now = logins.clock.now();
    let mut tx = logins.database.write("login").await?;
    store::accounts::note_login(&mut tx, &user.name, now).await?;
    tx.commit().await?;
    let login =
        Login { user: user.name.clone(), generation: user.generation, since: now, active_at: now };
    Ok(session.insert(KEY, login).await?)
}

/// Changes the caller's own password, and ends all their logins but the one that asked.
pub async fn change_password(
    logins: &Logins,
    session: &Session,
    by: &Principal,
    change: &PasswordChange,
    from: IpAddr,
) -> Result<User> {
    let user = logins.accounts.change_password(&by.user, change, from).await?;
    if by.token.is_none() {
        sign_in(logins, session, &user).await?;
    }
    Ok(user)
}

pub async fn sign_out(session: &Session) -> Result<()> {
    Ok(session.flush().await?)
}

/// Who is signed in. `by_person` is false for a page's background request, which is no activity.
pub(super) async fn resume(
    logins: &Logins,
    session: &Session,
    by_person: bool,
) -> Result<Option<Principal>> {
    let Some(login) = session.get::<Login>(KEY).await? else { return Ok(None) };
    let now = logins.clock.now();
    if login.since + LIFETIME <= now || login.active_at + IDLE_LIMIT <= now {
        return sign_out(session).await.map(|()| None);
    }
    // Read each time, so that a change to the account ends this login at once, on every node.
    let user = store::accounts::user(&mut logins.database.read().await?, &login.user).await?;
    let is_allowed = |user: &User| match user.kind {
        AccountKind::Password => logins.settings.takes_passwords(),
        AccountKind::Oidc => logins.settings.oidc.is_some(),
        AccountKind::Service => false,
    };
    let Some((user, _)) =
        user.filter(|(user, _)| user.generation == login.generation && is_allowed(user))
    else {
        return sign_out(session).await.map(|()| None);
    };
    if by_person && login.active_at + ACTIVITY_STEP <= now {
        session.insert(KEY, Login { active_at: now, ..login }).await?;
    }
    Ok(Some(Principal::of(user, None)))
}

impl From<tower_sessions::session::Error> for Error {
    fn from(error: tower_sessions::session::Error) -> Self {
        match error {
            tower_sessions::session::Error::Store(_) => Self::database_unavailable(error),
            tower_sessions::session::Error::SerdeJson(_) => Self::internal(error),
        }
    }
}

/// The name and the path of the console's cookie, and whether it needs TLS.
pub(super) fn cookie_place(settings: &Settings) -> (&'static str, &str, bool) {
    let secure = settings.public_url.as_ref().is_some_and(|url| url.scheme() == "https");
    // Browsers honour the stricter prefix only for a cookie on the whole host.
    match (secure, settings.base_path.as_str()) {
        (true, "") => ("__Host-promptgate", "/", secure),
        (true, path) => ("__Secure-promptgate", path, secure),
        (false, "") => ("promptgate", "/", secure),
        (false, path) => ("promptgate", path, secure),
    }
}

pub(crate) fn session_layer(logins: &Logins) -> SessionManagerLayer<Sessions> {
    let (name, path, secure) = cookie_place(&logins.settings);
    SessionManagerLayer::new(Sessions {
        database: logins.database.clone(),
        clock: logins.clock.clone(),
    })
    .with_name(name)
    .with_path(path.to_owned())
    .with_secure(secure)
    .with_same_site(SameSite::Lax)
    .with_expiry(Expiry::OnSessionEnd)
}
