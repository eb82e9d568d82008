//! Who may do what.

mod account;
mod edit;
mod principal;
mod token;

pub use account::{AccountChange, NewUser, Password, PasswordChange, Role, User, UserStatus};
pub use edit::{AccountEdit, AccountEvent, EventKind, LastAdmin};
pub use principal::{Denied, Permission, Principal};
pub use token::{NewToken, Token, TokenScope, TokenStatus};
