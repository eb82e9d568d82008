use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{InputError, Timestamp, UserName};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Role {
    #[serde(alias = "admin")]
    Admin,
    /// May read everything and change nothing.
    #[serde(alias = "auditor")]
    Auditor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum UserStatus {
    Active,
    Disabled,
    /// Gone for good. Its name stays taken, since the history names people by it.
    Removed,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub name: UserName,
    pub role: Role,
    pub status: UserStatus,
    /// None for an account made on the command line or at set-up.
    pub created_by: Option<String>,
    pub created_at: Timestamp,
    pub last_login_at: Option<Timestamp>,
    /// Raised by every change to the account, which ends the logins made before it.
    #[serde(skip)]
    pub generation: i64,
}

impl User {
    pub fn is_active(&self) -> bool {
        self.status == UserStatus::Active
    }

    pub fn administers(&self) -> bool {
        self.is_active() && self.role == Role::Admin
    }
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: UserName,
    pub role: Role,
    pub password: Password,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct PasswordChange {
    pub current_password: String,
    pub new_password: Password,
}

/// Something that one person did to another's account, role or credentials.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AccountChange {
    pub actor: String,
    pub at: Timestamp,
}

/// A password that is long enough to be set. It cannot be printed or serialised.
#[derive(Clone, Deserialize, JsonSchema, derive_more::Debug)]
#[serde(try_from = "String")]
#[debug("Password(..)")]
pub struct Password(String);

impl Password {
    /// OWASP's minimum where there is no second factor.
    pub const MIN_CHARS: usize = 15;
    pub const MAX_CHARS: usize = 256;

    pub fn reveal(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for Password {
    type Error = InputError;

    fn try_from(text: String) -> Result<Self, InputError> {
        if (Self::MIN_CHARS..=Self::MAX_CHARS).contains(&text.chars().count()) {
            return Ok(Self(text));
        }
        let (least, most) = (Self::MIN_CHARS, Self::MAX_CHARS);
        Err(InputError::new(format!("a password needs {least} to {most} characters")))
    }
}
