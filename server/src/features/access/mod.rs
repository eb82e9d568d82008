//! Accounts, tokens, sessions, and telling who sent a request.

mod accounts;
mod caller;
mod csrf;
mod login;
mod oidc;
mod oidc_accounts;
mod password;
mod session;
mod tokens;

use std::sync::Arc;

use crate::platform::{Clock, Keyring, Settings};
use crate::shared::Snapshots;
use crate::store::Database;

pub use accounts::{Account, Accounts};
pub(crate) use csrf::{refuse_cross_site, token};
pub use oidc::{OIDC_CALLBACK, OidcAnswer, OidcStart};
pub(crate) use session::session_layer;
pub use session::{change_password, sign_in, sign_out};
pub use tokens::IssuedToken;

/// Tells who is calling, and makes changes of access known to this node at once.
pub struct Logins {
    pub(crate) settings: Arc<Settings>,
    pub(crate) database: Database,
    pub(crate) clock: Clock,
    pub(crate) keys: Arc<Keyring>,
    pub(crate) accounts: Accounts,
    pub(crate) snapshots: Arc<Snapshots>,
}
