//! Changing an account's role, grants or status.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{AccountKind, Grant, NewToken, Role, User, UserStatus};
use crate::{Timestamp, UserName};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum AccountEdit {
    Role(Role),
    Grants(Vec<Grant>),
    Status(UserStatus),
}

#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Display,
    EnumString,
    Serialize,
    Deserialize,
    JsonSchema
)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum EventKind {
    Created,
    MadeAdmin,
    MadeAuditor,
    MadeEditor,
    MadeReleaser,
    GrantsChanged,
    /// At a sign-in, no rule named them any more.
    RoleWithdrawn,
    Disabled,
    Enabled,
    Removed,
    PasswordChanged,
    PasswordReset,
    TokenCreated,
    TokenRevoked,
}

/// One line of an account's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AccountEvent {
    pub kind: EventKind,
    /// The role and grants that it left.
    pub detail: String,
    /// None on the command line, at set-up, and for the identity provider.
    pub actor: Option<String>,
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum EditRefusal {
    #[error("{0} is the last admin; make someone else an admin first")]
    LastAdmin(UserName),
    #[error("the identity provider decides this person's role and grants, at each sign-in")]
    FollowsClaims,
    #[error("a service account cannot be an admin")]
    ServiceAdmin,
    #[error("only an editor or a releaser has grants")]
    HasNoGrants,
}

impl AccountEdit {
    pub fn kind(&self) -> EventKind {
        match self {
            Self::Role(Role::Admin) => EventKind::MadeAdmin,
            Self::Role(Role::Auditor) => EventKind::MadeAuditor,
            Self::Role(Role::Editor) => EventKind::MadeEditor,
            Self::Role(Role::Releaser) => EventKind::MadeReleaser,
            Self::Grants(_) => EventKind::GrantsChanged,
            Self::Status(UserStatus::Active) => EventKind::Enabled,
            Self::Status(UserStatus::Disabled) => EventKind::Disabled,
            Self::Status(UserStatus::Removed) => EventKind::Removed,
        }
    }
}

impl User {
    pub fn is_last_admin(&self, everyone: &[Self]) -> bool {
        let is_another = |other: &Self| other.administers() && other.name != self.name;
        self.administers() && !everyone.iter().any(is_another)
    }

    pub fn edited(&self, edit: &AccountEdit, everyone: &[Self]) -> Result<Self, EditRefusal> {
        let mut edited = self.clone();
        match *edit {
            AccountEdit::Status(status) => edited.status = status,
            _ if self.kind == AccountKind::Oidc => return Err(EditRefusal::FollowsClaims),
            AccountEdit::Role(Role::Admin) if self.kind == AccountKind::Service => {
                return Err(EditRefusal::ServiceAdmin);
            }
            AccountEdit::Role(role) if role.has_grants() && self.role.has_grants() => {
                edited.role = role
            }
            AccountEdit::Role(role) => (edited.role, edited.grants) = (role, role.first_grants()),
            AccountEdit::Grants(_) if !self.role.has_grants() => {
                return Err(EditRefusal::HasNoGrants);
            }
            AccountEdit::Grants(ref grants) => edited.grants.clone_from(grants),
        }
        if self.is_last_admin(everyone) && !edited.administers() {
            return Err(EditRefusal::LastAdmin(edited.name));
        }
        Ok(edited)
    }

    /// Whether going from this to the other can only take rights away.
    pub fn is_narrowed_to(&self, other: &Self) -> bool {
        let is_lower = self.role == Role::Admin
            || (self.role, other.role) == (Role::Releaser, Role::Editor)
            || self.role == other.role;
        let no_new_grant =
            self.role == Role::Admin || other.grants.iter().all(|it| self.grants.contains(it));
        self != other && is_lower && no_new_grant && (self.is_active() || !other.is_active())
    }

    pub fn may_hold(&self, token: &NewToken) -> bool {
        self.is_active() && token.suits(self.role)
    }
}
