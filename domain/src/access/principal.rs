use serde::{Deserialize, Serialize};

use super::{Grant, NewToken, Reach, Role, TokenScope, User};
use crate::{PromptKey, Scope, UserName};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// See the console, and prompts with their figures.
    Read,
    /// What CI must see of that: the board, the gate, suites and evaluations.
    Follow,
    /// Read what users said and were answered.
    ReadText,
    /// Read what is of the whole installation: users, settings, the log.
    Audit,
    /// Push bundles, add cases, evaluate, and ask what the gate would say.
    Publish,
    /// Write drafts, try them, review pairs, and ask for a move.
    Edit,
    /// Move traffic, and approve another's move.
    Release,
    /// Change a policy, alter cases, waive the gate, erase, and manage access.
    Administer,
    /// Render, and call the gateway.
    Serve,
}

/// A signed-in user, or a token, which counts as its owner.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Principal {
    pub user: UserName,
    pub role: Role,
    pub grants: Vec<Grant>,
    pub token: Option<NewToken>,
}

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Denied {
    #[error("an auditor may only read")]
    ReadOnly,
    #[error("the role {} may not do this", .0.to_string().to_lowercase())]
    Role(Role),
    #[error("a {0} token may not do this")]
    TokenScope(TokenScope),
    #[error("this token is not for the prompt {0}")]
    Key(PromptKey),
    #[error("this token is not for the registry scope {0}")]
    Scope(Scope),
    /// It names no key, since the caller may have given only an id.
    #[error("your grants do not allow this for that prompt, or in that scope")]
    NotGranted,
    #[error("reading users' text takes a grant of its own, for that prompt and scope")]
    NoText,
}

impl Role {
    pub(super) fn has(self, permission: Permission) -> bool {
        use Permission::*;
        match permission {
            Read | Follow | ReadText => true,
            Audit => matches!(self, Self::Admin | Self::Auditor),
            Publish | Edit => self != Self::Auditor,
            // Scores and outcomes steer the guard, so serving moves traffic too.
            Release | Serve => matches!(self, Self::Admin | Self::Releaser),
            Administer => self == Self::Admin,
        }
    }
}

impl Principal {
    pub fn of(user: User, token: Option<NewToken>) -> Self {
        Self { user: user.name, role: user.role, grants: user.grants, token }
    }

    /// Every question of permission ends here. The key and the scope are checked only if given.
    pub fn authorize(
        &self,
        permission: Permission,
        key: Option<&PromptKey>,
        scope: Option<&Scope>,
    ) -> Result<(), Denied> {
        use Permission::*;
        let token = self.token.as_ref();
        match (token.map_or(TokenScope::Admin, |token| token.scope), permission) {
            (TokenScope::Admin, _)
            | (TokenScope::Publish, Publish | Follow)
            | (TokenScope::Runtime, Serve) => {}
            (kind, _) => return Err(Denied::TokenScope(kind)),
        }
        if !self.role.has(permission) {
            return Err(if self.role == Role::Auditor {
                Denied::ReadOnly
            } else {
                Denied::Role(self.role)
            });
        }
        let covers = |grant: &Grant| {
            key.is_none_or(|key| grant.has_key(key)) && scope.is_none_or(|it| grant.has_scope(it))
        };
        // Even someone with no grant has an account's page, and empty lists.
        let is_free =
            !self.role.has_grants() || (key.is_none() && matches!(permission, Read | Follow));
        if !is_free && !self.grants_of(permission).any(covers) {
            return Err(if permission == ReadText { Denied::NoText } else { Denied::NotGranted });
        }
        let keys = token.map_or(&[][..], |token| &token.prompt_keys);
        if let Some(key) = key.filter(|key| !keys.is_empty() && !keys.contains(key)) {
            return Err(Denied::Key(key.clone()));
        }
        match self.tied_scope().zip(scope) {
            Some((tied, asked)) if tied != asked => Err(Denied::Scope(asked.clone())),
            _ => Ok(()),
        }
    }

    pub fn require(&self, permission: Permission) -> Result<(), Denied> {
        self.authorize(permission, None, None)
    }

    pub fn may(&self, permission: Permission) -> bool {
        self.require(permission).is_ok()
    }

    /// Whoever sees a prompt sees its versions and figures in every scope.
    pub fn require_sight(&self, key: &PromptKey) -> Result<(), Denied> {
        self.authorize(Permission::Follow, Some(key), None)
    }

    pub fn sees(&self, key: &PromptKey) -> bool {
        self.require_sight(key).is_ok()
    }

    /// For the text of a scope's traffic, where the global scope takes in all the others.
    pub fn require_text_across(&self, key: &PromptKey, scope: &Scope) -> Result<(), Denied> {
        self.authorize(Permission::ReadText, Some(key), Some(scope))?;
        let everywhere = |grant: &Grant| grant.scopes.is_empty() && grant.has_key(key);
        let is_limited = scope.is_global() && self.role.has_grants();
        if is_limited && !self.grants_of(Permission::ReadText).any(everywhere) {
            return Err(Denied::NoText);
        }
        Ok(())
    }

    /// [`Self::authorize`] for every row of a list at once.
    pub fn reach(&self, permission: Permission) -> Reach {
        if !self.may(permission) {
            return Reach::default();
        }
        let mut grants: Vec<Grant> = self.grants_of(permission).cloned().collect();
        if matches!(permission, Permission::Read | Permission::Follow) {
            grants.iter_mut().for_each(|grant| grant.scopes.clear());
        }
        let is_whole = |grant: &Grant| grant.key_prefixes.is_empty() && grant.scopes.is_empty();
        match self.role.has_grants() && !grants.iter().any(is_whole) {
            true => Reach::Granted(grants),
            false => Reach::Everything,
        }
    }

    /// The scope in which a runtime request is served. A token tied to one need not name it.
    pub fn runtime_scope(&self, key: &PromptKey, asked: Option<&Scope>) -> Result<Scope, Denied> {
        let scope = asked.or(self.tied_scope()).cloned().unwrap_or_default();
        self.authorize(Permission::Serve, Some(key), Some(&scope)).map(|()| scope)
    }

    fn grants_of(&self, permission: Permission) -> impl Iterator<Item = &Grant> {
        self.grants.iter().filter(move |grant| match permission {
            Permission::ReadText => grant.read_text,
            Permission::Release | Permission::Serve => !grant.ask_only,
            _ => true,
        })
    }

    fn tied_scope(&self) -> Option<&Scope> {
        self.token.as_ref()?.registry_scope.as_ref()
    }
}
