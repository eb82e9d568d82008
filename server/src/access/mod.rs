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

pub use accounts::{Accounts, IssuedToken};
pub use caller::Caller;
pub(crate) use csrf::refuse_cross_site;
pub use session::{sign_in, sign_out};
pub(crate) use session_store::session_layer;
