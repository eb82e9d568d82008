use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::Grant;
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
    /// Writes and evaluates prompts, and asks for moves.
    #[serde(alias = "editor")]
    Editor,
    /// An editor who also moves traffic.
    #[serde(alias = "releaser")]
    Releaser,
}

impl Role {
    /// Whether grants decide which prompts it has. The others have all.
    pub fn has_grants(self) -> bool {
        matches!(self, Self::Editor | Self::Releaser)
    }

    pub(super) fn first_grants(self) -> Vec<Grant> {
        self.has_grants().then(Grant::default).into_iter().collect()
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum AccountKind {
    Password,
    /// The identity provider signs them in, and decides their role and grants.
    Oidc,
    /// Nobody signs in to it. It owns tokens, which outlast the admin who made them.
    Service,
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
    pub kind: AccountKind,
    pub role: Role,
    /// Only for an editor or a releaser.
    pub grants: Vec<Grant>,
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

    /// Its role and grants, in words.
    pub fn access(&self) -> String {
        let role = self.role.to_string().to_lowercase();
        match self.role.has_grants() {
            true => format!("{role} of {}", Grant::describe_all(&self.grants)),
            false => role,
        }
    }
}

/// Whether a reviewer cannot be told from those behind an act: its author or, for a service
/// account, whoever has made its tokens.
///
/// Nothing shows who has both a password and a single sign-on, so the two kinds never count as two.
pub fn may_be_one_person(behind: &[User], reviewer: &User) -> bool {
    let is_like = |user: &User| user.name == reviewer.name || user.kind != reviewer.kind;
    reviewer.kind == AccountKind::Service || behind.iter().any(is_like)
}

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: UserName,
    pub role: Role,
    /// For an editor or a releaser. None is every prompt, without users' text.
    pub grants: Option<Vec<Grant>>,
    /// A service account has none.
    pub password: Option<Password>,
    #[serde(default)]
    pub service: bool,
}

impl NewUser {
    pub fn person(name: UserName, role: Role, password: Password) -> Self {
        Self { name, role, grants: None, password: Some(password), service: false }
    }

    pub fn to_user(&self, by: Option<&UserName>, now: Timestamp) -> Result<User, InputError> {
        let grants = self.grants.clone().unwrap_or_else(|| self.role.first_grants());
        Grant::check_size(&grants)?;
        if !grants.is_empty() && !self.role.has_grants() {
            return Err(InputError::new("grants: only an editor or a releaser has any"));
        }
        let kind = match (self.service, &self.password) {
            (false, Some(_)) => AccountKind::Password,
            (true, None) => AccountKind::Service,
            _ => {
                return Err(InputError::new(
                    "password: a person needs one, and a service has none",
                ));
            }
        };
        // It could make an account with a password, and so let its holder act as two.
        if kind == AccountKind::Service && self.role == Role::Admin {
            return Err(InputError::new(super::EditRefusal::ServiceAdmin));
        }
        Ok(User {
            name: self.name.clone(),
            kind,
            role: self.role,
            grants,
            status: UserStatus::Active,
            created_by: by.map(ToString::to_string),
            created_at: now,
            last_login_at: None,
            generation: 0,
        })
    }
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
