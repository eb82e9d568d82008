//! Who may do what.

mod account;
mod claims;
mod edit;
mod grant;
mod principal;
mod spend_limit;
mod token;

pub use account::{
    AccountChange, AccountKind, NewUser, Password, PasswordChange, Role, User, UserStatus,
    may_be_one_person,
};
pub use claims::{RoleRules, names_for};
pub use edit::{AccountEdit, AccountEvent, EditRefusal, EventKind};
pub use grant::{Grant, KeyPrefix, Reach};
pub use principal::{Denied, Permission, Principal};
pub use spend_limit::SpendLimit;
pub use token::{NewToken, Token, TokenScope, TokenStatus};
