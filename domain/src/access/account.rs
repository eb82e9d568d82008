use std::fmt;

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use crate::{InputError, PromptKey, Scope, Timestamp, UserName};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE", ascii_case_insensitive)]
pub enum Role {
    #[serde(alias = "admin")]
    Admin,
    /// May read everything and change nothing.
    #[serde(alias = "auditor")]
    Auditor,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum TokenScope {
    /// All that the token's owner may do.
    Admin,
    /// For CI: push bundles, add cases, evaluate.
    Publish,
    /// For applications: render, and call the gateway.
    Runtime,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct User {
    pub name: UserName,
    pub role: Role,
    /// None for an account made on the command line or at set-up.
    pub created_by: Option<String>,
    pub created_at: Timestamp,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewUser {
    pub name: UserName,
    pub role: Role,
    pub password: Password,
}

/// Something that one person did to another's account, role or credentials.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct AccountChange {
    pub actor: String,
    pub at: Timestamp,
}

/// A token without its secret, which is only ever stored hashed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    pub user: UserName,
    #[serde(flatten)]
    pub grant: NewToken,
    pub created_at: Timestamp,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NewToken {
    pub scope: TokenScope,
    /// Ties a runtime token to one registry scope.
    pub registry_scope: Option<Scope>,
    /// Ties a runtime token to these keys. Empty means all.
    #[serde(default)]
    pub prompt_keys: Vec<PromptKey>,
}

impl NewToken {
    pub fn unrestricted(scope: TokenScope) -> Self {
        Self { scope, registry_scope: None, prompt_keys: Vec::new() }
    }

    pub fn validate(&self, owner: Role) -> Result<(), InputError> {
        let restricted = self.registry_scope.is_some() || !self.prompt_keys.is_empty();
        if restricted && self.scope != TokenScope::Runtime {
            return Err(InputError::new(
                "only a runtime token can be tied to a registry scope or to keys",
            ));
        }
        if owner != Role::Admin && self.scope != TokenScope::Admin {
            return Err(InputError::new(
                "an auditor only reads, so cannot own a publish or runtime token",
            ));
        }
        Ok(())
    }
}

/// A password that is long enough to be set. It cannot be printed or serialised.
#[derive(Clone, Deserialize)]
#[serde(try_from = "String")]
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
        Err(InputError::new(format!(
            "a password needs {} to {} characters",
            Self::MIN_CHARS,
            Self::MAX_CHARS
        )))
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Password(..)")
    }
}
