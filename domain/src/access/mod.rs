//! Who may do what.

mod account;
mod edit;
mod principal;
mod token;

pub use account::{AccountChange, NewUser, Password, PasswordChange, Role, Status, User};
pub use edit::{AccountEvent, Edit, EventKind, LastAdmin};
pub use principal::{Denied, Permission, Principal};
pub use token::{NewToken, Token, TokenScope, TokenStatus};
