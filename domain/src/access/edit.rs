//! Changing an account's role or status.

use schemars::JsonSchema;
use serde::Serialize;
use strum::{Display, EnumString};

use super::{NewToken, Role, User, UserStatus};
use crate::{Timestamp, UserName};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum AccountEdit {
    Role(Role),
    Status(UserStatus),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, EnumString, Serialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum EventKind {
    Created,
    MadeAdmin,
    MadeAuditor,
    Disabled,
    Enabled,
    Removed,
    PasswordChanged,
    PasswordReset,
}

/// One line of an account's history.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
pub struct AccountEvent {
    pub kind: EventKind,
    /// None on the command line and at set-up.
    pub actor: Option<String>,
    pub at: Timestamp,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{0} is the last admin; make someone else an admin first")]
pub struct LastAdmin(pub UserName);

impl AccountEdit {
    pub fn kind(self) -> EventKind {
        match self {
            Self::Role(Role::Admin) => EventKind::MadeAdmin,
            Self::Role(Role::Auditor) => EventKind::MadeAuditor,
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

    pub fn edited(&self, edit: AccountEdit, everyone: &[Self]) -> Result<Self, LastAdmin> {
        let edited = match edit {
            AccountEdit::Role(role) => Self { role, ..self.clone() },
            AccountEdit::Status(status) => Self { status, ..self.clone() },
        };
        if self.is_last_admin(everyone) && !edited.administers() {
            return Err(LastAdmin(edited.name));
        }
        Ok(edited)
    }

    pub fn may_hold(&self, token: &NewToken) -> bool {
        self.is_active() && token.suits(self.role)
    }
}
