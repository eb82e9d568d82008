//! Who may do what.

mod account;
mod principal;

pub use account::{AccountChange, NewToken, NewUser, Password, Role, Token, TokenScope, User};
pub use principal::{Denied, Permission, Principal};
