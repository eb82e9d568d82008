use std::num::NonZeroU32;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString};

use super::{Permission, Role, SpendLimit};

use crate::{InputError, PromptKey, Scope, Timestamp, UserName};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[derive(Display, EnumString, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub enum TokenScope {
    /// All that the token's owner may do.
    Admin,
    /// For CI: push bundles, add cases, evaluate, and see the board and the gate.
    Publish,
    /// For applications: render, and call the gateway.
    Runtime,
}

/// A token without its secret, which is only ever stored hashed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Token {
    pub id: String,
    pub user: UserName,
    #[serde(flatten)]
    pub grant: NewToken,
    /// As of the moment when it was read.
    pub status: TokenStatus,
    pub created_at: Timestamp,
    pub last_used_at: Option<Timestamp>,
    pub revoked_at: Option<Timestamp>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Display, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
#[strum(serialize_all = "UPPERCASE")]
pub enum TokenStatus {
    Active,
    Expired,
    Revoked,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct NewToken {
    /// What it is for, in its owner's words.
    pub name: Option<String>,
    pub scope: TokenScope,
    /// Ties a runtime token to one registry scope.
    pub registry_scope: Option<Scope>,
    /// Ties a runtime token to these keys. Empty means all.
    #[serde(default)]
    pub prompt_keys: Vec<PromptKey>,
    /// None means never.
    pub expires_at: Option<Timestamp>,
    /// The most renders and gateway calls of a runtime token, on each node.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requests_per_minute: Option<NonZeroU32>,
    /// What its gateway calls may cost in a UTC day, on all nodes together.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub dollars_per_day: Option<SpendLimit>,
}

impl Token {
    /// For the log.
    pub fn describe(&self) -> String {
        let NewToken { name, scope, expires_at, .. } = &self.grant;
        let ties = Some(self.grant.ties().join(", ")).filter(|ties| !ties.is_empty());
        let parts = [
            Some(format!("{scope} token {}", self.id)),
            name.as_ref().map(|name| format!("named {name}")),
            ties.map(|ties| format!("only {ties}")),
            self.grant.has_limits().then(|| format!("up to {}", self.grant.limits())),
            expires_at.map(|end| format!("until {}", end.readable())),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

impl NewToken {
    pub const MAX_NAME_CHARS: usize = 80;
    pub const MAX_DAYS: u64 = 3650;

    pub fn unrestricted(scope: TokenScope) -> Self {
        Self {
            name: None,
            scope,
            registry_scope: None,
            prompt_keys: Vec::new(),
            expires_at: None,
            requests_per_minute: None,
            dollars_per_day: None,
        }
    }

    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.expires_at.is_some_and(|end| end <= now)
    }

    pub fn status(&self, revoked_at: Option<Timestamp>, now: Timestamp) -> TokenStatus {
        match revoked_at {
            Some(_) => TokenStatus::Revoked,
            None if self.has_expired(now) => TokenStatus::Expired,
            None => TokenStatus::Active,
        }
    }

    pub fn suits(&self, owner: Role) -> bool {
        owner.has(match self.scope {
            TokenScope::Admin => Permission::Read,
            TokenScope::Publish => Permission::Publish,
            TokenScope::Runtime => Permission::Serve,
        })
    }

    /// The registry scope and the keys that it is tied to.
    pub fn ties(&self) -> Vec<&str> {
        let scope = self.registry_scope.iter().map(Scope::as_str);
        scope.chain(self.prompt_keys.iter().map(PromptKey::as_str)).collect()
    }

    pub fn has_limits(&self) -> bool {
        self.requests_per_minute.is_some() || self.dollars_per_day.is_some()
    }

    /// Empty if it has none.
    pub fn limits(&self) -> String {
        let rate = self.requests_per_minute.map(|most| format!("{most}/min"));
        let spend = self.dollars_per_day.map(|most| format!("{most}/day"));
        rate.into_iter().chain(spend).collect::<Vec<_>>().join(", ")
    }

    pub fn validate(&self, owner: Role, now: Timestamp) -> Result<(), InputError> {
        let (chars, days) = (Self::MAX_NAME_CHARS, Self::MAX_DAYS);
        let name = self.name.as_deref().unwrap_or_default();
        let latest = now + Duration::from_hours(24 * days);
        let fault = if !self.ties().is_empty() && self.scope != TokenScope::Runtime {
            "only a runtime token can be tied to a registry scope or to keys".to_owned()
        } else if self.has_limits() && self.scope != TokenScope::Runtime {
            "only a runtime token can have a limit on requests or on spend".to_owned()
        } else if !self.suits(owner) && owner == Role::Editor {
            "an editor cannot own a runtime token, whose scores steer the guard".to_owned()
        } else if !self.suits(owner) {
            "an auditor only reads, so cannot own a publish or runtime token".to_owned()
        } else if name.chars().count() > chars || name.contains(char::is_control) {
            format!("a token's name is one line of up to {chars} characters")
        } else if self.has_expired(now) || self.expires_at > Some(latest) {
            format!("a token expires in the future and within {days} days, or never")
        } else {
            return Ok(());
        };
        Err(InputError::new(fault))
    }
}
