//! Accounts, tokens, sessions, and telling who sent a request.

mod accounts;
mod caller;
mod csrf;
mod login;
mod password;
pub(crate) mod routes;
mod session;
mod session_store;
pub(crate) mod store;
mod tokens;

pub use accounts::{Account, Accounts};
pub use caller::Caller;
pub(crate) use csrf::refuse_cross_site;
pub use session::{change_password, sign_in, sign_out};
pub(crate) use session_store::session_layer;
pub use tokens::IssuedToken;
